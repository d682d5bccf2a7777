#include "core/builtin/operators/linalg/elimination.h"
#include "core/builtin/operators/linalg/tables.h"
#include "core/builtin/operators/math/primitives.h"
#include "core/builtin/operators/tensor/primitives.h"

#include <cmath>

namespace fxsleuth::builtin {
namespace {

using namespace aten;

Values cholesky(const Call& call) {
    const bool isUpper = call["upper"].toBool();
    Value rest = isUpper ? transposed(asMatrices(call.input())) : asMatrices(call.input());
    const int64_t steps = unrolledSteps(rest.size(2));
    Values columns;
    Values squares;
    for (int64_t step = 0; step < steps; ++step) {
        const int64_t left = steps - step - 1;
        const Value first = slice(rest, 2, 0, 1);
        squares.push_back(slice(first, 1, 0, 1));
        const Value column = first / unary("sqrt", squares.back());
        columns.push_back(padAlong(column, 1, step, 0, 0));
        if (left == 0)
            break;
        const Value below = slice(column, 1, 1, left);
        const Value known = below * reshape(below, {below.size(0), 1, left});
        rest = slice(slice(rest, 1, 1, left), 2, 1, left) - known;
    }
    const Value lower = concatenate(columns, 2);
    const Value isPositive = compare("gt", selectAt(concatenate(squares, 1), 2, 0), 0);
    return asResults(call, {isUpper ? transposed(lower) : lower, firstFailure(negation(isPositive))});
}

LuFactors pivotedFactors(const Call& call) {
    require(call["pivot"].toBool(), "PyTorch has no LU factorisation without pivoting on the CPU");
    return factoriseLu(asMatrices(call.input()));
}

Values packedLu(const Call& call) {
    const LuFactors factors = pivotedFactors(call);
    return asResults(call, {factors.packed, cast(factors.pivots, DType::Int32) + 1, firstZeroPivot(factors)});
}

/// P, L and U.
Values unpacked(const Call& call, const LuFactors& factors) {
    const Value& packed = factors.packed;
    const Size steps = smaller(packed.size(1), packed.size(2));
    const Value identity = cast(diagonalMask(call.builder, packed.size(1), packed.size(1)), packed.dtype);
    const Value permutation =
        applyPivots(expand(identity, withSize(packed.shape, 2, packed.size(1))), factors.pivots, true);
    const Value lower = lowerTriangle(slice(packed, 2, 0, steps), -1);
    return asResults(call,
                     {permutation, lower + identityLike(lower), upperTriangle(slice(packed, 1, 0, steps))});
}

Values unpackLu(const Call& call) {
    const Value packed = call.input();
    return unpacked(call, givenFactors(packed, call.tensor("LU_pivots"), packed.shape));
}

struct Determinant {
    /// Of the permutation.
    Value sign;
    Value diagonal;
};

Determinant determinantOf(const Call& call) {
    const auto [packed, pivots] = factoriseLu(asMatrices(call.input()));
    const Value stays = compare("eq", selectAt(pivots, 2, 0), range(call.builder, pivots.size(1)));
    return {productOver(where(stays, call.builder.scalar(1, packed.dtype), -1), {1}, false),
            diagonalOf(packed)};
}

Values determinant(const Call& call) {
    const auto [sign, diagonal] = determinantOf(call);
    return asResults(call, sign * productOver(diagonal, {1}, false));
}

Values signAndLogarithm(const Call& call) {
    const auto [sign, diagonal] = determinantOf(call);
    const Value signs = where(compare("eq", diagonal, 0), diagonal,
                              timesSignOf(call.builder.scalar(1, sign.dtype), diagonal));
    const Value fullSign = sign * productOver(signs, {1}, false);
    return {fullSign, sum(unary("log", unary("abs", diagonal)), {1}, false)};
}

Values logDeterminant(const Call& call) {
    const Values parts = signAndLogarithm(call);
    return asResults(call, where(compare("ne", parts[0], -1), parts[1], std::nan("")));
}

} // namespace

std::vector<Decomposition> factorDecompositions() {
    return {
        {"linalg_cholesky linalg_cholesky_ex", cholesky},
        {"linalg_lu_factor linalg_lu_factor_ex _lu_with_info", packedLu},
        {"linalg_lu", [](const Call& call) { return unpacked(call, pivotedFactors(call)); }},
        {"lu_unpack", unpackLu},
        {"det linalg_det _linalg_det", determinant},
        {"slogdet linalg_slogdet _linalg_slogdet",
         [](const Call& call) { return asResults(call, signAndLogarithm(call)); }},
        {"logdet", logDeterminant},
    };
}

} // namespace fxsleuth::builtin
