#include "minifier/shrink/retype.h"

#include "core/graph/expression.h"
#include "core/graph/symbol_values.h"
#include "core/tensor/axis_order.h"

#include <algorithm>

namespace fxsleuth::minifier {
namespace {

using Symbols = std::map<std::string, int64_t>;

/// Without gaps, and in the order of the given strides.
void setDenseStrides(ValueType& type, SymbolicType& symbolic, const Shape& order, const Symbols& symbols) {
    symbolic.strides.assign(type.shape.size(), "");
    type.strides.resize(type.shape.size());
    int64_t fixed = 1;
    std::vector<Expression> factors;
    for (const size_t axis : axesByStride(order)) {
        type.strides[axis] = fixed;
        if (!factors.empty()) {
            std::vector<Expression> product{Expression::integer(fixed)};
            product.insert(product.end(), factors.begin(), factors.end());
            symbolic.strides[axis] = Expression::call("Mul", product).toSymPy();
            type.strides[axis] = evaluateSize(symbolic.strides[axis], symbols).value_or(kUnknownSize);
        }
        if (const auto size = Expression::tryParse(sizeExpression(type, axis)))
            factors.push_back(*size);
        else
            fixed *= type.shape[axis];
    }
}

bool retypeSymbolic(ValueType& type, const Recording::View& view, const Symbols& symbols) {
    if (type.shape.size() != view.shape.size())
        return false;
    SymbolicType symbolic = *type.symbolic;
    bool stridesHold = true;
    for (size_t axis = 0; axis < view.shape.size(); ++axis) {
        const std::string size = sizeExpression(type, axis);
        const auto expected = evaluateSize(size, symbols);
        if (expected && *expected != view.shape[axis])
            return false;
        if (size.empty() || expected)
            type.shape[axis] = view.shape[axis];
        const bool isFixed = axis >= symbolic.strides.size() || symbolic.strides[axis].empty();
        // A fixed stride may have a new number, and a symbolic one may have a number built in.
        stridesHold =
            stridesHold && (isFixed ? view.strides[axis] <= 1 || symbolic.sizes.empty()
                                    : evaluateSize(symbolic.strides[axis], symbols) == view.strides[axis]);
    }
    if (stridesHold)
        type.strides = view.strides;
    else
        setDenseStrides(type, symbolic, view.strides, symbols);
    if (evaluateSize(symbolic.offset, symbols) != view.offset)
        symbolic.offset.clear();
    type.offset = view.offset;
    type.symbolic = std::make_shared<const SymbolicType>(std::move(symbolic));
    return true;
}

bool retypeNumber(ValueType& type, const Datum& number, const Symbols& symbols) {
    const auto* integer = std::get_if<int64_t>(&number);
    const auto expected = evaluateSize(type.symbolic ? type.symbolic->value : "", symbols);
    if (integer != nullptr && expected && *expected != *integer)
        return false;
    if (type.example.index() != 0)
        type.example = number;
    return true;
}

class Retyper {
public:
    Retyper(const Program& program, const Runner& run)
        : m_symbols(solveSymbols(program, *program.exampleInputs)), m_run(run) {}

    bool retypeGraph(Graph& graph, const Recording& recording) const {
        for (size_t position = 0; position < graph.nodes.size(); ++position) {
            if (!retypeBodies(graph, position, recording))
                return false;
        }
        for (auto& [name, type] : graph.types) {
            const auto view = recording.tensors.find(name);
            const auto number = recording.numbers.find(name);
            if (type.isTensor() && view != recording.tensors.end()) {
                if (!retypeTensor(type, view->second))
                    return false;
            } else if (number != recording.numbers.end() && !retypeNumber(type, number->second, m_symbols)) {
                return false;
            }
        }
        return true;
    }

private:
    bool retypeTensor(ValueType& type, const Recording::View& view) const {
        type.dtype = view.dtype;
        if (type.symbolic)
            return retypeSymbolic(type, view, m_symbols);
        type.shape = view.shape;
        if (type.layout == Layout::Strided) {
            type.strides = view.strides;
            type.offset = view.offset;
        }
        return true;
    }

    /// Every control-flow operator ends its arguments with the inputs of its bodies.
    static std::vector<Datum> operandsOf(const Node& node, size_t position, const Recording& recording) {
        std::vector<Datum> operands;
        for (const NamedArgument& argument : node.arguments) {
            argument.value.forEachValue(
                [&](const std::string& value) { operands.push_back(recording.valueAt(value, position)); });
        }
        return operands;
    }

    static bool hasChanged(const Graph& graph, const Node& node, const Recording& recording) {
        // An edited input has its new type already, so only a body or a result can tell.
        return std::ranges::any_of(node.results, [&](const std::string& result) {
            const auto view = recording.tensors.find(result);
            return view != recording.tensors.end() && (view->second.shape != graph.typeOf(result).shape ||
                                                       view->second.dtype != graph.typeOf(result).dtype);
        });
    }

    bool retypeBodies(Graph& graph, size_t position, const Recording& recording) const {
        Node& node = graph.nodes[position];
        for (NamedArgument& argument : node.arguments) {
            const auto* subgraph = argument.value.as<Subgraph>();
            if (subgraph == nullptr)
                continue;
            Program body{.graph = *subgraph->graph, .exampleInputs = operandsOf(node, position, recording)};
            const std::optional<bool> isEdited = bindOperands(body);
            if (!isEdited)
                return false;
            if (!*isEdited && !hasChanged(graph, node, recording))
                continue;
            const auto run = m_run(body);
            if (!run || !retypeGraph(body.graph, *run) ||
                !returnsAsBefore(graph, node, *subgraph->graph, body.graph, recording))
                return false;
            argument.value = Subgraph{subgraph->name, std::make_shared<const Graph>(std::move(body.graph))};
        }
        return true;
    }

    /// Returns whether any input gets another type, and nothing if the operands do not fit.
    static std::optional<bool> bindOperands(Program& body) {
        std::vector<Datum>& operands = *body.exampleInputs;
        const std::vector<Input>& inputs = body.graph.inputs;
        if (operands.size() < inputs.size())
            return std::nullopt;
        operands.erase(operands.begin(), operands.end() - std::ssize(inputs));
        bool isEdited = false;
        for (size_t i = 0; i < inputs.size(); ++i) {
            auto* tensor = std::get_if<Tensor>(&operands[i]);
            if (tensor == nullptr || inputs[i].literal)
                continue;
            ValueType& type = body.graph.types.at(inputs[i].name);
            // The body of a map or a scan takes one row.
            if (tensor->shape().size() == type.shape.size() + 1 && tensor->count() > 0)
                *tensor = Tensor(tensor->dtype(), {tensor->shape().begin() + 1, tensor->shape().end()},
                                 {tensor->strides().begin() + 1, tensor->strides().end()}, tensor->offset(),
                                 tensor->storage());
            if (!type.isTensor() || tensor->shape().size() != type.shape.size())
                return std::nullopt;
            isEdited = isEdited || type.shape != tensor->shape() || type.dtype != tensor->dtype();
            type.shape = tensor->shape();
            type.dtype = tensor->dtype();
        }
        return isEdited;
    }

    /// A branch that was not taken must still agree with the one that was.
    static bool returnsAsBefore(const Graph& graph, const Node& node, const Graph& before, const Graph& after,
                                const Recording& recording) {
        for (size_t i = 0; i < std::min(node.results.size(), before.outputs.size()); ++i) {
            const auto* value = before.outputs[i].value.as<ValueRef>();
            const auto result = recording.tensors.find(node.results[i]);
            if (value != nullptr && result != recording.tensors.end() &&
                before.typeOf(value->name).shape == graph.typeOf(node.results[i]).shape &&
                after.typeOf(value->name).shape != result->second.shape)
                return false;
        }
        return true;
    }

    Symbols m_symbols;
    const Runner& m_run;
};

} // namespace

std::optional<int64_t> evaluateSize(const std::string& text, const Symbols& symbols) {
    const auto expression = text.empty() ? std::nullopt : Expression::tryParse(text);
    const auto valueOf = [&](const std::string& symbol) {
        const auto found = symbols.find(symbol);
        return found == symbols.end() ? std::nullopt : std::optional(static_cast<double>(found->second));
    };
    const auto value = expression ? expression->evaluate(valueOf) : std::nullopt;
    return value && std::abs(*value) < 1e18 ? std::optional(static_cast<int64_t>(*value)) : std::nullopt;
}

std::string sizeExpression(const ValueType& type, size_t axis) {
    return type.symbolic && axis < type.symbolic->sizes.size() ? type.symbolic->sizes[axis] : "";
}

bool retype(Program& program, const Recording& recording, const Runner& run) {
    return Retyper(program, run).retypeGraph(program.graph, recording);
}

} // namespace fxsleuth::minifier
