#pragma once

#include "core/builtin/operators/network/windows.h"

/// What max pooling and average pooling share.
namespace fxsleuth::builtin {

using ImagePool = std::function<Value(const Value& image, const Windows& windows, const Sizes& shape)>;

/// Declines a ceil mode whose number of windows the program records only for some sizes.
Windows poolingWindows(const Call& call);
/// Pools the call's input, of any rank, with a function that takes NCHW images.
Value poolAsImages(const Call& call, Windows windows, const ImagePool& pool);
/// The arguments with which both primitives begin.
ArgumentList poolArguments(const Value& image, const Windows& windows);

/// The axes of an adaptive pooling.
struct Adaptive {
    Shape axes;
    /// Only if every axis divides into equal windows.
    std::optional<Windows> windows = Windows();
    bool isGlobal = true;

    explicit Adaptive(const Call& call);
};

/// The taps of `count` adaptive windows over an axis, and a column with their number in each.
std::pair<Taps, Value> adaptiveTaps(Builder& builder, const Size& size, const Size& count);

} // namespace fxsleuth::builtin
