#include "core/builtin/operators/linalg/elimination.h"

#include "core/builtin/operators/math/primitives.h"
#include "core/builtin/operators/tensor/primitives.h"

#include <algorithm>

namespace fxsleuth::builtin::aten {
namespace {

constexpr int64_t kMostSteps = 64;

/// Each matrix's row numbers: [1, rows, 1].
Value rowNumbers(const Value& matrices) {
    return reshape(range(*matrices.builder, matrices.size(1)), {1, matrices.size(1), 1});
}

/// Row i of each result is that matrix's row `order[i]`.
Value reorderRows(const Value& matrices, const Value& order) {
    const Size count = matrices.size(0);
    const Value starts =
        reshape(range(*matrices.builder, count), {count, 1, 1}) * matrices.builder->number(matrices.size(1));
    const Value rows = reshape(matrices, {count * matrices.size(1), matrices.size(2)});
    return reshape(take(rows, 0, flatten(order + starts)), matrices.shape);
}

/// `others` has a row number for each matrix.
Value swapRows(const Value& matrices, int64_t row, const Value& others) {
    const Value numbers = rowNumbers(matrices);
    const Value elsewhere = where(compare("ne", numbers, others), numbers, row);
    return reorderRows(matrices, where(compare("eq", numbers, row), others, elsewhere));
}

/// Clears the column below the diagonal, and stores there the multiples that did so.
Value eliminateColumn(const Value& matrices, int64_t step) {
    const Size below = matrices.size(1) - step - 1;
    const Size right = matrices.size(2) - step - 1;
    const Value pivotRow = slice(matrices, 1, step, 1);
    const Value pivot = slice(pivotRow, 2, step, 1);
    const Value rest = slice(matrices, 1, step + 1, below);
    // Below a pivot of zero there are only zeros, which stay.
    const Value multiples = slice(rest, 2, step, 1) / where(compare("ne", pivot, 0), pivot, 1);
    Values columns{multiples};
    if (step > 0)
        columns.insert(columns.begin(), slice(rest, 2, 0, step));
    if (right > 0) {
        const Value removed = multiples * slice(pivotRow, 2, step + 1, right);
        columns.push_back(slice(rest, 2, step + 1, right) - removed);
    }
    const Value lowerRows = concatenate(columns, 2);
    return concatenate({slice(matrices, 1, 0, step + 1), lowerRows}, 1);
}

/// How far right of the diagonal each place is.
Value offsetsFromDiagonal(const Value& matrices) {
    const Value rows = rowNumbers(matrices);
    return range(*matrices.builder, matrices.size(2)) - rows;
}

} // namespace

int64_t unrolledSteps(const Size& count) {
    require(count.fixed() <= kMostSteps, "LiteRT has no such kernel, and only up to {} columns are unrolled",
            kMostSteps);
    require(count > 0, "its matrices are empty");
    return count;
}

Value asMatrices(const Value& x) {
    return reshape(x, {product(subShape(x.shape, 0, x.rank() - 2)), x.size(-2), x.size(-1)});
}

Value asMatrices(const Value& x, const Sizes& shape) {
    return asMatrices(
        expand(x, joinShapes({subShape(shape, 0, std::ssize(shape) - 2), {x.size(-2), x.size(-1)}})));
}

Values asResults(const Call& call, Values values) {
    values.resize(std::min(values.size(), call.node.results.size()));
    for (size_t i = 0; i < values.size(); ++i) {
        if (call.isUsed(i) && call.shape(i) == Sizes{0})
            values[i] = call.builder.constant(Tensor(call.dtype(i), Shape{0}, Buffer()));
        else if (call.isUsed(i))
            values[i] = reshape(values[i], call.shape(i));
    }
    return values;
}

Value transposed(const Value& matrices) {
    return transpose(matrices, -2, -1);
}

Value identityLike(const Value& x) {
    return expand(cast(diagonalMask(*x.builder, x.size(-2), x.size(-1)), x.dtype), x.shape);
}

Value lowerTriangle(const Value& matrices, int64_t offset) {
    return where(compare("le", offsetsFromDiagonal(matrices), offset), matrices, 0);
}

Value upperTriangle(const Value& matrices) {
    return where(compare("ge", offsetsFromDiagonal(matrices), 0), matrices, 0);
}

Value solveTriangular(const Value& a, const Value& b, Triangle triangle) {
    const int64_t steps = unrolledSteps(a.size(2));
    Values rows;
    Value unsolved = b;
    for (int64_t left = steps - 1; left >= 0; --left) {
        const int64_t index = triangle.isUpper ? left : steps - 1 - left;
        const Value column = slice(a, 2, index, 1);
        const Value row = slice(unsolved, 1, triangle.isUpper ? left : 0, 1);
        rows.push_back(triangle.hasUnitDiagonal ? row : row / slice(column, 1, index, 1));
        if (left == 0)
            break;
        const Value known = slice(column, 1, triangle.isUpper ? 0 : index + 1, left) * rows.back();
        unsolved = slice(unsolved, 1, triangle.isUpper ? 0 : 1, left) - known;
    }
    if (triangle.isUpper)
        std::ranges::reverse(rows);
    return concatenate(rows, 1);
}

LuFactors factoriseLu(const Value& matrices) {
    const int64_t steps = unrolledSteps(smaller(matrices.size(1), matrices.size(2)));
    const int64_t rows = matrices.size(1);
    const Sizes pivotShape{matrices.size(0), 1, 1};
    Value packed = matrices;
    Values pivots;
    for (int64_t step = 0; step < std::min(steps, rows - 1); ++step) {
        const Value candidates = unary("abs", slice(slice(packed, 2, step, 1), 1, step, rows - step));
        pivots.push_back(reshape(argMax(candidates, 1), pivotShape) + step);
        packed = eliminateColumn(swapRows(packed, step, pivots.back()), step);
    }
    if (steps == rows)
        pivots.push_back(full(*matrices.builder, pivotShape, rows - 1, DType::Int64));
    return {packed, concatenate(pivots, 1)};
}

LuFactors givenFactors(const Value& packed, const Value& pivots, const Sizes& shape) {
    return {asMatrices(packed, shape),
            asMatrices(unsqueeze(cast(pivots, DType::Int64) - 1, pivots.rank()), shape)};
}

Value applyPivots(const Value& matrices, const Value& pivots, bool undoes) {
    const int64_t steps = unrolledSteps(pivots.size(1));
    Value order = expand(rowNumbers(matrices), withSize(matrices.shape, 2, 1));
    for (int64_t done = 0; done < steps; ++done) {
        const int64_t step = undoes ? steps - 1 - done : done;
        order = swapRows(order, step, slice(pivots, 1, step, 1));
    }
    return reorderRows(matrices, order);
}

Value solveLu(const LuFactors& factors, const Value& b, bool transposes) {
    if (transposes) {
        const Value packed = transposed(factors.packed);
        const Value half = solveTriangular(packed, b, {});
        return applyPivots(solveTriangular(packed, half, {.isUpper = true, .hasUnitDiagonal = true}),
                           factors.pivots, true);
    }
    const Value half =
        solveTriangular(factors.packed, applyPivots(b, factors.pivots), {.hasUnitDiagonal = true});
    return solveTriangular(factors.packed, half, {.isUpper = true});
}

Value inverseOf(const LuFactors& factors) {
    return solveLu(factors, identityLike(factors.packed));
}

Value firstFailure(const Value& flags) {
    const int64_t none = flags.size(1) + 1;
    const Value steps = positions(*flags.builder, flags.size(1), DType::Int32) + 1;
    const Value first = reduce("amin.default", where(flags, steps, none), {1}, false);
    return where(compare("ne", first, none), first, 0);
}

Value firstZeroPivot(const LuFactors& factors) {
    return firstFailure(compare("eq", diagonalOf(factors.packed), 0));
}

} // namespace fxsleuth::builtin::aten
