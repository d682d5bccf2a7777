#include "minifier/repro/module_source.h"

#include "core/graph/expression.h"
#include "core/graph/print.h"
#include "core/support/text.h"
#include "minifier/repro/forward_source.h"
#include "minifier/repro/repro.h"
#include "minifier/repro/tensor_source.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace fxsleuth::minifier {
namespace {

// Only a search that was cut short leaves more, and the data file would be a second copy of all its weights.
constexpr size_t kMaxNodes = 200;
constexpr size_t kMaxDataBytes = size_t{256} << 20;
/// Characters for all the tensors together.
constexpr size_t kInlineBudget = 1000;
constexpr size_t kMethodIndent = 8;
constexpr size_t kItemIndent = 4;
constexpr std::array kInputNames{"x", "y", "z"};

/// What the operators call a weight, where that says something and nn.Module has no attribute of that name.
constexpr auto kRoles = std::to_array<std::string_view>(
    {"weight", "bias", "running_mean", "running_var", "attn_mask", "mask", "condition", "index", "indices",
     "scale", "scales", "zero_point", "zero_points", "query", "key", "value", "grid"});

/// The model's own names mean nothing to a maintainer, and may be private.
std::string roleOf(const Graph& graph, const Input& weight) {
    for (const Node& node : graph.nodes) {
        for (const NamedArgument& argument : node.arguments) {
            const auto* value = argument.value.as<ValueRef>();
            if (value != nullptr && value->name == weight.name &&
                std::ranges::find(kRoles, argument.name) != kRoles.end())
                return argument.name;
        }
    }
    return weight.kind == InputKind::Parameter ? "parameter" : "constant";
}

class ModuleWriter {
public:
    explicit ModuleWriter(const Program& program) : m_program(program), m_graph(program.graph) {
        for (const char* name : {"self", "torch", "math", "operator", "float", "complex", "_"})
            m_variables.reserve(name);
        for (const Tensor& tensor : tensorsIn(*program.exampleInputs))
            ++m_storageUsers[tensor.storage().data()];
        for (const auto& [name, tensor] : m_graph.weights)
            ++m_storageUsers[tensor.storage().data()];
    }

    ModuleSource write() && {
        auto example = m_program.exampleInputs->begin();
        for (const Input& input : m_graph.inputs) {
            if (input.isWeight())
                addWeight(input);
            else if (input.kind != InputKind::User)
                throw Inexpressible();
            else if (const Datum& value = *example++; !input.literal)
                addUserInput(input, value);
        }
        std::string& text = m_result.text;
        if (!m_result.data.empty())
            text = fmt::format("data = torch.load({})\n\n\n", besideScript(kDataFile, m_result.imports));
        text += "class Repro(torch.nn.Module):\n";
        if (!m_weights.empty())
            text += "    def __init__(self):\n        super().__init__()\n" + m_weights + "\n";
        text += fmt::format("    def forward({}):\n{}\n\n", fmt::join(m_parameters, ", "),
                            forwardSource(m_graph, m_scope, m_variables, m_result.imports));
        text += inputsSource();
        m_result.names = m_scope;
        return std::move(m_result);
    }

private:
    std::string inputsSource() const {
        const std::string line = fmt::format("inputs = ({})\n", trim(m_inputs));
        const bool fitsOneLine =
            std::ranges::count(line, '\n') == 1 && line.size() <= kLineWidth && m_result.data.empty();
        return fitsOneLine || m_inputs.empty() ? line : "inputs = (\n" + m_inputs + ")\n";
    }

    /// The statement that holds the tensor between `before` and `after`.
    std::string statementWith(const std::string& before, const NamedTensor& named, std::string_view after,
                              size_t indent) {
        const Tensor& tensor = named.tensor;
        // Only the data file keeps two tensors on one storage.
        const bool isShared = tensor.count() > 0 && m_storageUsers[tensor.storage().data()] > 1;
        const auto literal = isShared ? std::nullopt : inlineTensorSource(tensor);
        if (literal && m_inlineLength + literal->size() <= kInlineBudget) {
            m_inlineLength += literal->size();
            return wrapped(fmt::format("{}{}{}", before, *literal, after), indent);
        }
        if (m_dataBytes += tensor.storage().size(); m_dataBytes > kMaxDataBytes)
            throw Inexpressible();
        m_result.data.push_back(named);
        const bool isStrided = tensor.strides() != contiguousStrides(tensor.shape());
        return fmt::format("{:{}}{}data[\"{}\"]{}  # {}{}\n", "", indent, before, named.name, after,
                           formatType(ValueType::tensor(tensor.dtype(), tensor.shape())),
                           isStrided ? ", strides " + formatShape(tensor.strides()) : "");
    }

    void addWeight(const Input& input) {
        const Tensor* data = m_graph.findWeight(input.name);
        if (data == nullptr)
            throw Inexpressible();
        const NamedTensor weight{m_attributes.fresh(roleOf(m_graph, input)), *data};
        const std::string attribute = m_scope[input.name] = "self." + weight.name;
        if (input.kind == InputKind::Parameter) {
            const bool learns = m_graph.typeOf(input.name).requiresGrad;
            m_weights += statementWith(attribute + " = torch.nn.Parameter(", weight,
                                       learns ? ")" : ", requires_grad=False)", kMethodIndent);
        } else if (input.kind == InputKind::Buffer) {
            m_weights += statementWith(fmt::format("self.register_buffer(\"{}\", ", weight.name), weight,
                                       input.isPersistent ? ")" : ", persistent=False)", kMethodIndent);
        } else {
            m_weights += statementWith(attribute + " = ", weight, "", kMethodIndent);
        }
    }

    void addUserInput(const Input& input, const Datum& value) {
        const auto* data = std::get_if<Tensor>(&value);
        if (data == nullptr)
            throw Inexpressible();
        const size_t count = m_graph.userInputs().size();
        const size_t index = m_parameters.size() - 1;
        const std::string name =
            count <= kInputNames.size() ? kInputNames.at(index) : fmt::format("x{}", index);
        m_parameters.push_back(m_scope[input.name] = m_variables.fresh(name));
        m_inputs += statementWith("", {name, *data}, ",", kItemIndent);
    }

    const Program& m_program;
    const Graph& m_graph;
    NamePool m_variables;
    NamePool m_attributes;
    Scope m_scope;
    std::map<const std::byte*, int> m_storageUsers;
    std::vector<std::string> m_parameters{"self"};
    std::string m_weights;
    std::string m_inputs;
    size_t m_inlineLength = 0;
    size_t m_dataBytes = 0;
    ModuleSource m_result;
};

/// The size with every symbol at one end of its range. An input's size grows with its symbols.
std::optional<int64_t> boundOf(const Program& program, const std::string& size,
                               std::optional<int64_t> SymbolRange::* end) {
    const auto expression = Expression::tryParse(size);
    if (!expression)
        throw Inexpressible();
    return expression->evaluate([&](const std::string& symbol) -> std::optional<double> {
        const auto range = program.ranges.find(symbol);
        return range == program.ranges.end() ? std::nullopt : range->second.*end;
    });
}

/// Dim.AUTO finds again how sizes depend on each other, which named ones must be told.
std::string dimSource(const Program& program, const std::string& size, std::optional<TorchRelease> release) {
    std::vector<std::string> bounds;
    // torch assumes at least 2 of any dynamic size.
    if (const auto min = boundOf(program, size, &SymbolRange::min); min > 2)
        bounds.push_back(fmt::format("min={}", *min));
    if (const auto max = boundOf(program, size, &SymbolRange::max))
        bounds.push_back(fmt::format("max={}", *max));
    if (!release || bounds.empty())
        return "torch.export.Dim.AUTO";
    if (!release->isAtLeast(2, 8))
        throw Inexpressible();
    return fmt::format("torch.export.Dim.AUTO({})", fmt::join(bounds, ", "));
}

} // namespace

std::optional<ModuleSource> moduleSource(const Program& program) try {
    if (!program.exampleInputs || program.graph.nodes.size() > kMaxNodes)
        return std::nullopt;
    return ModuleWriter(program).write();
} catch (const Inexpressible&) {
    return std::nullopt;
}

std::string dynamicShapesSource(const Program& program, std::optional<TorchRelease> release) {
    std::vector<std::string> inputs;
    bool isDynamic = false;
    for (const Input* input : program.graph.userInputs()) {
        if (input->literal)
            continue;
        const auto& symbolic = program.graph.typeOf(input->name).symbolic;
        std::vector<std::string> axes;
        for (size_t axis = 0; symbolic && axis < symbolic->sizes.size(); ++axis) {
            if (!symbolic->sizes[axis].empty())
                axes.push_back(
                    fmt::format("{}: {}", axis, dimSource(program, symbolic->sizes[axis], release)));
        }
        isDynamic = isDynamic || !axes.empty();
        inputs.push_back(axes.empty() ? "None" : fmt::format("{{{}}}", fmt::join(axes, ", ")));
    }
    return isDynamic ? tupleSource(inputs) : "";
}

} // namespace fxsleuth::minifier
