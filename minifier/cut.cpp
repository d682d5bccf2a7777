#include "minifier/cut.h"

#include "core/graph/name_pool.h"
#include "core/graph/operator_families.h"
#include "core/graph/uses.h"

#include <algorithm>
#include <limits>

namespace fxsleuth::minifier {
namespace {

bool isMutation(const Output& output) {
    return output.kind == OutputKind::BufferMutation || output.kind == OutputKind::ParameterMutation ||
           output.kind == OutputKind::InputMutation;
}

bool isGradient(const Output& output) {
    return output.kind == OutputKind::ParameterGradient || output.kind == OutputKind::InputGradient;
}

/// The input that a mutation or a gradient belongs to.
const Input* findTarget(const Graph& graph, const Output& output) {
    const bool isUsers = output.kind == OutputKind::InputMutation || output.kind == OutputKind::InputGradient;
    const auto found = std::ranges::find_if(graph.inputs, [&](const Input& input) {
        return isUsers ? input.name == output.target : input.isWeight() && input.target == output.target;
    });
    return found == graph.inputs.end() ? nullptr : &*found;
}

NamedArgument positional(std::string name, Argument value) {
    return {
        .name = std::move(name), .value = std::move(value), .passing = NamedArgument::Passing::Positional};
}

} // namespace

/// Walks the kept nodes once. A storage of the whole run may exist several times in the candidate, since each
/// cut input brings its own, and each of these copies sees only the writes that go through its own views.
class Cutter::Builder {
public:
    explicit Builder(const Cutter& cutter)
        : m_cutter(cutter), m_source(cutter.m_program.graph), m_recording(cutter.m_recording),
          m_names(m_source) {
        for (const Input& input : m_source.inputs)
            m_attributes.reserve(input.target.substr(0, input.target.find('.')));
    }

    Cut build(const NodeSet& nodes) && {
        for (const size_t position : nodes)
            addNode(position);
        addTokens();
        addMutationOutputs();
        const std::vector<Output> training = keptLossAndGradients();
        addUserOutputs(nodes, training);
        addTrainingOutputs(training);
        std::vector<Datum> examples = addInputs();

        const Program& source = m_cutter.m_program;
        Program program{.method = source.method,
                        .graph = std::move(m_graph),
                        .exampleInputs = std::move(examples),
                        .torchVersion = source.torchVersion,
                        .schemaMajor = source.schemaMajor,
                        .schemaMinor = source.schemaMinor,
                        .opsetVersions = source.opsetVersions,
                        .verifiers = source.verifiers,
                        .unknownFields = source.unknownFields,
                        .unknownModuleFields = source.unknownModuleFields};
        program.graph.unknownFields = source.graph.unknownFields;
        m_cutter.m_sizes.rebind(program, m_pinned, m_names);
        return {.program = std::move(program), .expected = std::move(m_expected)};
    }

private:
    struct StorageCopy {
        size_t storage = 0;
        size_t version = 0; ///< Of the recording, which this copy holds at this point of the walk.
        bool isWritten = false;
        bool isAddressed = false;
        bool isTied = false; ///< Several weights view it.
    };
    struct Binding {
        std::string name; ///< In the candidate.
        size_t copy = 0;
    };
    struct Entry {
        Input input;
        std::string value; ///< In the whole program.
        size_t position = 0;
        size_t copy = 0;
        bool isOriginal = false;
    };

    bool isTensor(const std::string& value) const {
        return m_recording.tensors.contains(value) && !m_cutter.m_tokens.contains(value);
    }
    size_t storageOf(const std::string& value) const { return m_recording.tensors.at(value).storage; }

    size_t addCopy(const std::string& value, size_t position) {
        const size_t storage = storageOf(value);
        m_copies.push_back({.storage = storage, .version = m_recording.versionAt(storage, position)});
        return m_copies.size() - 1;
    }

    /// The copy that another weight has brought in, if it holds that version.
    std::optional<size_t> findTiedCopy(const Input& weight, size_t version) const {
        // A file has two folders of weights, which share no storage.
        const auto isState = [](const Input& input) {
            return input.kind != InputKind::Constant && input.isPersistent;
        };
        for (const Entry& entry : m_entries) {
            const StorageCopy& copy = m_copies[entry.copy];
            if (entry.isOriginal && entry.input.isWeight() && isState(entry.input) == isState(weight) &&
                copy.storage == storageOf(weight.name) && copy.version == version)
                return entry.copy;
        }
        return std::nullopt;
    }

    /// The tensor as the node at `position` read it: one that the candidate has, or else a new input.
    const Binding& bind(const std::string& value, size_t position) {
        const size_t version = m_recording.versionAt(storageOf(value), position);
        const auto bound = m_bindings.find(value);
        if (bound != m_bindings.end() && m_copies[bound->second.copy].version == version)
            return bound->second;

        const Input* original = m_cutter.m_index.findInput(value);
        const bool isNewWeight = original != nullptr && original->isWeight() && bound == m_bindings.end();
        const auto tied = isNewWeight ? findTiedCopy(*original, version) : std::nullopt;
        Entry entry{.value = value,
                    .position = tied ? 0 : position,
                    .copy = tied ? *tied : addCopy(value, position),
                    .isOriginal = tied || (original != nullptr && version == 0)};
        m_copies[entry.copy].isTied = tied.has_value();
        if (entry.isOriginal) {
            entry.input = *original;
        } else {
            const bool isNameTaken = original != nullptr || bound != m_bindings.end();
            entry.input.name = isNameTaken ? m_names.fresh(value) : value;
            if (m_cutter.isConstant(value, position)) {
                entry.input.kind = InputKind::Constant;
                entry.input.target = m_attributes.fresh("cut_" + entry.input.name);
            }
        }
        m_entries.push_back(entry);
        return m_bindings[value] = {.name = entry.input.name, .copy = entry.copy};
    }

    Argument operandFor(const std::string& value, size_t position) {
        if (isTensor(value))
            return ValueRef{bind(value, position).name};
        if (const auto token = m_cutter.m_tokens.find(value); token != m_cutter.m_tokens.end())
            return ValueRef{m_latestTokens.try_emplace(token->second, token->second->name).first->second};
        return ValueRef{value};
    }

    /// The operands through which a node writes to a storage or makes a view of it.
    std::vector<std::string> operandsAliasing(const Node& node, size_t storage) const {
        std::vector<std::string> found;
        const auto collect = [&](const std::string& value) {
            if (isTensor(value) && storageOf(value) == storage)
                found.push_back(value);
        };
        if (const Argument* out = node.findArgument("out"))
            out->forEachValue(collect);
        for (const NamedArgument& argument : node.arguments) {
            // An operator aliases its first such argument; the body of a region may use any.
            if (found.empty() || argument.name.empty())
                argument.value.forEachValue(collect);
        }
        return found;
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
        for (const std::string& operand : source.operands()) {
            if (readsWholeStorage(source) && isTensor(operand))
                m_copies[m_bindings.at(operand).copy].isAddressed = true;
        }
        for (const size_t storage : m_recording.writes.at(position)) {
            for (const std::string& operand : operandsAliasing(source, storage)) {
                StorageCopy& copy = m_copies[m_bindings.at(operand).copy];
                copy.version = m_recording.versionAt(storage, position + 1);
                copy.isWritten = true;
            }
        }
        for (const std::string& result : node.results) {
            if (!result.empty())
                m_graph.types[result] = m_cutter.m_sizes.recordedType(result);
            if (const auto token = m_cutter.m_tokens.find(result); token != m_cutter.m_tokens.end())
                m_latestTokens[token->second] = result;
            if (!isTensor(result))
                continue;
            const std::vector<std::string> bases = operandsAliasing(source, storageOf(result));
            const size_t copy = bases.empty() ? addCopy(result, position + 1) : m_bindings.at(bases[0]).copy;
            m_bindings[result] = {.name = result, .copy = copy};
            m_resultCopies[result] = copy;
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

    bool hasInput(const Input* input) const {
        return input != nullptr && std::ranges::any_of(m_entries, [&](const Entry& entry) {
                   return entry.input.name == input->name;
               });
    }

    /// A gradient is one only beside its loss and its input. Otherwise it is a plain output.
    std::vector<Output> keptLossAndGradients() const {
        std::vector<Output> kept;
        for (const Output& output : m_source.outputs) {
            const auto* value = output.value.as<ValueRef>();
            if (value != nullptr && m_resultCopies.contains(value->name) &&
                (output.kind == OutputKind::Loss ||
                 (isGradient(output) && !kept.empty() && hasInput(findTarget(m_source, output)))))
                kept.push_back(output);
        }
        return kept;
    }

    void addTrainingOutputs(const std::vector<Output>& outputs) {
        for (const Output& output : outputs) {
            const std::string& value = output.value.toValueName();
            m_graph.outputs.push_back(output);
            if (output.isForUser())
                m_expected.push_back(finalValue(value, m_resultCopies.at(value)));
        }
    }

    void addMutationOutputs() {
        for (const Output& output : m_source.outputs) {
            const auto* value = output.value.as<ValueRef>();
            if (!isMutation(output) || value == nullptr || !m_resultCopies.contains(value->name))
                continue;
            const Input* target = findTarget(m_source, output);
            if (target == nullptr)
                continue;
            if (!hasInput(target))
                bind(target->name, 0);
            m_graph.outputs.push_back(output);
        }
    }

    /// The value as the candidate leaves it, which is without the writes that it dropped.
    Datum finalValue(const std::string& value, size_t copyIndex) const {
        const StorageCopy& copy = m_copies[copyIndex];
        return m_recording.valueAt(value, m_recording.storages[copy.storage][copy.version].since);
    }

    void addOutput(const std::string& name, Datum expected) {
        m_graph.outputs.push_back({.value = ValueRef{name}});
        m_expected.push_back(std::move(expected));
    }

    void addResultAsOutput(const std::string& result) {
        addOutput(result, isTensor(result) ? finalValue(result, m_resultCopies.at(result))
                                           : m_recording.numbers.at(result));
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
            return !m_cutter.m_index.usersOf(value).empty() || m_cutter.m_index.isOutput(value);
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
        if (!isTensor(last) && !m_entries.empty())
            addOutput(m_entries[0].input.name, finalValue(m_entries[0].value, m_entries[0].copy));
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
        const bool needsLayout = m_copies[entry.copy].isAddressed && elements != data.count();
        const Tensor given = needsLayout ? Tensor(data.dtype(), {elements}, data.storage()) : data;
        const bool isDense = needsLayout || elements == data.count();
        const ValueType type =
            isDense ? ValueType::of(given) : ValueType::tensor(given.dtype(), given.shape());
        std::string shield =
            prependNode("aten.clone.default", {positional("self", ValueRef{entry.input.name})},
                        needsLayout ? type : m_cutter.m_sizes.withSymbolsOf(entry.value, type));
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
        std::ranges::stable_sort(m_entries, {}, order);

        std::vector<Datum> examples;
        for (const Entry& entry : m_entries) {
            const StorageCopy& copy = m_copies[entry.copy];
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
                type = m_cutter.m_sizes.withSymbolsOf(entry.value, type);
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

    const Cutter& m_cutter;
    const Graph& m_source;
    const Recording& m_recording;
    NamePool m_names;
    NamePool m_attributes;

    std::vector<StorageCopy> m_copies;
    /// The latest tensor that stands for each value of the whole program.
    std::unordered_map<std::string, Binding> m_bindings;
    std::unordered_map<std::string, size_t> m_resultCopies;
    std::unordered_set<std::string> m_consumed;
    std::vector<Entry> m_entries;
    /// The end of each chain of effects, by its input.
    std::map<const Input*, std::string> m_latestTokens;
    /// The values whose sizes must be fixed.
    std::vector<std::string> m_pinned;

    Graph m_graph;
    std::vector<Node> m_prologue;
    std::vector<Datum> m_expected;
};

Cutter::Cutter(const Program& program, const Recording& recording)
    : m_program(program), m_recording(recording), m_index(program.graph), m_sizes(program, recording),
      m_variableSince(recording.storages.size(), std::numeric_limits<size_t>::max()) {
    findTokens();
    findVariableValues();
}

Cut Cutter::cut(const NodeSet& nodes) const {
    return Builder(*this).build(nodes);
}

void Cutter::findTokens() {
    for (const Input& input : m_program.graph.inputs) {
        if (input.kind == InputKind::Token)
            m_tokens[input.name] = &input;
    }
    for (const Node& node : m_program.graph.nodes) {
        if (node.op != "higher_order.with_effects" || node.arguments.empty() || node.results.empty())
            continue;
        const auto* token = node.arguments[0].value.as<ValueRef>();
        if (token != nullptr && m_tokens.contains(token->name) && !node.results[0].empty())
            m_tokens.emplace(node.results[0], m_tokens.at(token->name));
    }
}

void Cutter::findVariableValues() {
    const Graph& graph = m_program.graph;
    // A weight that the program changes is state, and no converter may fold it.
    for (const Input& input : graph.inputs) {
        const auto view = m_recording.tensors.find(input.name);
        if (!input.isWeight() ||
            (view != m_recording.tensors.end() && m_recording.storages[view->second.storage].size() > 1))
            m_variableValues.insert(input.name);
    }
    for (const Output& output : graph.outputs) {
        if (const Input* input = isMutation(output) ? findTarget(graph, output) : nullptr)
            m_variableValues.insert(input->name);
    }
    for (size_t position = 0; position < graph.nodes.size(); ++position) {
        const Node& node = graph.nodes[position];
        if (std::ranges::all_of(node.operands(),
                                [&](const auto& value) { return isConstant(value, position); }))
            continue;
        m_variableValues.insert(node.results.begin(), node.results.end());
        for (const size_t storage : m_recording.writes.at(position))
            m_variableSince[storage] = std::min(m_variableSince[storage], position + 1);
    }
}

bool Cutter::isConstant(const std::string& value, size_t position) const {
    const auto view = m_recording.tensors.find(value);
    return !m_variableValues.contains(value) &&
           (view == m_recording.tensors.end() || position < m_variableSince[view->second.storage]);
}

} // namespace fxsleuth::minifier
