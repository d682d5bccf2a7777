#include "core/builtin/size_evaluator.h"

#include "core/builtin/polynomial.h"

#include <ranges>

namespace fxsleuth::builtin {

Argument SizeEvaluator::evaluate(const Size& size) {
    if (size.isFixed())
        return size.fixed();
    return remember(size, [&] { return evaluate(size.formula()).argument.toValueName(); }).argument;
}

SizeEvaluator::Number SizeEvaluator::evaluate(const Polynomial& formula) {
    Number sum{0, 0};
    for (const auto& [monomial, coefficient] : std::views::reverse(formula.terms())) {
        Number term{coefficient, coefficient};
        for (const Factor& factor : monomial)
            term = combine(Operation::Multiply, evaluate(factor), term);
        sum = combine(Operation::Add, sum, term);
    }
    return sum;
}

SizeEvaluator::Number SizeEvaluator::evaluate(const Factor& factor) {
    const Graph& graph = m_builder.graph();
    for (const Input* input : graph.userInputs()) {
        if (std::optional<Number> solved = input->literal ? std::nullopt : solveFrom(input->name, factor))
            return *solved;
    }
    if (!factor.operands.empty()) {
        const Number first = evaluate(factor.operands[0]);
        return combine(factor.kind == Factor::Kind::Maximum ? Operation::Maximum : Operation::FloorDivide,
                       first, evaluate(factor.operands[1]));
    }
    // What depends on the data is read where it first appears. A solution adds nodes, hence the copy.
    for (const Node& node : graph.nodes) {
        for (const std::string& result : std::vector(node.results)) {
            if (std::optional<Number> solved = result.empty() ? std::nullopt : solveFrom(result, factor))
                return *solved;
        }
    }
    throw Error("it needs a size that LiteRT cannot compute");
}

std::optional<SizeEvaluator::Number> SizeEvaluator::solveFrom(const std::string& value,
                                                              const Factor& factor) {
    const ValueType& type = m_builder.graph().typeOf(value);
    if (!type.symbolic || (!type.isTensor() && type.kind != ValueType::Kind::Int))
        return std::nullopt;
    const bool isTensor = type.isTensor();
    const Sizes sizes = isTensor ? sizesOf(type) : Sizes{m_builder.size(ValueRef{value})};
    for (int64_t axis = 0; axis < std::ssize(sizes); ++axis) {
        const Size& size = sizes[axis];
        const std::optional<Polynomial::Line> line = size.formula().asLineIn(factor);
        if (!line)
            continue;
        const Number read = remember(size, [&] {
            return isTensor ? readAxis(m_builder.value(value), axis, size) : readNumber(value);
        });
        return combine(Operation::FloorDivide, combine(Operation::Add, read, {-line->offset, -line->offset}),
                       {line->slope, line->slope});
    }
    return std::nullopt;
}

SizeEvaluator::Number SizeEvaluator::combine(Operation operation, const Number& first, const Number& second) {
    Size size;
    switch (operation) {
    case Operation::Add: size = first.size + second.size; break;
    case Operation::Multiply: size = first.size * second.size; break;
    case Operation::FloorDivide: size = first.size / second.size; break;
    case Operation::Maximum: size = larger(first.size, second.size); break;
    }
    if (size.isFixed())
        return {size, size.fixed()};
    if (size == first.size || size == second.size)
        return size == first.size ? first : second;
    return remember(size, [&] { return apply(operation, first.argument, second.argument, size); });
}

SizeEvaluator::Number SizeEvaluator::remember(const Size& size, const std::function<std::string()>& compute) {
    return {size, ValueRef{m_builder.remember(m_stage + size.toSymPy(), compute)}};
}

} // namespace fxsleuth::builtin
