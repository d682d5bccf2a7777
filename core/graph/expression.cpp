#include "core/graph/expression.h"

#include "core/support/error.h"
#include "core/support/text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace fxsleuth {
namespace {

using Numbers = std::vector<double>;

enum Precedence { Disjunction, Conjunction, Relation, Sum, Product, Power, Atom };

struct Function {
    /// Zero stands for one or more.
    size_t arity;
    /// Null for a function that we can pass on but not compute.
    double (*compute)(const Numbers&);
    std::string_view infix = {};
    Precedence precedence = Atom;
};

double floorDivide(const Numbers& x) {
    return std::floor(x[0] / x[1]);
}
double modulo(const Numbers& x) {
    return x[0] - floorDivide(x) * x[1];
}
double divide(const Numbers& x) {
    return x[0] / x[1];
}
double power(const Numbers& x) {
    return std::pow(x[0], x[1]);
}
double first(const Numbers& x) {
    return x[0];
}
template <double (*Apply)(double)>
double unary(const Numbers& x) {
    return Apply(x[0]);
}
template <typename Compare>
double relation(const Numbers& x) {
    return Compare()(x[0], x[1]) ? 1 : 0;
}

const std::map<std::string_view, Function> kFunctions{
    {"Add", {0, [](const Numbers& x) { return std::accumulate(x.begin(), x.end(), 0.0); }, " + ", Sum}},
    {"Mul",
     {0, [](const Numbers& x) { return std::accumulate(x.begin(), x.end(), 1.0, std::multiplies()); }, "*",
      Product}},
    {"Pow", {2, power, "**", Power}},
    {"PowByNatural", {2, power, "**", Power}},
    {"FloatPow", {2, power, "**", Power}},
    {"Rational", {2, divide, "/", Product}},
    {"IntTrueDiv", {2, divide, "/", Product}},
    {"FloatTrueDiv", {2, divide, "/", Product}},
    {"FloorDiv", {2, floorDivide, "//", Product}},
    {"CleanDiv", {2, floorDivide, "//", Product}},
    {"CeilDiv", {2, [](const Numbers& x) { return std::ceil(x[0] / x[1]); }}},
    {"Mod", {2, modulo, " % ", Product}},
    {"PythonMod", {2, modulo, " % ", Product}},
    {"ModularIndexing", {3, [](const Numbers& x) { return modulo({floorDivide(x), x[2]}); }}},
    {"LShift", {2, [](const Numbers& x) { return x[0] * std::exp2(x[1]); }}},
    {"RShift", {2, [](const Numbers& x) { return std::floor(x[0] / std::exp2(x[1])); }}},
    {"Max", {0, [](const Numbers& x) { return std::ranges::max(x); }}},
    {"Min", {0, [](const Numbers& x) { return std::ranges::min(x); }}},
    {"Abs", {1, unary<std::fabs>}},
    {"floor", {1, unary<std::floor>}},
    {"FloorToInt", {1, unary<std::floor>}},
    {"ceiling", {1, unary<std::ceil>}},
    {"CeilToInt", {1, unary<std::ceil>}},
    {"TruncToInt", {1, unary<std::trunc>}},
    {"TruncToFloat", {1, unary<std::trunc>}},
    {"RoundToInt", {1, unary<std::nearbyint>}},
    {"RoundDecimal", {2, nullptr}},
    {"ToFloat", {1, first}},
    {"Identity", {1, first}},
    {"OpaqueUnaryFn_sqrt", {1, unary<std::sqrt>}},
    {"OpaqueUnaryFn_log2", {1, unary<std::log2>}},
    {"BitwiseFn_bitwise_and", {2, nullptr}},
    {"BitwiseFn_bitwise_or", {2, nullptr}},
    {"BitwiseFn_bitwise_xor", {2, nullptr}},
    {"Where", {3, [](const Numbers& x) { return x[0] != 0 ? x[1] : x[2]; }}},
    {"Piecewise", {0, nullptr}},
    {"ExprCondPair", {2, nullptr}},
    {"IsNonOverlappingAndDenseIndicator", {0, nullptr}},
    {"Equality", {2, relation<std::equal_to<>>, " == ", Relation}},
    {"Eq", {2, relation<std::equal_to<>>, " == ", Relation}},
    {"Unequality", {2, relation<std::not_equal_to<>>, " != ", Relation}},
    {"Ne", {2, relation<std::not_equal_to<>>, " != ", Relation}},
    {"GreaterThan", {2, relation<std::greater_equal<>>, " >= ", Relation}},
    {"LessThan", {2, relation<std::less_equal<>>, " <= ", Relation}},
    {"StrictGreaterThan", {2, relation<std::greater<>>, " > ", Relation}},
    {"StrictLessThan", {2, relation<std::less<>>, " < ", Relation}},
    {"And",
     {0, [](const Numbers& x) { return std::ranges::count(x, 0.0) == 0 ? 1.0 : 0.0; }, " and ", Conjunction}},
    {"Or",
     {0, [](const Numbers& x) { return std::ranges::count(x, 0.0) < std::ssize(x) ? 1.0 : 0.0; }, " or ",
      Disjunction}},
    {"Not", {1, [](const Numbers& x) { return x[0] == 0 ? 1.0 : 0.0; }}},
};

std::string format(const Expression& expression, Precedence surrounding) {
    if (expression.kind != Expression::Kind::Call)
        return expression.name;
    const Function& function = kFunctions.at(expression.name);
    const bool isAssociative = function.arity == 0;
    std::vector<std::string> parts;
    for (const Expression& argument : expression.arguments) {
        // In `2*(s0//3)` the brackets matter, though both operators bind alike.
        const bool isLoose = isAssociative && argument.name == expression.name;
        parts.push_back(
            format(argument, function.infix.empty()
                                 ? Disjunction
                                 : static_cast<Precedence>(function.precedence + (isLoose ? 0 : 1))));
    }
    if (function.infix.empty())
        return fmt::format("{}({})", expression.name, fmt::join(parts, ", "));
    std::string text = fmt::to_string(fmt::join(parts, function.infix));
    if (expression.name == "Mul" && text.starts_with("-1*"))
        text = "-" + text.substr(3);
    if (expression.name == "Add")
        text = replaceAll(text, " + -", " - ");
    return function.precedence < surrounding ? "(" + text + ")" : text;
}

void collectSymbols(const Expression& expression, std::set<std::string>& symbols) {
    if (expression.kind == Expression::Kind::Symbol)
        symbols.insert(expression.name);
    for (const Expression& argument : expression.arguments)
        collectSymbols(argument, symbols);
}

std::optional<double> valueOfNumber(const std::string& text) {
    if (text == "true" || text == "false")
        return text == "true" ? 1 : 0;
    if (text.ends_with("oo"))
        return std::nullopt;
    return std::strtod(text.c_str(), nullptr);
}

} // namespace

bool isKnownFunction(std::string_view name, size_t argumentCount) {
    const auto found = kFunctions.find(name);
    return found != kFunctions.end() && argumentCount > 0 &&
           (found->second.arity == 0 || found->second.arity == argumentCount);
}

Expression Expression::integer(int64_t value) {
    return {.name = std::to_string(value)};
}

Expression Expression::size(std::string symbol) {
    return {
        .kind = Kind::Symbol, .name = std::move(symbol), .assumptions = {"positive=True", "integer=True"}};
}

Expression Expression::call(std::string function, std::vector<Expression> arguments) {
    if (!isKnownFunction(function, arguments.size()))
        throw Error("a symbolic size uses the unknown function {}", printable(function));
    return {.kind = Kind::Call, .name = std::move(function), .arguments = std::move(arguments)};
}

std::optional<Expression> Expression::tryParse(std::string_view text) {
    try {
        return parse(text);
    } catch (const Error&) {
        return std::nullopt;
    }
}

std::string Expression::toSymPy(bool hasBareSymbols) const {
    if (kind == Kind::Symbol && hasBareSymbols)
        return name;
    if (kind == Kind::Symbol)
        return fmt::format("Symbol('{}'{}{})", name, assumptions.empty() ? "" : ", ",
                           fmt::join(assumptions, ", "));
    if (kind == Kind::Number) {
        if (name.find_first_not_of("-0123456789") == std::string::npos)
            return fmt::format("Integer({})", name);
        return name.find_first_of("0123456789") == std::string::npos
                   ? name
                   : fmt::format("Float('{}', precision=53)", name);
    }
    std::vector<std::string> parts;
    parts.reserve(arguments.size());
    for (const Expression& argument : arguments)
        parts.push_back(argument.toSymPy(hasBareSymbols));
    return fmt::format("{}({})", name, fmt::join(parts, ", "));
}

std::string Expression::toText() const {
    return format(*this, Disjunction);
}

std::set<std::string> Expression::symbols() const {
    std::set<std::string> found;
    collectSymbols(*this, found);
    return found;
}

std::optional<double> Expression::evaluate(const SymbolValues& valueOf) const {
    if (kind != Kind::Call)
        return kind == Kind::Symbol ? valueOf(name) : valueOfNumber(name);
    Numbers values;
    for (const Expression& argument : arguments) {
        const auto value = argument.evaluate(valueOf);
        if (!value)
            return std::nullopt;
        values.push_back(*value);
    }
    const auto compute = kFunctions.at(name).compute;
    const double result = compute != nullptr ? compute(values) : NAN;
    return std::isfinite(result) ? std::optional(result) : std::nullopt;
}

std::string formatExpression(const std::string& sympy) {
    const auto expression = Expression::tryParse(sympy);
    return expression ? expression->toText() : printable(sympy);
}

} // namespace fxsleuth
