#include "minifier/cut/size_nodes.h"

#include "minifier/cut/cut_error.h"
#include "minifier/cut/positional.h"

#include <algorithm>

namespace fxsleuth::minifier {
namespace {

/// Python's operator for each SymPy function.
const std::map<std::string_view, std::string_view> kArithmetic{
    {"Add", "add"}, {"Mul", "mul"},       {"FloorDiv", "floordiv"}, {"CleanDiv", "floordiv"},
    {"Mod", "mod"}, {"PythonMod", "mod"}, {"Pow", "pow"},           {"PowByNatural", "pow"}};
const std::map<std::string_view, std::string_view> kComparisons{
    {"Equality", "eq"},    {"Eq", "eq"},       {"Unequality", "ne"},        {"Ne", "ne"},
    {"GreaterThan", "ge"}, {"LessThan", "le"}, {"StrictGreaterThan", "gt"}, {"StrictLessThan", "lt"}};

bool isWholeArithmetic(const Expression& expression) {
    if (expression.kind == Expression::Kind::Number)
        return expression.name.find_first_not_of("-0123456789") == std::string::npos;
    if (expression.kind == Expression::Kind::Symbol)
        return true;
    if (expression.name == "Pow" &&
        !(expression.arguments[1].evaluate([](const std::string&) { return std::nullopt; }) >= 0))
        return false;
    return kArithmetic.contains(expression.name) &&
           std::ranges::all_of(expression.arguments, isWholeArithmetic);
}

} // namespace

SizeNodes::SizeNodes(Graph& graph, NamePool& names, Expression::SymbolValues valueOf)
    : m_graph(graph), m_names(names), m_valueOf(std::move(valueOf)) {}

bool SizeNodes::canCompute(const Expression& expression) {
    return kComparisons.contains(expression.name)
               ? std::ranges::all_of(expression.arguments, isWholeArithmetic)
               : isWholeArithmetic(expression);
}

Argument SizeNodes::compute(const Expression& expression) {
    if (expression.symbols().empty())
        return static_cast<int64_t>(expression.evaluate(m_valueOf).value_or(0));
    if (const auto found = m_computed.find(expression.toText()); found != m_computed.end())
        return found->second;
    if (expression.kind == Expression::Kind::Symbol)
        return m_computed[expression.name] = readSymbol(expression);
    if (expression.arguments.size() == 1)
        return compute(expression.arguments[0]);
    Expression left = expression;
    left.arguments.pop_back();
    return apply(expression.name, left.arguments.size() == 1 ? left.arguments[0] : left,
                 expression.arguments.back());
}

Argument SizeNodes::constant(int64_t number) {
    Argument value = addNode("_operator.add", {positional("a", number), positional("b", int64_t{0})},
                             Expression::integer(number));
    m_graph.types.at(value.toValueName()).symbolic = nullptr;
    return value;
}

void SizeNodes::prepend() && {
    m_graph.nodes.insert(m_graph.nodes.begin(), m_nodes.begin(), m_nodes.end());
}

Argument SizeNodes::readSymbol(const Expression& symbol) {
    for (const Input* input : m_graph.userInputs()) {
        const std::shared_ptr<const SymbolicType> symbolic = m_graph.typeOf(input->name).symbolic;
        if (!symbolic)
            continue;
        if (Expression::tryParse(symbolic->value) == symbol)
            return ValueRef{input->name};
        for (size_t axis = 0; axis < symbolic->sizes.size(); ++axis) {
            auto size = Expression::tryParse(symbolic->sizes[axis]);
            const auto line = size ? fitLine(*size, symbol) : std::nullopt;
            if (!line)
                continue;
            Argument value = addNode(
                "aten.sym_size.int",
                {positional("self", ValueRef{input->name}), positional("dim", static_cast<int64_t>(axis))},
                *size);
            if (line->intercept != 0)
                value = addNode("_operator.sub", {positional("a", value), positional("b", line->intercept)},
                                Line{.slope = line->slope}.of(symbol));
            if (line->slope != 1)
                value = addNode("_operator.floordiv", {positional("a", value), positional("b", line->slope)},
                                symbol);
            return value;
        }
    }
    throw CutError("no input has the size {}", symbol.toText());
}

Argument SizeNodes::apply(const std::string& function, const Expression& left, const Expression& right) {
    const std::string_view op = (kComparisons.contains(function) ? kComparisons : kArithmetic).at(function);
    return addNode("_operator." + std::string(op),
                   {positional("a", compute(left)), positional("b", compute(right))},
                   Expression::call(function, {left, right}));
}

Argument SizeNodes::addNode(const std::string& op, std::vector<NamedArgument> arguments,
                            const Expression& result) {
    const std::string name = m_names.fresh("cut_size");
    const auto number = static_cast<int64_t>(result.evaluate(m_valueOf).value_or(0));
    const bool isCondition = kComparisons.contains(result.name);
    m_graph.types[name] = {.kind = isCondition ? ValueType::Kind::Bool : ValueType::Kind::Int,
                           .symbolic =
                               std::make_shared<const SymbolicType>(SymbolicType{.value = result.toSymPy()}),
                           .example = isCondition ? Datum(number != 0) : Datum(number)};
    m_nodes.push_back({.name = name, .op = op, .arguments = std::move(arguments), .results = {name}});
    return m_computed[result.toText()] = ValueRef{name};
}

} // namespace fxsleuth::minifier
