#include "minifier/cut/symbolic_sizes.h"

#include "core/graph/symbol_values.h"
#include "core/tensor/axis_order.h"
#include "minifier/cut/type_symbols.h"

#include <algorithm>
#include <cmath>

namespace fxsleuth::minifier {
namespace {

/// The strides of a tensor without gaps, whose axes lie in the order that `strides` gives them.
std::vector<std::string> denseStrides(const Shape& shape, const Shape& strides,
                                      const std::vector<std::string>& sizes) {
    std::vector<std::string> result(shape.size());
    std::vector<Expression> factors{Expression::integer(1)};
    for (const size_t axis : axesByStride(strides)) {
        result[axis] = Expression::call("Mul", factors).toSymPy();
        factors.push_back(parseSize(sizes.at(axis)).value_or(Expression::integer(shape[axis])));
    }
    return result;
}

} // namespace

SymbolicSizes::SymbolicSizes(const Program& program, const Recording& recording)
    : m_program(program), m_recording(recording) {
    const auto learn = [&](const std::string& text, double number) {
        const auto expression = parseSize(text);
        if (expression && expression->kind == Expression::Kind::Symbol && std::isfinite(number))
            m_values.emplace(expression->name, number);
    };
    const auto visit = [&](const std::string& value, const std::string& node) {
        if (!program.graph.typeOf(value).symbolic)
            return;
        const ValueType type = recordedType(value);
        for (const std::string& symbol : symbolsIn(type))
            m_sources.emplace(symbol, dependsOnData(symbol) ? node : "");
        for (size_t axis = 0; axis < type.symbolic->sizes.size(); ++axis)
            learn(type.symbolic->sizes[axis], type.shape.at(axis));
        for (size_t axis = 0; axis < type.symbolic->strides.size(); ++axis)
            learn(type.symbolic->strides[axis], type.strides.at(axis));
        learn(type.symbolic->offset, type.offset);
        if (const auto* integer = std::get_if<int64_t>(&type.example))
            learn(type.symbolic->value, static_cast<double>(*integer));
        if (const auto* real = std::get_if<double>(&type.example))
            learn(type.symbolic->value, *real);
    };

    std::vector<Datum> inputs;
    for (const Input* input : program.graph.userInputs())
        inputs.push_back(input->literal ? Datum() : recording.valueAt(input->name, 0));
    for (const auto& [symbol, value] : solveSymbols(program, inputs))
        m_values[symbol] = static_cast<double>(value);
    for (const Input& input : program.graph.inputs) {
        if (!input.literal)
            visit(input.name, "");
    }
    for (const Node& node : program.graph.nodes) {
        for (const std::string& result : node.results) {
            if (!result.empty())
                visit(result, node.name);
        }
    }
}

ValueType SymbolicSizes::recordedType(const std::string& value) const {
    ValueType type = m_program.graph.typeOf(value);
    if (!type.symbolic)
        return type;
    if (const auto view = m_recording.tensors.find(value); view != m_recording.tensors.end()) {
        type.shape = view->second.shape;
        type.strides = view->second.strides;
        type.offset = view->second.offset;
    } else if (const auto number = m_recording.numbers.find(value); number != m_recording.numbers.end()) {
        type.example = number->second;
    }
    return type;
}

ValueType SymbolicSizes::withSymbolsOf(const std::string& value, ValueType type) const {
    const ValueType& original = m_program.graph.typeOf(value);
    if (!original.symbolic || original.symbolic->sizes.empty())
        return type;
    if (type.strides.empty())
        type.strides = contiguousStrides(type.shape);
    SymbolicType symbolic{.sizes = original.symbolic->sizes, .strides = original.symbolic->strides};
    const auto valueOf = [&](const std::string& symbol) {
        return m_values.contains(symbol) ? std::optional(m_values.at(symbol)) : std::nullopt;
    };
    // A kernel may lay its result out otherwise than tracing foresaw.
    for (size_t axis = 0; axis < original.strides.size(); ++axis) {
        const auto stride = axis < symbolic.strides.size() ? parseSize(symbolic.strides[axis]) : std::nullopt;
        const auto traced = stride.value_or(Expression::integer(original.strides[axis])).evaluate(valueOf);
        if (type.shape.at(axis) > 1 && traced != static_cast<double>(type.strides.at(axis))) {
            symbolic.strides = denseStrides(type.shape, type.strides, symbolic.sizes);
            break;
        }
    }
    type.symbolic = std::make_shared<const SymbolicType>(std::move(symbolic));
    return type;
}

} // namespace fxsleuth::minifier
