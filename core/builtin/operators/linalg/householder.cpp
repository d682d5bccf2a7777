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
        {"ormqr", multiplyByQ},
    };
}

} // namespace fxsleuth::builtin
