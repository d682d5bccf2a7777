#include "core/graph/symbol_values.h"

#include "core/graph/expression.h"
#include "core/support/error.h"
#include "core/support/text.h"

#include <algorithm>
#include <cmath>

namespace fxsleuth {
namespace {

using Values = std::map<std::string, int64_t>;

/// A size that an input has, and what the program says that it is.
struct Equation {
    std::string subject;
    Expression expression;
    int64_t actual;
};

std::vector<Equation> equationsOf(const Graph& graph, const std::vector<Datum>& inputs) {
    std::vector<Equation> equations;
    const auto add = [&](std::string subject, const std::string& text, int64_t actual) {
        if (auto expression = text.empty() ? std::nullopt : Expression::tryParse(text))
            equations.push_back({std::move(subject), std::move(*expression), actual});
    };
    const auto userInputs = graph.userInputs();
    for (size_t i = 0; i < userInputs.size(); ++i) {
        const Input& input = *userInputs[i];
        const SymbolicType* symbolic = input.literal ? nullptr : graph.typeOf(input.name).symbolic.get();
        if (symbolic == nullptr)
            continue;
        if (const auto* number = std::get_if<int64_t>(&inputs.at(i)))
            add("the input " + printable(input.name), symbolic->value, *number);
        const auto* tensor = std::get_if<Tensor>(&inputs.at(i));
        for (size_t axis = 0; tensor != nullptr && axis < symbolic->sizes.size(); ++axis)
            add(fmt::format("axis {} of the input {}", axis, printable(input.name)), symbolic->sizes[axis],
                tensor->shape().at(axis));
    }
    return equations;
}

std::optional<double> evaluate(const Expression& expression, const Values& values) {
    return expression.evaluate([&](const std::string& symbol) {
        const auto found = values.find(symbol);
        return found == values.end() ? std::nullopt : std::optional(static_cast<double>(found->second));
    });
}

/// torch lets an input's size be only a symbol, or a whole multiple of one plus a constant.
void solveLinear(const Equation& equation, Values& values) {
    const auto symbols = equation.expression.symbols();
    if (symbols.size() != 1 || values.contains(*symbols.begin()))
        return;
    const auto at = [&](int64_t value) {
        return evaluate(equation.expression, {{*symbols.begin(), value}}).value_or(NAN);
    };
    const double slope = at(1) - at(0);
    const double solution = std::floor((static_cast<double>(equation.actual) - at(0)) / slope);
    if (std::abs(solution) < 1e15 && at(1000) == at(0) + 1000 * slope)
        values[*symbols.begin()] = static_cast<int64_t>(solution);
}

} // namespace

Values solveSymbols(const Program& program, const std::vector<Datum>& inputs) {
    const std::vector<Equation> equations = equationsOf(program.graph, inputs);
    Values values;
    for (const Equation& equation : equations)
        solveLinear(equation, values);
    for (const auto& [subject, expression, actual] : equations) {
        const auto expected = evaluate(expression, values);
        if (expected && *expected != static_cast<double>(actual))
            throw Error("{} is {}, but must be {}, which is {}", subject, actual, expression.toText(),
                        *expected);
        for (const std::string& symbol : expression.symbols()) {
            const auto range = program.ranges.find(symbol);
            if (range == program.ranges.end() || !values.contains(symbol))
                continue;
            // As in torch, a lower bound of 2 only reflects how sizes 0 and 1 are traced.
            const auto& [min, max] = range->second;
            if ((min > 2 && values[symbol] < min) || (max && values[symbol] > max))
                throw Error("{} is {}, but must be {} with {}", subject, actual, expression.toText(),
                            formatRange(symbol, range->second));
        }
    }
    return values;
}

int64_t typicalValueOf(const Program& program, const std::string& symbol) {
    const auto found = program.ranges.find(symbol);
    const SymbolRange range = found != program.ranges.end() ? found->second : SymbolRange{};
    return std::min(std::max(kTypicalSize, range.min.value_or(0)), range.max.value_or(INT64_MAX));
}

std::string formatRange(const std::string& symbol, const SymbolRange& range) {
    return (range.min ? fmt::format("{} <= ", *range.min) : "") + formatExpression(symbol) +
           (range.max ? fmt::format(" <= {}", *range.max) : "");
}

} // namespace fxsleuth
