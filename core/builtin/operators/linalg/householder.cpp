#include "core/builtin/operators/linalg/elimination.h"
#include "core/builtin/operators/linalg/tables.h"
#include "core/builtin/operators/math/primitives.h"
#include "core/builtin/operators/tensor/primitives.h"

namespace fxsleuth::builtin {
namespace {

using namespace aten;

/// Q as LAPACK keeps it: the product of a reflection I - tau v v' for each column.
struct Reflections {
    /// Each v is 1 on the diagonal, and these below it.
    Value vectors;
    /// [matrices, 1, reflections].
    Value taus;
};

/// The v of a step, with zeros above the diagonal.
Value vectorOf(const Value& column, int64_t step) {
    const Value rows = positionsAlong(*column.builder, column.shape, 1);
    return where(compare("gt", rows, step), column, cast(compare("eq", rows, step), column.dtype));
}

Value reflect(const Value& matrices, const Value& vector, const Value& tau) {
    const Value along = sum(vector * matrices, {1}, true) * tau;
    return matrices - vector * along;
}

/// Q, or its transpose, times the matrices.
Value multiply(const Reflections& q, Value matrices, bool transposes) {
    const int64_t steps = unrolledSteps(q.taus.size(2));
    for (int64_t done = 0; done < steps; ++done) {
        const int64_t step = transposes ? done : steps - 1 - done;
        const Value vector = vectorOf(slice(q.vectors, 2, step, 1), step);
        matrices = reflect(matrices, vector, slice(q.taus, 2, step, 1));
    }
    return matrices;
}

Value firstColumnsOf(const Reflections& q, const Size& count) {
    const Value identity = diagonalMask(*q.vectors.builder, q.vectors.size(1), count);
    return multiply(q, expand(cast(identity, q.vectors.dtype), withSize(q.vectors.shape, 2, count)), false);
}

/// R takes the place of what the vectors leave free. The signs are LAPACK's.
Reflections factoriseQr(Value matrices) {
    const int64_t steps = unrolledSteps(smaller(matrices.size(1), matrices.size(2)));
    const Value rows = positionsAlong(*matrices.builder, matrices.shape, 1);
    const Value columns = positionsAlong(*matrices.builder, matrices.shape, 2);
    Values taus;
    for (int64_t step = 0; step < steps; ++step) {
        const Value column = slice(matrices, 2, step, 1);
        const Value first = slice(column, 1, step, 1);
        const Value reflects = any(where(compare("gt", rows, step), column, 0), {1}, true);
        const Value rest = where(compare("ge", rows, step), column, 0);
        // The squares themselves could overflow.
        const Value scale = where(reflects, greatest(unary("abs", rest), {1}, true), 1);
        const Value length = vectorNorm(rest / scale, 2, {1}, true) * scale;
        const Value diagonal = where(reflects, where(signBit(first), length, -length), first);
        taus.push_back(where(reflects, (diagonal - first) / diagonal, 0));
        const Value vector = vectorOf(column / where(reflects, first - diagonal, 1), step);
        const Value finished =
            where(compare("gt", rows, step), vector, where(compare("eq", rows, step), diagonal, column));
        const Value earlier = where(compare("eq", columns, step), finished, matrices);
        matrices = where(compare("gt", columns, step), reflect(matrices, vector, taus.back()), earlier);
    }
    return {matrices, concatenate(taus, 2)};
}

Values packedQr(const Call& call) {
    const auto [packed, taus] = factoriseQr(asMatrices(call.input()));
    return asResults(call, {packed, taus});
}

Values separateQr(const Call& call) {
    const Reflections q = factoriseQr(asMatrices(call.input()));
    const Size inner = call["mode"].toString() == "complete" ? q.vectors.size(1) : q.taus.size(2);
    return asResults(call, {firstColumnsOf(q, inner), upperTriangle(slice(q.vectors, 1, 0, inner))});
}

Reflections givenReflections(const Call& call) {
    const Value taus = call.tensor(1);
    return {asMatrices(call.input()), asMatrices(unsqueeze(taus, taus.rank() - 1))};
}

Values formQ(const Call& call) {
    return asResults(call, firstColumnsOf(givenReflections(call), call.input().size(-1)));
}

Values multiplyByQ(const Call& call) {
    const Reflections q = givenReflections(call);
    const Value other = asMatrices(call.tensor(2));
    const bool transposes = call["transpose"].toBool();
    return asResults(call, call["left"].toBool() ? multiply(q, other, transposes)
                                                 : transposed(multiply(q, transposed(other), !transposes)));
}

} // namespace

std::vector<Decomposition> householderDecompositions() {
    return {
        {"linalg_householder_product orgqr", formQ},
        {"geqrf", packedQr},
        {"linalg_qr", separateQr},
        {"ormqr", multiplyByQ},
    };
}

} // namespace fxsleuth::builtin
