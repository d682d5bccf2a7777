#pragma once

#include "core/builtin/aten.h"

/// Direct methods on stacks of matrices, which have three axes. They unroll, a step for each column.
namespace fxsleuth::builtin::aten {

/// The number of steps to unroll. Declines one that is dynamic, or would make the graph too large.
int64_t unrolledSteps(const Size& count);

/// Merges all axes but the last two into one.
Value asMatrices(const Value& x);
/// Likewise, after broadcasting them to those of `shape`.
Value asMatrices(const Value& x, const Sizes& shape);
/// Gives each the shape of the call's result in its place, and drops those that the call lacks.
Values asResults(const Call& call, Values values);
Value transposed(const Value& matrices);
Value identityLike(const Value& x);
/// With zeros above the diagonal plus `offset`, or below it.
Value lowerTriangle(const Value& matrices, int64_t offset = 0);
Value upperTriangle(const Value& matrices);

struct Triangle {
    bool isUpper = false;
    bool hasUnitDiagonal = false;
};

/// The X for which AX = B. It reads only that triangle of A.
Value solveTriangular(const Value& a, const Value& b, Triangle triangle);

struct LuFactors {
    /// L below the diagonal, and U in the rest.
    Value packed;
    /// For each step, the row that it swapped its own with, counted from 0: [matrices, steps, 1].
    Value pivots;
};

/// With LAPACK's partial pivoting: the first of the largest magnitudes.
LuFactors factoriseLu(const Value& matrices);
/// From PyTorch's form of them, with the leading axes of `shape`.
LuFactors givenFactors(const Value& packed, const Value& pivots, const Sizes& shape);
/// Makes the factors' swaps of rows, or undoes them.
Value applyPivots(const Value& matrices, const Value& pivots, bool undoes = false);
/// The X for which AX = B, or for which A's transpose times X is B.
Value solveLu(const LuFactors& factors, const Value& b, bool transposes = false);
Value inverseOf(const LuFactors& factors);

/// LAPACK's `info`, as int32: the first step whose flag is set, counted from 1, or else 0.
Value firstFailure(const Value& flags);
/// LAPACK's `info` for the factors.
Value firstZeroPivot(const LuFactors& factors);

} // namespace fxsleuth::builtin::aten
