#pragma once

#include "core/builtin/rewrite.h"

/// What convolution, pooling and resizing share: windows that slide along the spatial axes.
namespace fxsleuth::builtin {

/// A sliding window along one axis. The default one leaves the axis as it is.
struct Window {
    int64_t kernel = 1;
    int64_t stride = 1;
    int64_t padding = 0;
    int64_t dilation = 1;
    /// Torch's ceil mode.
    bool roundsUp = false;

    int64_t extent() const { return (kernel - 1) * dilation + 1; }
    /// The padding at the end with which exactly `count` whole windows fit. It is the same at every size.
    int64_t paddingAfter(const Size& size, const Size& count) const;
    /// Whether LiteRT's SAME padding gives these `count` windows, at every size.
    bool padsLikeSame(const Size& size, const Size& count) const;
    /// Where each window reads, as int64 [count, kernel]. Padding lies outside the axis.
    Value positions(Builder& builder, const Size& count) const;
};

using Windows = std::vector<Window>;

/// From a call's stride, padding, dilation and ceil mode, as far as it has them. Padding by name counts as
/// none.
Windows windowsOf(const Call& call, const Shape& kernel);
/// From a name such as "max_pool2d".
int64_t spatialAxesOf(const Call& call);
/// Declines unless the first argument and the result both have channels, maybe a batch, and so many more
/// axes.
int64_t firstSpatialAxis(const Call& call, int64_t spatialAxes);
/// Adds the batch axis if it is missing, and an axis of height 1 if there is only one spatial axis.
Sizes imageShape(const Sizes& shape, int64_t spatialAxes);

/// Three axes: all that come before `axis`, itself, and all that come after.
Sizes aroundAxis(const Sizes& shape, int64_t axis);

/// The elements of an axis that each of several windows reads.
struct Taps {
    /// Int64 [windows, taps], all within the axis.
    Value positions;
    /// False for a tap that stands for no element. Empty if there is none.
    std::optional<Value> isInside;

    /// Of `positions`, those count that are not negative and lie before `end`.
    static Taps before(const Value& positions, const Argument& end);
    /// Gives [all earlier axes, windows, taps, all later axes], with `filler` for the taps that are outside.
    Value read(const Value& x, int64_t axis, const Argument& filler) const;
    /// x has an element for each window along the axis, and adds it to every tap in an axis of that size.
    Value distribute(const Value& x, int64_t axis, const Size& size) const;
};

/// Whether it is a constant that holds only this number.
bool isAll(const Value& x, double number);

} // namespace fxsleuth::builtin
