#include "minifier/cut/size_algebra.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <random>

namespace fxsleuth::minifier {
namespace {

constexpr int kSamples = 48;

} // namespace

Expression Line::of(Expression x) const {
    if (slope != 1)
        x = Expression::call("Mul", {Expression::integer(slope), std::move(x)});
    if (intercept != 0)
        x = Expression::call("Add", {std::move(x), Expression::integer(intercept)});
    return x;
}

std::optional<Line> fitLine(const Expression& y, const Expression& x) {
    if (y == x)
        return Line();
    const std::set<std::string> symbols = x.symbols();
    if (y.symbols() != symbols || y.name.find("Float") != std::string::npos)
        return std::nullopt;

    std::minstd_rand random;
    std::map<double, double> points;
    for (int sample = 0; sample < kSamples; ++sample) {
        std::map<std::string, double> values;
        for (const std::string& symbol : symbols)
            values[symbol] = static_cast<double>(2 + random() % (4U << (sample % 14)));
        const auto valueOf = [&](const std::string& symbol) { return values.at(symbol); };
        const auto from = x.evaluate(valueOf);
        const auto to = y.evaluate(valueOf);
        if (!from || !to || points.emplace(*from, *to).first->second != *to)
            return std::nullopt;
    }
    if (points.size() < 3)
        return std::nullopt;
    const auto first = *points.begin();
    const auto last = *points.rbegin();
    const double slope = std::round((last.second - first.second) / (last.first - first.first));
    const double intercept = std::round(first.second - slope * first.first);
    const auto isOnLine = [&](const auto& point) { return point.second == slope * point.first + intercept; };
    if (slope < 1 || slope + std::abs(intercept) > 1e15 || !std::ranges::all_of(points, isOnLine))
        return std::nullopt;
    return Line{static_cast<int64_t>(slope), static_cast<int64_t>(intercept)};
}

Expression replaceParts(const Expression& expression,
                        const std::function<std::optional<Expression>(const Expression&)>& replacement) {
    if (auto replaced = replacement(expression))
        return std::move(*replaced);
    Expression result = expression;
    for (Expression& argument : result.arguments)
        argument = replaceParts(argument, replacement);
    return result;
}

bool dependsOnData(const std::string& symbol) {
    return symbol.starts_with("u") || symbol.starts_with("zuf");
}

} // namespace fxsleuth::minifier
