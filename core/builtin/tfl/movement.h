#pragma once

#include "core/builtin/tfl/tfl.h"

/// More of LiteRT's operators that only move elements. Like those of tfl.h, they take any rank and type.
namespace fxsleuth::builtin::tfl {

/// With three axes: all that come before `axis`, itself, and all that come after.
Value around(const Value& x, int64_t axis);
/// `count` elements from `start` on, `step` apart.
Value sliceAlong(const Value& x, int64_t axis, const Size& start, const Size& count, int64_t step);
Value concatenate(const Values& parts, int64_t axis);
/// `indices` is a vector.
Value gather(const Value& x, int64_t axis, const Value& indices);
Value reverse(const Value& x, int64_t axis);
/// Overwrites a block that differs from x only along the axis. `start` is an int32 vector of one element.
Value updateSlice(const Value& x, const Value& block, int64_t axis, const Value& start);

} // namespace fxsleuth::builtin::tfl
