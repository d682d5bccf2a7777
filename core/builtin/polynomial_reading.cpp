#include "core/builtin/polynomial.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

// From torch's SymPy expressions to polynomials.
namespace fxsleuth::builtin {
namespace {

constexpr int64_t kMaxExponent = 16;

std::optional<int64_t> integerIn(const Expression& expression) {
    int64_t number = 0;
    const char* end = expression.name.data() + expression.name.size();
    const auto [stop, error] = std::from_chars(expression.name.data(), end, number);
    const bool isInteger = expression.kind == Expression::Kind::Number && error == std::errc() && stop == end;
    return isInteger ? std::optional(number) : std::nullopt;
}

/// Whether sums and products of its parts are those of integers.
bool isWhole(const Expression& expression) {
    if (expression.kind == Expression::Kind::Number)
        return integerIn(expression).has_value();
    const std::string& name = expression.name;
    if (expression.kind == Expression::Kind::Symbol)
        return !name.starts_with('z');
    if (name.ends_with("ToInt") || name == "floor" || name == "ceiling")
        return true;
    if (name.starts_with("Pow") && integerIn(expression.arguments.back()).value_or(-1) < 0)
        return false;
    const bool isReal = name.starts_with("Float") || name.ends_with("ToFloat") || name == "IntTrueDiv" ||
                        name == "Rational" || name.starts_with("OpaqueUnaryFn");
    return !isReal && std::ranges::all_of(expression.arguments, isWhole);
}

std::optional<Polynomial> combine(const std::string& function, const std::vector<Polynomial>& parts) {
    const auto fold = [&](auto operation) {
        return std::accumulate(parts.begin() + 1, parts.end(), parts.front(), std::mem_fn(operation));
    };
    const auto modulo = [](const Polynomial& x, const Polynomial& y) { return x - x.floorDivide(y) * y; };
    if (function == "Add" || function == "Identity")
        return fold(&Polynomial::operator+);
    if (function == "Mul")
        return fold(&Polynomial::operator*);
    if (function == "Max")
        return fold(&Polynomial::maximum);
    if (function == "Min")
        return fold(&Polynomial::minimum);
    if (function == "FloorDiv" || function == "CleanDiv")
        return parts[0].floorDivide(parts[1]);
    if (function == "CeilDiv")
        return Polynomial() - (Polynomial() - parts[0]).floorDivide(parts[1]);
    if (function == "Mod" || function == "PythonMod")
        return modulo(parts[0], parts[1]);
    if (function == "ModularIndexing")
        return modulo(parts[0].floorDivide(parts[1]), parts[2]);
    if (!function.starts_with("Pow") || !parts[1].constant() || *parts[1].constant() > kMaxExponent)
        return std::nullopt;
    Polynomial power = 1;
    for (int64_t i = 0; i < *parts[1].constant(); ++i)
        power = power * parts[0];
    return power;
}

struct Fraction {
    Polynomial numerator;
    Polynomial denominator = 1;
};

/// A real formula, if Python's arithmetic on it is exact up to one last division.
std::optional<Fraction> fractionIn(const Expression& real) {
    constexpr int64_t kFinestStep = 1024;
    if (isWhole(real))
        return Fraction{Polynomial::of(real)};
    if (real.kind == Expression::Kind::Number) {
        const double steps = real.evaluate({}).value_or(NAN) * kFinestStep;
        if (!(std::abs(steps) < 1e9) || steps != std::floor(steps))
            return std::nullopt;
        return Fraction{static_cast<int64_t>(steps), kFinestStep};
    }
    const bool isDivision = real.name.ends_with("TrueDiv");
    if (real.arguments.empty() || (!isDivision && real.name != "Mul" && real.name != "ToFloat"))
        return std::nullopt;
    Fraction result{1};
    for (const Expression& argument : real.arguments) {
        std::optional<Fraction> part =
            argument.name.ends_with("TrueDiv") ? std::nullopt : fractionIn(argument);
        if (!part)
            return std::nullopt;
        if (isDivision && &argument != &real.arguments.front())
            std::swap(part->numerator, part->denominator);
        result = {result.numerator * part->numerator, result.denominator * part->denominator};
    }
    return result;
}

/// Resizing by a factor gives sizes such as TruncToInt(2.0 * ToFloat(s0)).
std::optional<Polynomial> roundedIn(const Expression& call) {
    const bool roundsUp = call.name == "CeilToInt" || call.name == "ceiling";
    const bool roundsDown = call.name == "FloorToInt" || call.name == "floor";
    const auto fraction =
        roundsUp || roundsDown || call.name == "TruncToInt" ? fractionIn(call.arguments.at(0)) : std::nullopt;
    if (!fraction)
        return std::nullopt;
    const auto& [numerator, denominator] = *fraction;
    if (roundsUp)
        return (numerator * -1).floorDivide(denominator) * -1;
    const bool isPositive =
        numerator.bounds().low.value_or(-1) >= 0 && denominator.bounds().low.value_or(0) > 0;
    return roundsDown || isPositive ? std::optional(numerator.floorDivide(denominator)) : std::nullopt;
}

} // namespace

Polynomial Polynomial::of(const Expression& expression) {
    if (const std::optional<int64_t> number = integerIn(expression))
        return *number;
    if (expression.kind == Expression::Kind::Symbol)
        return Polynomial(Factor(Factor::Kind::Symbol, expression));
    if (std::optional<Polynomial> rounded = roundedIn(expression))
        return *rounded;
    if (!expression.arguments.empty() && isWhole(expression) &&
        std::ranges::all_of(expression.arguments, isWhole)) {
        std::vector<Polynomial> parts;
        std::ranges::transform(expression.arguments, std::back_inserter(parts), of);
        if (std::optional<Polynomial> combined = combine(expression.name, parts))
            return *combined;
    }
    return Polynomial(Factor(Factor::Kind::Opaque, expression));
}

} // namespace fxsleuth::builtin
