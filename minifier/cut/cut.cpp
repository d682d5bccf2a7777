#include "minifier/cut/cut.h"

#include "core/graph/uses.h"
#include "minifier/cut/positional.h"
#include "minifier/cut/rebind_symbols.h"
#include "minifier/cut/tensor_bindings.h"

#include <algorithm>

namespace fxsleuth::minifier {
namespace {

/// Walks the kept nodes once, and then gives them outputs and inputs.
class CandidateBuilder {
public:
    CandidateBuilder(const Program& program, const GraphIndex& index, const Recording& recording,
                     const ValueRoles& roles, const SymbolicSizes& sizes)
        : m_program(program), m_source(program.graph), m_index(index), m_recording(recording), m_roles(roles),
          m_sizes(sizes), m_names(m_source), m_tensors(m_source, index, recording, roles, m_names) {}

    Cut build(const NodeSet& nodes) && {
        for (const size_t position : nodes)
            addNode(position);
        addTokens();
        addMutationOutputs();
        const std::vector<Output> training = keptLossAndGradients();
        addUserOutputs(nodes, training);
        addTrainingOutputs(training);
        std::vector<Datum> examples = addInputs();

        Program program{.method = m_program.method,
                        .graph = std::move(m_graph),
                        .exampleInputs = std::move(examples),
                        .torchVersion = m_program.torchVersion,
                        .schemaMajor = m_program.schemaMajor,
                        .schemaMinor = m_program.schemaMinor,
                        .opsetVersions = m_program.opsetVersions,
                        .verifiers = m_program.verifiers,
                        .unknownFields = m_program.unknownFields,
                        .unknownModuleFields = m_program.unknownModuleFields};
        program.graph.unknownFields = m_source.unknownFields;
        rebindSymbols(program, m_sizes, m_pinned, m_names);
        return {.program = std::move(program), .expected = std::move(m_expected)};
    }

private:
    using Entry = TensorBindings::Entry;

    bool isTensor(const std::string& value) const { return m_roles.isTensor(value); }

    Argument operandFor(const std::string& value, size_t position) {
        if (isTensor(value))
            return ValueRef{m_tensors.bind(value, position)};
        if (const Input* chain = m_roles.findChain(value))
            return ValueRef{m_latestTokens.try_emplace(chain, chain->name).first->second};
        return ValueRef{value};
    }

    void addNode(size_t position) {
        const Node& source = m_source.nodes.at(position);
        Node node = source;
        node.replaceOperands([&](const std::string& value) { return operandFor(value, position); });

        // A size query or an assertion does not keep its operand alive in a converter.
        if (std::ranges::any_of(node.results, [&](const std::string& result) { return isTensor(result); })) {
            for (std::string& operand : node.operands())
                m_consumed.insert(std::move(operand));
        }
        m_tensors.addNode(source, position);
        for (const std::string& result : node.results) {
            if (!result.empty())
                m_graph.types[result] = m_sizes.recordedType(result);
            if (const Input* chain = m_roles.findChain(result))
                m_latestTokens[chain] = result;
        }
        m_graph.nodes.push_back(std::move(node));
    }

    /// Torch wants them before all other inputs and outputs.
    void addTokens() {
        for (const auto& [input, latest] : m_latestTokens) {
            m_graph.inputs.push_back(*input);
            m_graph.types[input->name] = m_source.typeOf(input->name);
            m_graph.outputs.push_back({.kind = OutputKind::Token, .value = ValueRef{latest}});
        }
    }

    /// A gradient is one only beside its loss and its input. Otherwise it is a plain output.
    std::vector<Output> keptLossAndGradients() const {
        std::vector<Output> kept;
        for (const Output& output : m_source.outputs) {
            const auto* value = output.value.as<ValueRef>();
            if (value != nullptr && m_tensors.hasResult(value->name) &&
                (output.kind == OutputKind::Loss ||
                 (isGradient(output) && !kept.empty() && m_tensors.hasInput(findTarget(m_source, output)))))
                kept.push_back(output);
        }
        return kept;
    }

    void addTrainingOutputs(const std::vector<Output>& outputs) {
        for (const Output& output : outputs) {
            m_graph.outputs.push_back(output);
            if (output.isForUser())
                m_expected.push_back(m_tensors.finalValue(output.value.toValueName()));
        }
    }

    void addMutationOutputs() {
        for (const Output& output : m_source.outputs) {
            const auto* value = output.value.as<ValueRef>();
            if (!isMutation(output) || value == nullptr || !m_tensors.hasResult(value->name))
                continue;
            const Input* target = findTarget(m_source, output);
            if (target == nullptr)
                continue;
            if (!m_tensors.hasInput(target))
                m_tensors.bind(target->name, 0);
            m_graph.outputs.push_back(output);
        }
    }

    void addOutput(const std::string& name, Datum expected) {
        m_graph.outputs.push_back({.value = ValueRef{name}});
        m_expected.push_back(std::move(expected));
    }

    void addResultAsOutput(const std::string& result) {
        addOutput(result, isTensor(result) ? m_tensors.finalValue(result) : m_recording.numbers.at(result));
    }

    void addUserOutputs(const NodeSet& nodes, const std::vector<Output>& training) {
        std::unordered_set<std::string> returned;
        for (const Output& output : training)
            returned.insert(output.value.toValueName());
        for (const Output& output : m_source.outputs) {
            output.value.forEachValue([&](const std::string& value) {
                if ((output.isForUser() || isGradient(output)) && m_graph.types.contains(value) &&
                    returned.insert(value).second)
                    addResultAsOutput(value);
            });
        }
        const auto hadUse = [&](const std::string& value) {
            return !m_index.usersOf(value).empty() || m_index.isOutput(value);
        };
        for (const size_t position : nodes) {
            // Asking for a result that the model ignores, such as a pooling's indices, is another problem.
            const std::vector<std::string>& results = m_source.nodes[position].results;
            const bool anyHadUse = std::ranges::any_of(results, hadUse);
            for (const std::string& result : results) {
                const bool isSink = !m_consumed.contains(result) && !returned.contains(result);
                if (isTensor(result) && isSink && (hadUse(result) || !anyHadUse))
                    addResultAsOutput(result);
            }
        }
        if (m_expected.empty() && training.empty())
            addLastResortOutput();
    }

    void addLastResortOutput() {
        std::string last;
        for (const Node& node : m_graph.nodes) {
            for (const std::string& result : node.results) {
                // torch.export.load refuses a symbolic boolean as an output.
                const bool isNumber = m_recording.numbers.contains(result) &&
                                      m_source.typeOf(result).kind != ValueType::Kind::Bool;
                if (isTensor(result) || (!isTensor(last) && isNumber))
                    last = result;
            }
        }
        const std::vector<Entry>& entries = m_tensors.entries();
        if (!isTensor(last) && !entries.empty())
            addOutput(entries[0].input.name, m_tensors.finalValue(entries[0]));
        else if (!last.empty())
            addResultAsOutput(last);
    }

    std::string prependNode(const std::string& op, std::vector<NamedArgument> arguments, ValueType type) {
        std::string name = m_names.fresh(std::string(shortOperatorName(op)));
        m_graph.types[name] = std::move(type);
        m_prologue.push_back({.name = name, .op = op, .arguments = std::move(arguments), .results = {name}});
        return name;
    }

    /// Sends the uses of an input through a clone, and returns what the input must then hold.
    Tensor shieldFromWrites(const Entry& entry, const Tensor& data) {
        const auto elements = static_cast<int64_t>(data.storage().size() / sizeOf(data.dtype()));
        // A clone of a part of a storage has another layout, so the whole is cloned and viewed again.
        const bool needsLayout = m_tensors.copyOf(entry).isAddressed && elements != data.count();
        const Tensor given = needsLayout ? Tensor(data.dtype(), {elements}, data.storage()) : data;
        const bool isDense = needsLayout || elements == data.count();
        const ValueType type =
            isDense ? ValueType::of(given) : ValueType::tensor(given.dtype(), given.shape());
        std::string shield =
            prependNode("aten.clone.default", {positional("self", ValueRef{entry.input.name})},
                        needsLayout ? type : m_sizes.withSymbolsOf(entry.value, type));
        if (needsLayout) {
            shield = prependNode("aten.as_strided.default",
                                 {positional("self", ValueRef{shield}), positional("size", data.shape()),
                                  positional("stride", data.strides()),
                                  positional("storage_offset", data.offset())},
                                 ValueType::of(data));
        }
        replaceUses(m_graph, entry.input.name, ValueRef{shield});
        return given;
    }

    /// Returns the example inputs.
    std::vector<Datum> addInputs() {
        const auto order = [](const Entry& entry) {
            return std::pair(entry.input.kind == InputKind::User, entry.input.kind);
        };
        std::vector<Entry> entries = m_tensors.entries();
        std::ranges::stable_sort(entries, {}, order);

        std::vector<Datum> examples;
        for (const Entry& entry : entries) {
            const TensorBindings::StorageCopy& copy = m_tensors.copyOf(entry);
            Tensor data = std::get<Tensor>(m_recording.valueAt(entry.value, entry.position));
            if (!copy.isAddressed && !copy.isTied)
                data = data.trimmed();
            // What lies around it in the storage would not grow with it.
            const bool isPinned =
                entry.input.isWeight() || (copy.isAddressed && data.storage().size() != data.byteSize());
            if (copy.isWritten && !entry.isOriginal)
                data = shieldFromWrites(entry, data);

            ValueType& type = m_graph.types[entry.input.name] = ValueType::of(data);
            if (isPinned)
                m_pinned.push_back(entry.value);
            else
                type = m_sizes.withSymbolsOf(entry.value, type);
            type.requiresGrad =
                entry.input.kind == InputKind::Parameter && m_source.typeOf(entry.value).requiresGrad;
            m_graph.inputs.push_back(entry.input);
            if (entry.input.isWeight())
                m_graph.weights[entry.input.name] = data;
            else
                examples.emplace_back(data);
        }
        m_graph.nodes.insert(m_graph.nodes.begin(), m_prologue.begin(), m_prologue.end());
        return examples;
    }

    const Program& m_program;
    const Graph& m_source;
    const GraphIndex& m_index;
    const Recording& m_recording;
    const ValueRoles& m_roles;
    const SymbolicSizes& m_sizes;
    NamePool m_names;
    TensorBindings m_tensors;

    std::unordered_set<std::string> m_consumed;
    /// The end of each chain of effects, by its input.
    std::map<const Input*, std::string> m_latestTokens;
    /// The values whose sizes must be fixed.
    std::vector<std::string> m_pinned;

    Graph m_graph;
    std::vector<Node> m_prologue;
    std::vector<Datum> m_expected;
};

} // namespace

Cutter::Cutter(const Program& program, const Recording& recording)
    : m_program(program), m_recording(recording), m_index(program.graph), m_sizes(program, recording),
      m_roles(program.graph, recording) {}

Cut Cutter::cut(const NodeSet& nodes) const {
    return CandidateBuilder(m_program, m_index, m_recording, m_roles, m_sizes).build(nodes);
}

} // namespace fxsleuth::minifier
