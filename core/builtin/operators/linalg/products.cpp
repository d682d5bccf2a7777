#include "core/builtin/operators/linalg/elimination.h"
#include "core/builtin/operators/linalg/tables.h"
#include "core/builtin/operators/math/operands.h"
#include "core/builtin/operators/math/primitives.h"
#include "core/builtin/operators/tensor/primitives.h"

#include <algorithm>

namespace fxsleuth::builtin {
namespace {

using namespace aten;
using math::promoted;

Values addOuterProduct(const Call& call) {
    const Value outer = unsqueeze(promoted(call, 1), 1) * call["alpha"] * promoted(call, 2);
    // With a beta of 0, not even NaN comes through.
    return call["beta"].toDouble() == 0 ? outer : outer + promoted(call, 0) * call["beta"];
}

Values kroneckerProduct(const Call& call) {
    const size_t rank = call.shape().size();
    const Sizes first = padToRank(call.input().shape, rank);
    const Sizes second = padToRank(call.tensor(1).shape, rank);
    Sizes blocks;
    Sizes withinBlocks;
    for (size_t axis = 0; axis < rank; ++axis) {
        blocks.insert(blocks.end(), {first[axis], Size(1)});
        withinBlocks.insert(withinBlocks.end(), {Size(1), second[axis]});
    }
    const Value x = reshape(promoted(call, 0), blocks);
    return reshape(x * reshape(promoted(call, 1), withinBlocks), call.shape());
}

Values crossProduct(const Call& call) {
    const Value x = call.input();
    const Value y = call.tensor(1);
    const Shape::difference_type firstOfThree =
        call.has("dim") ? 0 : std::ranges::find(x.shape, 3, &Size::fixed) - x.shape.begin();
    const int64_t axis = x.axis(call.has("dim") ? call.integer("dim") : firstOfThree);
    const Value next = call.builder.integers({1, 2, 0});
    const Value forwards = x * take(y, axis, next);
    return take(forwards - take(x, axis, next) * y, axis, next);
}

Values vectorDot(const Call& call) {
    const Value products = call.input() * call.tensor(1);
    return sum(products, {products.axis(call.integer("dim"))}, false);
}

/// Removes the longest inner axis first, which keeps the intermediate products small.
Values chainProduct(const Call& call) {
    Values factors = call.tensors(call.node.arguments.at(0).name);
    require(!factors.empty(), "it has no operands");
    factors.front() = reshape(factors.front(), padToRank(factors.front().shape, 2));
    if (factors.back().rank() == 1)
        factors.back() = unsqueeze(factors.back(), 1);
    while (factors.size() > 1) {
        const auto right = std::ranges::max_element(factors.begin() + 1, factors.end(), {},
                                                    [](const Value& x) { return x.size(0).example(); });
        *(right - 1) = matmul(*(right - 1), *right);
        factors.erase(right);
    }
    return reshape(factors.front(), call.shape());
}

Values matrixPower(const Call& call) {
    const int64_t exponent = call.integer("n");
    const Value x = call.input();
    Value square = exponent < 0 ? reshape(inverseOf(factoriseLu(asMatrices(x))), x.shape) : x;
    std::optional<Value> power;
    for (int64_t rest = exponent; rest != 0; rest /= 2) {
        if (rest != exponent)
            square = matmul(square, square);
        if (rest % 2 != 0)
            power = power ? matmul(*power, square) : square;
    }
    return power ? *power : identityLike(x);
}

Values trace(const Call& call) {
    return sum(cast(diagonalOf(call.input()), call.dtype()), {0}, false);
}

Values vandermonde(const Call& call) {
    const int64_t axis = call.input().rank();
    const int64_t count = call.shape().at(axis);
    Value factor = unsqueeze(promoted(call, 0), axis);
    Value powers = full(call.builder, factor.shape, 1, factor.dtype);
    for (int64_t known = 1; known < count; known *= 2, factor = factor * factor)
        powers = concatenate({powers, slice(powers, axis, 0, std::min(known, count - known)) * factor}, axis);
    return call.has("increasing") && !call["increasing"].toBool() ? flip(powers, axis) : powers;
}

} // namespace

std::vector<Decomposition> productDecompositions() {
    return {
        {"addr", addOuterProduct},
        {"kron", kroneckerProduct},
        {"cross linalg_cross", crossProduct},
        {"linalg_vecdot", vectorDot},
        {"linalg_multi_dot chain_matmul", chainProduct},
        {"linalg_matrix_power matrix_power", matrixPower},
        {"trace", trace},
        {"linalg_vander vander", vandermonde},
    };
}

} // namespace fxsleuth::builtin
