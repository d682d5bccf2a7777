#include "core/builtin/operators/linalg/elimination.h"
#include "core/builtin/operators/linalg/tables.h"
#include "core/builtin/operators/tensor/primitives.h"

#include <algorithm>

namespace fxsleuth::builtin {
namespace {

using namespace aten;

Value transposedIf(bool condition, const Value& matrices) {
    return condition ? transposed(matrices) : matrices;
}

bool isFromTheRight(const Call& call) {
    return call.has("left") && !call["left"].toBool();
}

/// An operand, with a matrix for each of the result's.
Value broadcastOperand(const Call& call, std::string_view name) {
    return asMatrices(call.tensor(name), call.shape());
}

Values triangularSystem(const Call& call) {
    const bool isRight = isFromTheRight(call);
    const Value a = transposedIf(isRight, broadcastOperand(call, "self"));
    const Value b = transposedIf(isRight, broadcastOperand(call, "B"));
    const Triangle triangle{call["upper"].toBool() != isRight, call["unitriangular"].toBool()};
    return asResults(call, transposedIf(isRight, solveTriangular(a, b, triangle)));
}

Values olderTriangularSystem(const Call& call) {
    const bool transposes = call["transpose"].toBool();
    const Value a = broadcastOperand(call, "A");
    const Value b = broadcastOperand(call, "self");
    const Triangle triangle{call["upper"].toBool() != transposes, call["unitriangular"].toBool()};
    return asResults(call, {solveTriangular(transposedIf(transposes, a), b, triangle), a});
}

Values solveWithCholesky(const Call& call, const Value& factor, const Value& b) {
    const Value lower = transposedIf(call["upper"].toBool(), factor);
    const Value half = solveTriangular(lower, b, {});
    return asResults(call, solveTriangular(transposed(lower), half, {.isUpper = true}));
}

Values choleskySystem(const Call& call) {
    const Value factor = broadcastOperand(call, "input2");
    return solveWithCholesky(call, factor, broadcastOperand(call, "self"));
}

Values choleskyInverse(const Call& call) {
    const Value factor = asMatrices(call.input());
    return solveWithCholesky(call, factor, identityLike(factor));
}

Values solveWithLu(const Call& call, std::string_view packed, std::string_view pivots, std::string_view b) {
    const bool isRight = isFromTheRight(call);
    const bool isAdjoint = call.has("adjoint") && call["adjoint"].toBool();
    const LuFactors factors = givenFactors(call.tensor(packed), call.tensor(pivots), call.shape());
    const Value solution =
        solveLu(factors, transposedIf(isRight, broadcastOperand(call, b)), isRight != isAdjoint);
    return asResults(call, transposedIf(isRight, solution));
}

Values inverse(const Call& call) {
    const LuFactors factors = factoriseLu(asMatrices(call.input()));
    return asResults(call, {inverseOf(factors), firstZeroPivot(factors)});
}

Values generalSystem(const Call& call) {
    const Value a = call.tensor("A");
    Value b = call.tensor("B");
    Sizes shape = call.shape();
    if (std::ssize(shape) < a.rank()) { // B holds vectors.
        b = unsqueeze(b, b.rank());
        shape.emplace_back(1);
    }
    const bool isRight = isFromTheRight(call);
    const LuFactors own = factoriseLu(asMatrices(a));
    const Value packed = reshape(own.packed, a.shape);
    const Value pivots = cast(reshape(own.pivots, subShape(a.shape, 0, a.rank() - 1)), DType::Int32) + 1;
    const LuFactors broadcast = givenFactors(packed, pivots, shape);
    const Value solution =
        transposedIf(isRight, solveLu(broadcast, transposedIf(isRight, asMatrices(b, shape)), isRight));
    if (call.node.results.size() == 4)
        return asResults(call, {solution, packed, pivots, firstZeroPivot(own)});
    return asResults(call, {solution, firstZeroPivot(own)});
}

Values tensorInverse(const Call& call) {
    const Value x = call.input();
    const Size side = product(subShape(x.shape, 0, call.integer("ind")));
    return asResults(call, inverseOf(factoriseLu(reshape(x, {1, side, side}))));
}

Values tensorSystem(const Call& call) {
    const Value a = call.input();
    const Value b = call.tensor("other");
    Shape order = firstIntegers(a.rank());
    for (const int64_t dim : call.has("dims") ? call["dims"].toInts() : Shape()) {
        std::erase(order, a.axis(dim));
        order.push_back(a.axis(dim));
    }
    const LuFactors factors = factoriseLu(reshape(permute(a, order), {1, b.count(), b.count()}));
    return asResults(call, solveLu(factors, reshape(b, {1, b.count(), 1})));
}

} // namespace

std::vector<Decomposition> solverDecompositions() {
    using C = const Call&;
    return {
        {"linalg_solve_triangular", triangularSystem},
        {"triangular_solve", olderTriangularSystem},
        {"cholesky_solve", choleskySystem},
        {"cholesky_inverse", choleskyInverse},
        {"linalg_lu_solve", [](C c) { return solveWithLu(c, "LU", "pivots", "B"); }},
        {"lu_solve", [](C c) { return solveWithLu(c, "LU_data", "LU_pivots", "self"); }},
        {"inverse linalg_inv linalg_inv_ex", inverse},
        {"linalg_solve linalg_solve_ex _linalg_solve_ex", generalSystem},
        {"linalg_tensorinv", tensorInverse},
        {"linalg_tensorsolve", tensorSystem},
    };
}

} // namespace fxsleuth::builtin
