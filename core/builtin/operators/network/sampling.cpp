#include "core/builtin/operators/math/primitives.h"
#include "core/builtin/operators/network/filters.h"
#include "core/builtin/operators/network/tables.h"
#include "core/builtin/operators/tensor/primitives.h"

namespace fxsleuth::builtin {
namespace {

using namespace aten;

// Both are numbered as in torch.
enum class Interpolation { Linear, Nearest, Cubic };
enum class Border { Zeros, Repeat, Reflect };

/// One spatial axis of the image that is sampled.
struct SampledAxis {
    Builder& builder;
    Size size;
    bool alignsCorners;
    Border border;

    Value span() const {
        return builder.scalar(builder.number(alignsCorners ? size - 1 : size), DType::Float32);
    }

    /// From coordinates, in which the image reaches from -1 to 1.
    Value toPoints(const Value& coordinates) const {
        const Value scaled = (coordinates + 1) * (span() / 2);
        return alignsCorners ? scaled : scaled - 0.5;
    }

    Value bringInside(const Value& points) const {
        if (border != Border::Reflect)
            return border == Border::Zeros ? points : clampToAxis(points, size);
        const double edge = alignsCorners ? 0 : -0.5;
        const Value period = binary("maximum.default", span(), 1) * 2;
        const Value distance = unary("abs", points - edge);
        const Value phase = distance - unary("floor", distance / period) * period;
        return clampToAxis(binary("minimum.default", phase, period - phase) + edge, size);
    }

    Neighbours neighbours(const Value& coordinates, Interpolation interpolation) const {
        const Value points = toPoints(coordinates);
        if (interpolation == Interpolation::Linear)
            return neighboursOf(bringInside(points), kLinearFilter);
        if (interpolation == Interpolation::Nearest) {
            return {unsqueeze(unary("round", bringInside(points)), 2), builder.scalar(1, points.dtype)};
        }
        const auto [positions, weights] = neighboursOf(points, kCubicFilter);
        return {bringInside(positions), weights};
    }
};

/// Combines each tap so far with each of one more axis. The taps lie along the last of three axes.
Value combineTaps(std::string_view op, const Value& taps, const Value& more) {
    const Value pairs = binary(op, unsqueeze(taps, 3), unsqueeze(more, 2));
    return reshape(pairs, withSize(more.shape, 2, taps.size(2) * more.size(2)));
}

/// Gathers the neighbours of every point from one table that has a row of channels for each pixel.
Values sampleGrid(const Call& call) {
    Builder& builder = call.builder;
    const Value x = call.input();
    const int64_t axes = x.rank() - 2;
    const auto interpolation = static_cast<Interpolation>(call.integer("interpolation_mode"));
    const Size batch = x.size(0);
    const Size points = product(subShape(call.shape(), 2, x.rank()));
    const Value grid = reshape(call.tensor("grid"), {batch, points, axes});

    Value rows = reshape(range(builder, batch), {batch, 1, 1});
    Value isInside = full(builder, {1, 1, 1}, true, DType::Bool);
    Value weights = full(builder, {1, 1, 1}, 1, x.dtype);
    for (int64_t i = 0; i < axes; ++i) {
        const SampledAxis axis{builder, x.size(i + 2), call["align_corners"].toBool(),
                               static_cast<Border>(call.integer("padding_mode"))};
        const Neighbours near = axis.neighbours(selectAt(grid, 2, axes - 1 - i), interpolation);
        const Argument size = builder.number(axis.size);
        // False for NaN too, which must not become an index.
        const Value isOnAxis = both(compare("ge", near.positions, 0), compare("lt", near.positions, size));
        rows = combineTaps("add.Tensor", rows * size, cast(where(isOnAxis, near.positions, 0), DType::Int64));
        isInside = combineTaps("logical_and.default", isInside, isOnAxis);
        if (interpolation != Interpolation::Nearest)
            weights = combineTaps("mul.Tensor", weights, near.weights);
    }

    const Size pixels = product(subShape(x.shape, 2, x.rank()));
    const Value table =
        reshape(transpose(reshape(x, {batch, x.size(1), pixels}), 1, 2), {batch * pixels, x.size(1)});
    Value samples = where(unsqueeze(isInside, 3), take(table, 0, rows), 0);
    if (interpolation != Interpolation::Nearest)
        samples = samples * unsqueeze(weights, 3);
    return reshape(transpose(sum(samples, {2}, false), 1, 2), call.shape());
}

/// Adds up each column of theta times the coordinates along its axis.
Values affineGrid(const Call& call) {
    Builder& builder = call.builder;
    const Value theta = call.input();
    const Sizes shape = call.shape();
    const int64_t axes = std::ssize(shape) - 2;
    const Shape ones(axes + 2, 1);
    const auto column = [&](int64_t index) {
        return reshape(slice(theta, 2, index, 1), withSize(withSize(ones, 0, shape[0]), axes + 1, axes));
    };
    Value grid = column(axes);
    for (int64_t axis = 1; axis <= axes; ++axis) {
        const Size& size = shape[axis];
        const Size span = call["align_corners"].toBool() ? larger(size - 1, 1) : size;
        const Value coordinates =
            (positions(builder, size, theta.dtype) * 2 - builder.number(size - 1)) / builder.number(span);
        grid = grid + column(axes - axis) * reshape(coordinates, withSize(ones, axis, size));
    }
    return grid;
}

} // namespace

std::vector<Decomposition> samplingDecompositions() {
    return {
        {"grid_sampler grid_sampler_2d grid_sampler_3d", sampleGrid},
        {"affine_grid_generator", affineGrid},
    };
}

} // namespace fxsleuth::builtin
