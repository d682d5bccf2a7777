#include "core/builtin/operators/math/primitives.h"
#include "core/builtin/operators/network/tables.h"

namespace fxsleuth::builtin {
namespace {

using namespace aten;

Values linearLayer(const Call& call) {
    const Value weight = call.tensor("weight");
    return reshape(
        linear(call.input(), reshape(weight, padToRank(weight.shape, 2)), call.optionalTensor("bias")),
        call.shape());
}

/// A vector on the right is a column.
Value asRightMatrix(const Value& y) {
    return y.rank() == 1 ? reshape(y, {y.size(0), 1}) : y;
}

Values multiply(const Call& call) {
    const Value x = cast(call.input(), call.dtype());
    return reshape(
        matmul(reshape(x, padToRank(x.shape, 2)), asRightMatrix(cast(call.tensor(1), call.dtype()))),
        call.shape());
}

/// With a beta of 0, torch does not look at the first argument, even if it holds NaN.
Value scaleAndAdd(const Call& call, const Value& products) {
    const Value result = scaled(reshape(products, call.shape()), call["alpha"]);
    return call["beta"].toDouble() == 0 ? result : result + scaled(call.input(), call["beta"]);
}

Values addProduct(const Call& call) {
    const Value y = call.tensor(2);
    if (call["alpha"].toDouble() == 1 && call["beta"].toDouble() == 1 && y.rank() == 2)
        return linear(call.tensor(1), transpose(y, 0, 1), call.input());
    return scaleAndAdd(call, matmul(call.tensor(1), asRightMatrix(y)));
}

Values addSumOfProducts(const Call& call) {
    return scaleAndAdd(call, sum(matmul(call.tensor(1), call.tensor(2)), {0}, false));
}

/// The weight has the axes [outputs, elements of x, elements of y].
Value bilinearForm(const Value& x, const Value& weight, const Value& y) {
    const Size rows = product(subShape(x.shape, 0, x.rank() - 1));
    const Value halves =
        linear(reshape(y, {rows, y.size(-1)}),
               reshape(weight, {weight.size(0) * weight.size(1), weight.size(2)}), std::nullopt);
    const Value sums =
        matmul(reshape(halves, {rows, weight.size(0), weight.size(1)}), reshape(x, {rows, x.size(-1), 1}));
    return reshape(sums, withSize(x.shape, x.rank() - 1, weight.size(0)));
}

Values bilinear(const Call& call) {
    const Value result = bilinearForm(call.input(), call.tensor("weight"), call.tensor("input2"));
    return call.has("bias") ? result + call["bias"] : result;
}

/// What torch decomposes `bilinear` into.
Values trilinear(const Call& call) {
    require(call["expand1"].toInts() == Shape{1, 3} && call["expand2"].toInts() == Shape{0} &&
                call["expand3"].toInts() == Shape{1, 2} && call["sumdim"].toInts() == Shape{2, 3},
            "only the form that bilinear uses is supported");
    return bilinearForm(call.input(), call.tensor(1), call.tensor(2));
}

} // namespace

std::vector<Decomposition> matrixDecompositions() {
    return {
        {"linear", linearLayer},
        {"matmul linalg_matmul mm bmm mv dot vdot _int_mm", multiply},
        {"addmm addmv baddbmm", addProduct},
        {"addbmm", addSumOfProducts},
        {"bilinear", bilinear},
        {"_trilinear", trilinear},
    };
}

} // namespace fxsleuth::builtin
