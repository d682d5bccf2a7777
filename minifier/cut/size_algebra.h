#pragma once

#include "core/graph/expression.h"

namespace fxsleuth::minifier {

/// slope * x + intercept, which is all that torch allows an input's size to be.
struct Line {
    int64_t slope = 1;
    int64_t intercept = 0;

    Expression of(Expression x) const;
};

/// The rising line that gives `y` from `x`, judged by their values for many sizes. That sees through the
/// forms that SymPy gives to one size.
std::optional<Line> fitLine(const Expression& y, const Expression& x);

/// Replaces, outermost first, each part for which `replacement` has a value.
Expression replaceParts(const Expression& expression,
                        const std::function<std::optional<Expression>(const Expression&)>& replacement);

/// Torch names a symbol s0 or zf0 if it comes from the inputs, and u0 or zuf0 if it comes from data.
bool dependsOnData(const std::string& symbol);

} // namespace fxsleuth::minifier
