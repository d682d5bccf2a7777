#include "core/builtin/operators/linalg/tables.h"
#include "core/builtin/operators/math/primitives.h"
#include "core/builtin/operators/tensor/primitives.h"

#include <cmath>

namespace fxsleuth::builtin {
namespace {

using namespace aten;

/// The file lists every pair of them.
constexpr int64_t kMostPairedRows = 1024;
/// Beyond so many points, PyTorch takes Euclidean distances from a matrix product.
constexpr int64_t kMostSubtractedPoints = 25;

/// None for a scalar.
Shape axesOf(const Value& x, Shape dims) {
    for (int64_t& dim : dims)
        dim = x.axis(dim);
    return x.rank() == 0 ? Shape() : dims;
}

Value lengthsOfRows(const Value& x, const Call& call, bool keepsAxis = false) {
    return vectorNorm(x, call["p"].toDouble(), axesOf(x, {-1}), keepsAxis);
}

Values cosineSimilarity(const Call& call) {
    const Sizes shape = broadcastShapes(call.input().shape, call.tensor(1).shape);
    Shape axes;
    Values directions;
    for (const size_t position : {0, 1}) {
        Value x = cast(call.tensor(position), call.dtype());
        x = reshape(x, padToRank(x.shape, shape.size()));
        axes = axesOf(x, {call.integer("dim")});
        for (const int64_t axis : axes)
            x = expand(x, withSize(x.shape, axis, shape[axis]));
        directions.push_back(x / maximum(vectorNorm(x, 2, axes, true), call["eps"]));
    }
    return sum(directions[0] * directions[1], axes, false);
}

Values pairwiseDistance(const Call& call) {
    const Value differences = cast(call.input(), call.dtype()) - call.tensor(1) + call["eps"];
    return lengthsOfRows(differences, call, call["keepdim"].toBool());
}

Values distancesWithin(const Call& call) {
    const Value x = call.input();
    const int64_t rows = x.size(0);
    require(rows <= kMostPairedRows, "only up to {} rows are paired; use cdist", kMostPairedRows);
    Shape first;
    Shape second;
    for (int64_t row = 0; row < rows; ++row) {
        for (int64_t other = row + 1; other < rows; ++other) {
            first.push_back(row);
            second.push_back(other);
        }
    }
    const Value starts = take(x, 0, call.builder.integers(first));
    return lengthsOfRows(starts - take(x, 0, call.builder.integers(second)), call);
}

Values euclideanDistances(const Call& call) {
    const auto squaredLengths = [](const Value& x) { return sum(x * x, {x.rank() - 1}, true); };
    const Value x = call.input();
    const Value y = call.tensor(1);
    const Value across = transpose(y, -2, -1);
    const Value partial = matmul(x * -2, across) + squaredLengths(x);
    const Value squares = partial + transpose(squaredLengths(y), -2, -1);
    return unary("sqrt", maximum(squares, 0));
}

Values distancesBetween(const Call& call) {
    const Value x = call.input();
    const Value y = call.tensor(1);
    if (x.size(-1) == 0)
        return full(call.builder, call.shape(), 0, call.dtype());
    // Either formula is right for any size, so the example may choose.
    const bool hasMany = larger(x.size(-2), y.size(-2)).example().value_or(0) > kMostSubtractedPoints;
    const int64_t mode = call.has("compute_mode") ? call.integer("compute_mode") : 0;
    if (call["p"].toDouble() == 2 && (mode == 1 || (mode == 0 && hasMany)))
        return euclideanDistances(call);
    const Value starts = unsqueeze(x, x.rank() - 1);
    return lengthsOfRows(starts - unsqueeze(y, y.rank() - 2), call);
}

Value matrixNorm(const Value& x, const Argument& order, const Shape& axes) {
    const auto* name = order.as<std::string>();
    if (name != nullptr && *name == "fro")
        return vectorNorm(x, 2, axes, true);
    require(name == nullptr && std::abs(order.toDouble()) != 2,
            "this norm needs singular values, for which LiteRT has no kernel");
    require(axes.size() == 2, "a matrix norm needs two dimensions");
    const bool sumsRows = std::isinf(order.toDouble());
    return (order.toDouble() > 0 ? greatest : least)(vectorNorm(x, 1, {axes[sumsRows ? 1 : 0]}, true),
                                                     {axes[sumsRows ? 0 : 1]}, true);
}

/// Of matrices if it has an order and two axes, and otherwise of vectors.
Values generalNorm(const Call& call) {
    const Value x = cast(call.input(), call.dtype());
    Shape axes = call.has("dim") ? axesOf(x, call["dim"].toInts()) : Shape();
    if (axes.empty())
        axes = firstIntegers(x.rank());
    if (call.has("ord") && axes.size() == 2)
        return reshape(matrixNorm(x, call["ord"], axes), call.shape());
    return vectorNorm(x, call.has("ord") ? call["ord"].toDouble() : 2, axes, call["keepdim"].toBool());
}

} // namespace

std::vector<Decomposition> distanceDecompositions() {
    return {
        {"cosine_similarity", cosineSimilarity},
        {"pairwise_distance", pairwiseDistance},
        {"pdist _pdist_forward", distancesWithin},
        {"cdist _cdist_forward", distancesBetween},
        {"_euclidean_dist", euclideanDistances},
        {"linalg_norm linalg_norm.ord_str linalg_matrix_norm linalg_matrix_norm.str_ord frobenius_norm.dim",
         generalNorm},
    };
}

} // namespace fxsleuth::builtin
