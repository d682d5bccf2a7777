#pragma once

#include "core/graph/graph.h"
#include "core/tensor/compare.h"

namespace fxsleuth::numerics {

/// Whether `actual` is as good a result of a node that ranks as `expected` is: indices must pick the same
/// scores, each at most once. Scores that are not known to be the converter's own need only be within the
/// tolerance.
bool isTie(const Node& node, const Tensor& scores, bool areConvertersOwn, const Tensor& expected,
           const Tensor& actual, const Tolerance& tolerance);

/// Whether the node leaves the order of its values open, and these differ in nothing else.
bool differsOnlyInOrder(const Node& node, const Tensor& expected, const Tensor& actual,
                        const Tolerance& tolerance);

} // namespace fxsleuth::numerics
