#pragma once

#include "core/builtin/circle/operation.h"

namespace fxsleuth::builtin::circle {

/// As `adapt`, for an operation that reads or writes a quantised tensor; `grid` is its result's, or null.
/// Where onert has no int8 kernel, it computes with the real numbers and rounds the result to the grid.
std::optional<Value> adaptQuantised(const Operation& operation, const QuantisationGrid* grid);

} // namespace fxsleuth::builtin::circle
