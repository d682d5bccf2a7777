#include "core/builtin/passes/passes.h"
#include "core/builtin/polynomial.h"
#include "core/builtin/require.h"
#include "core/builtin/size.h"
#include "core/support/text.h"
#include "core/torch/operators.h"

#include <algorithm>

namespace fxsleuth::builtin {
namespace {

using Numbers = std::unordered_map<std::string, Argument>;
using Symbols = std::map<std::string, int64_t>;

/// Notes what the example makes of the symbol in an input's size.
void solveSymbol(const Size& size, Symbols& symbols) {
    const Polynomial formula = size.formula();
    for (const auto& [monomial, coefficient] : formula.terms()) {
        const auto line = monomial.empty() ? std::nullopt : formula.asLineIn(monomial.front());
        if (line && size.example())
            symbols[monomial.front().key] = (*size.example() - line->offset) / line->slope;
    }
}

/// An artifact takes only tensors, so an integer input is always fixed, and with it each size that it gives.
Symbols symbolsToFix(const PassContext& context) {
    Symbols symbols;
    const Graph& graph = context.program.graph;
    for (const Input* input : graph.userInputs()) {
        const ValueType* type = input->literal ? nullptr : &graph.typeOf(input->name);
        if (type == nullptr || !type->symbolic)
            continue;
        if (const auto* example = std::get_if<int64_t>(&type->example))
            solveSymbol(Size::parse(type->symbolic->value, *example), symbols);
        if (type->isTensor() && context.settings.builtin.fixesSizes) {
            for (const Size& size : sizesOf(*type))
                solveSymbol(size, symbols);
        }
    }
    return symbols;
}

Expression substitute(Expression expression, const Symbols& symbols) {
    if (expression.kind == Expression::Kind::Symbol && symbols.contains(expression.name))
        return Expression::integer(symbols.at(expression.name));
    for (Expression& argument : expression.arguments)
        argument = substitute(std::move(argument), symbols);
    return expression;
}

/// Empty if nothing is left to vary. A formula that we cannot read stays, for whatever uses it to decline.
std::string substitute(const std::string& sympy, const Symbols& symbols) {
    const std::optional<Expression> parsed = sympy.empty() ? std::nullopt : Expression::tryParse(sympy);
    if (!parsed)
        return sympy;
    const Expression result = substitute(*parsed, symbols);
    if (result.symbols().empty())
        return {};
    return result == *parsed ? sympy : result.toSymPy();
}

bool fixSymbols(Graph& graph, const Symbols& symbols) {
    bool hasChanged = false;
    std::unordered_map<std::string, std::string> substituted;
    const auto fix = [&](std::string& sympy) {
        const auto [entry, isNew] = substituted.try_emplace(sympy);
        if (isNew)
            entry->second = substitute(sympy, symbols);
        hasChanged |= sympy != entry->second;
        sympy = entry->second;
    };
    for (auto& [name, type] : graph.types) {
        if (!type.symbolic)
            continue;
        SymbolicType symbolic{.sizes = type.symbolic->sizes, .value = type.symbolic->value};
        std::ranges::for_each(symbolic.sizes, fix);
        fix(symbolic.value);
        const bool isFixed =
            symbolic.value.empty() && std::ranges::all_of(symbolic.sizes, &std::string::empty);
        type.symbolic = isFixed ? nullptr : std::make_shared<const SymbolicType>(std::move(symbolic));
    }
    return hasChanged;
}

/// The number that a node gives, if it is the same for every run.
std::optional<Argument> computeNumber(const Graph& graph, const Node& node) {
    if (node.results.size() != 1 || node.results[0].empty() || graph.typeOf(node.results[0]).isTensor())
        return std::nullopt;
    try {
        if (node.op == "aten.sym_size.int" || node.op == "aten.sym_numel.default") {
            const Sizes shape = sizesOf(graph.typeOf(node.argument("self").toValueName()));
            if (node.op == "aten.sym_numel.default")
                return product(shape).fixed();
            const int64_t dim = node.argument("dim").toInt();
            return shape.at(dim < 0 ? dim + std::ssize(shape) : dim).fixed();
        }
        if (!node.operands().empty())
            return std::nullopt;
        return toArgument(libtorch::evaluate(node, [](const std::string&) { return Datum(); }).at(0));
    } catch (const Error&) {
        return std::nullopt; // It is computed at run time, or refused by what uses it.
    }
}

/// The values of the inputs that are no tensors. A body's keep varying, unless their symbols were fixed.
Numbers fixInputs(const Graph& graph, PassContext& context) {
    Numbers numbers;
    const std::vector<const Input*> inputs = graph.userInputs();
    for (size_t i = 0; i < inputs.size(); ++i) {
        const std::string& name = inputs[i]->name;
        if (inputs[i]->literal || graph.typeOf(name).isTensor())
            continue;
        const ValueType& type = graph.typeOf(name);
        const auto& examples = context.program.exampleInputs;
        const Datum& example = examples && !context.isBody ? examples->at(i) : type.example;
        const bool hasExample = !std::holds_alternative<std::monostate>(example);
        if (context.isBody) {
            if (hasExample && !type.symbolic)
                numbers[name] = toArgument(example);
        } else if (hasExample) {
            numbers[name] = toArgument(example);
            context.warn(
                fmt::format("the input {} is fixed to {}", printable(name), formatArgument(numbers[name])));
        } else {
            context.refusals.push_back(
                {{}, fmt::format("the input {} is no tensor and has no example", name)});
        }
    }
    return numbers;
}

void warnOfFixedShapes(const Graph& graph, const PassContext& context) {
    for (const Input* input : graph.userInputs()) {
        if (input->literal || !graph.typeOf(input->name).isTensor())
            continue;
        const ValueType& type = graph.typeOf(input->name);
        const ValueType& exported = context.program.graph.typeOf(input->name);
        if (exported.symbolic && !exported.symbolic->sizes.empty() && !type.symbolic) {
            context.warn(fmt::format("the input {} has a dynamic shape, but the artifact takes only {}",
                                     printable(input->name), formatShape(type.shape)));
        }
    }
}

} // namespace

bool specialiseSizes(Graph& graph, PassContext& context) {
    bool hasChanged = fixSymbols(graph, symbolsToFix(context));
    Numbers numbers = fixInputs(graph, context);
    const auto resolve = [&](const std::string& name) {
        const auto found = numbers.find(name);
        return found == numbers.end() ? Argument(ValueRef{name}) : found->second;
    };
    for (Node& node : std::exchange(graph.nodes, {})) {
        node.replaceOperands(resolve);
        if (std::optional<Argument> number = computeNumber(graph, node))
            numbers[node.results.front()] = std::move(*number);
        else
            graph.nodes.push_back(std::move(node));
    }
    for (Output& output : graph.outputs)
        output.value.replaceValues(resolve);
    hasChanged |= !numbers.empty();
    if (context.isBody)
        return hasChanged;

    warnOfFixedShapes(graph, context);
    const auto isFixed = [&](const Input& input) { return input.literal || numbers.contains(input.name); };
    return std::erase_if(graph.inputs, isFixed) > 0 || hasChanged;
}

} // namespace fxsleuth::builtin
