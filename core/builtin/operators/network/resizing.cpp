#include "core/builtin/operators/math/primitives.h"
#include "core/builtin/operators/network/filters.h"
#include "core/builtin/operators/network/tables.h"
#include "core/builtin/operators/network/windows.h"
#include "core/builtin/operators/tensor/primitives.h"

#include <algorithm>
#include <cmath>

// The primitives resize NCHW images by the ratio of their sizes. Anything else gathers along one axis at a
// time, with positions and weights that are worked out in float32, as torch does, and fold unless a size is
// dynamic.
namespace fxsleuth::builtin {
namespace {

using namespace aten;

/// One axis of a resizing.
struct Stretch {
    Builder& builder;
    int64_t axis;
    Size from;
    Size to;
    bool alignsCorners;
    /// Torch samples by the scale factor that it was given. Empty where the ratio of the sizes does as well.
    std::optional<double> factor;

    Value real(const Size& size) const { return builder.scalar(builder.number(size), DType::Float32); }
    Value targets() const { return positions(builder, to, DType::Float32); }
    Value keepsSize() const { return compare("eq", real(from), real(to)); }

    /// The distance in the input between two elements of the result.
    Value step() const {
        if (alignsCorners)
            return real((from - 1) * smaller(to - 1, 1)) / real(larger(to - 1, 1));
        return factor ? builder.scalar(1 / *factor, DType::Float32) : real(from) / real(to);
    }

    Value sources(const Value& step) const {
        return alignsCorners ? targets() * step : (targets() + 0.5) * step - 0.5;
    }
};

bool isRatio(double factor, const Size& from, const Size& to) {
    if (from.isFixed() && to.isFixed())
        return static_cast<float>(1 / factor) ==
               static_cast<float>(from.fixed()) / static_cast<float>(to.fixed());
    return factor == std::floor(factor);
}

std::vector<Stretch> stretchesOf(const Call& call) {
    const Value x = call.input();
    const bool alignsCorners = call.has("align_corners") && call["align_corners"].toBool();
    std::vector<Stretch> stretches;
    for (int64_t axis = firstSpatialAxis(call, spatialAxesOf(call)); axis < x.rank(); ++axis) {
        Stretch stretch{call.builder, axis, x.size(axis), call.shape()[axis], alignsCorners, std::nullopt};
        // The overloads that take a size end with one optional factor for each axis.
        const Argument& given = call.has("scale_factors") ? call["scale_factors"].toList().at(axis - 2)
                                : call.node.op.ends_with(".vec")
                                    ? call["scale_factors"]
                                    : call.argument(call.node.arguments.size() - (x.rank() - axis));
        if (!alignsCorners && !given.isNone() && given.toDouble() > 0) {
            const bool givesSize =
                call.has("scale_factors") || (stretch.from.isFixed() && stretch.to.isFixed());
            if (!givesSize || !isRatio(given.toDouble(), stretch.from, stretch.to))
                stretch.factor = given.toDouble();
        }
        stretches.push_back(stretch);
    }
    return stretches;
}

/// Empty unless LiteRT's kernel can do it. `op` takes the size and then `more`.
std::optional<Value> resizeImages(const Call& call, const std::string& op, const ArgumentList& more = {}) {
    const std::vector<Stretch> stretches = stretchesOf(call);
    if (call.dtype() != DType::Float32 || stretches.size() > 2 ||
        std::ranges::any_of(stretches, [](const Stretch& stretch) { return stretch.factor.has_value(); }))
        return std::nullopt;
    const Sizes shape = imageShape(call.shape(), std::ssize(stretches));
    ArgumentList arguments{reshape(call.input(), imageShape(call.input().shape, std::ssize(stretches))),
                           call.builder.numbers(subShape(shape, 2, 4))};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return reshape(call.builder.call(op, arguments, call.dtype(), shape), call.shape());
}

/// Torch's kernel for small images overrules the scale factor where the size stays or doubles.
Value nearestStep(const Call& call, const Stretch& stretch) {
    constexpr int64_t kLargestSmallImage = 128; // Its height plus its width.
    const Sizes shape = call.shape();
    if (!stretch.factor || shape.size() != 4)
        return stretch.step();
    const Value ratio = stretch.real(stretch.from) / stretch.real(stretch.to);
    const Value isPlain = either(compare("eq", ratio, 1), compare("eq", ratio, 0.5));
    const Value isSmall = compare("le", stretch.real(shape[2] + shape[3]), kLargestSmallImage);
    return where(both(isPlain, isSmall), ratio, stretch.step());
}

Values resizeNearest(const Call& call, bool isCentred) {
    if (std::optional<Value> resized = resizeImages(call, isCentred ? "aten._upsample_nearest_exact2d.default"
                                                                    : "aten.upsample_nearest2d.default"))
        return *resized;
    Value x = call.input();
    for (const Stretch& stretch : stretchesOf(call)) {
        if (stretch.from == stretch.to && !stretch.factor)
            continue;
        const Value sources = isCentred ? (stretch.targets() + 0.5) * stretch.step()
                                        : stretch.targets() * nearestStep(call, stretch);
        x = take(x, stretch.axis, cast(clampToAxis(sources, stretch.from), DType::Int64));
    }
    return x;
}

Value weighTaps(const Value& x, const Stretch& stretch, const Taps& taps, const Value& weights) {
    require(isFloating(x.dtype), "torch interpolates {} in fixed point", nameOf(x.dtype));
    const Value terms = taps.read(x, stretch.axis, 0) * unsqueeze(weights, 2);
    return reshape(sum(terms, {2}, false), withSize(x.shape, stretch.axis, stretch.to));
}

Value interpolate(const Value& x, const Stretch& stretch, const Value& sources, const Filter& filter) {
    const auto [positions, weights] = neighboursOf(sources, filter);
    return weighTaps(x, stretch, {cast(clampToAxis(positions, stretch.from), DType::Int64), std::nullopt},
                     weights);
}

Values resizeLinear(const Call& call) {
    if (std::optional<Value> resized =
            resizeImages(call, "aten.upsample_bilinear2d.default", {call["align_corners"]}))
        return *resized;
    Value x = call.input();
    for (const Stretch& stretch : stretchesOf(call)) {
        if (stretch.from == stretch.to)
            continue;
        // An axis that keeps its size is copied, whatever the scale factor.
        const Value step = where(stretch.keepsSize(), stretch.real(1), stretch.step());
        x = interpolate(x, stretch, clampToAxis(stretch.sources(step), stretch.from), kLinearFilter);
    }
    return x;
}

Values resizeCubic(const Call& call) {
    Value x = call.input();
    for (const Stretch& stretch : stretchesOf(call))
        x = interpolate(x, stretch, stretch.sources(stretch.step()), kCubicFilter);
    return x;
}

/// At least the step, rounded up.
Size stepLimit(const Stretch& stretch) {
    if (stretch.factor)
        return static_cast<int64_t>(std::ceil(std::min(1 / *stretch.factor, 1e9)));
    return stretch.from / larger(stretch.to - 1, 1) + 1;
}

/// When it shrinks, the filter widens to cover every element, and its weights are scaled to add up to 1.
Values resizeAntialiased(const Call& call, const Filter& filter) {
    Value x = call.input();
    for (const Stretch& stretch : stretchesOf(call)) {
        if (stretch.from == stretch.to)
            continue;
        const Value step = where(stretch.keepsSize(), stretch.real(1), stretch.step());
        const Value widening = binary("maximum.default", step, 1);
        const Value reach = widening * (filter.width / 2);
        const Value centres = reshape((stretch.targets() + 0.5) * step, {stretch.to, 1});
        const Value starts = binary("maximum.default", unary("floor", centres - reach + 0.5), 0);
        const Value ends =
            binary("minimum.default", unary("floor", centres + reach + 0.5), stretch.real(stretch.from));
        const Value positions =
            starts + range(call.builder, smaller(filter.width * stepLimit(stretch) + 1, stretch.from));
        const Value weights = where(compare("lt", positions, ends),
                                    filter.weigh(unary("abs", (positions - centres + 0.5) / widening)), 0);
        const Value total = sum(weights, {1}, true);
        x = weighTaps(x, stretch, Taps::before(cast(positions, DType::Int64), ends),
                      weights / where(compare("ne", total, 0), total, 1));
    }
    return x;
}

} // namespace

std::vector<Decomposition> resizingDecompositions() {
    using C = const Call&;
    return {
        {"upsample_nearest1d upsample_nearest1d.vec upsample_nearest2d upsample_nearest2d.vec "
         "upsample_nearest3d upsample_nearest3d.vec",
         [](C c) { return resizeNearest(c, false); }},
        {"_upsample_nearest_exact1d _upsample_nearest_exact1d.vec _upsample_nearest_exact2d "
         "_upsample_nearest_exact2d.vec _upsample_nearest_exact3d _upsample_nearest_exact3d.vec",
         [](C c) { return resizeNearest(c, true); }},
        {"upsample_linear1d upsample_linear1d.vec upsample_bilinear2d upsample_bilinear2d.vec "
         "upsample_trilinear3d upsample_trilinear3d.vec",
         resizeLinear},
        {"upsample_bicubic2d upsample_bicubic2d.vec", resizeCubic},
        {"_upsample_bilinear2d_aa _upsample_bilinear2d_aa.vec",
         [](C c) { return resizeAntialiased(c, kLinearFilter); }},
        {"_upsample_bicubic2d_aa _upsample_bicubic2d_aa.vec",
         [](C c) { return resizeAntialiased(c, kPillowCubicFilter); }},
        {"_upsample_lanczos2d_aa _upsample_lanczos2d_aa.vec",
         [](C c) { return resizeAntialiased(c, kLanczosFilter); }},
    };
}

} // namespace fxsleuth::builtin
