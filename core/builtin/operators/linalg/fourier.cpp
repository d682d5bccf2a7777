#include "core/builtin/operators/linalg/tables.h"
#include "core/builtin/operators/linalg/transform.h"
#include "core/builtin/operators/tensor/primitives.h"

namespace fxsleuth::builtin {
namespace {

using namespace aten;

/// What the call says of the lengths; -1 leaves one as it is.
Shape givenLengths(const Call& call) {
    if (call.has("n"))
        return {call.integer("n")};
    return call.has("s") ? call.sizes("s").fixed() : Shape();
}

Shape chosenAxes(const Call& call) {
    const Value x = call.input();
    if (!call.has("dim")) {
        const Shape all = firstIntegers(x.rank());
        return {call.has("s") ? all.end() - std::min(std::ssize(givenLengths(call)), x.rank()) : all.begin(),
                all.end()};
    }
    Shape axes = call["dim"].as<int64_t>() != nullptr ? Shape{call.integer("dim")} : call["dim"].toInts();
    for (int64_t& axis : axes)
        axis = x.axis(axis);
    return axes;
}

Scaling scalingOf(const Call& call, bool isForward) {
    if (call.has("normalization"))
        return static_cast<Scaling>(call.integer("normalization"));
    const std::string norm = call.has("norm") ? call["norm"].toString() : "backward";
    if (norm == "ortho")
        return Scaling::ByRoot;
    return (norm == "forward") == isForward ? Scaling::ByLength : Scaling::None;
}

/// Only the last of the axes is halved.
Values fourier(const Call& call, bool isForward, Half half) {
    const Transform transform{isForward, half, scalingOf(call, isForward)};
    const Value x = call.input();
    Shape axes = chosenAxes(call);
    require(!axes.empty(), "it transforms no dimension");
    const int64_t last = axes.back();
    if (half != Half::Neither)
        axes.pop_back();

    Complex z = partsOf(isDiscrete(x.dtype) ? cast(x, DType::Float32) : x);
    if (half == Half::Output) {
        const Shape lengths = givenLengths(call);
        const bool isGiven = !lengths.empty() && lengths.back() >= 0;
        z = transformAlong(z, last, isGiven ? lengths.back() : x.size(last).fixed(), transform);
    }
    for (const int64_t axis : axes)
        z = transformAlong(z, axis, call.shape().at(axis), {isForward, Half::Neither, transform.scaling});
    return half == Half::Input ? transformAlong(z, last, call.shape().at(last), transform).real
                               : fromParts(z);
}

/// Swaps the halves of each axis. Where its size is odd, the middle starts in the first half, or ends there.
Values shift(const Call& call, bool isInverse) {
    Value x = call.input();
    for (const int64_t axis : chosenAxes(call)) {
        const Size first = (x.size(axis) + (isInverse ? 0 : 1)) / 2;
        if (x.size(axis) != 1)
            x = concatenate({slice(x, axis, first, x.size(axis) - first), slice(x, axis, 0, first)}, axis);
    }
    return x;
}

} // namespace

std::vector<Decomposition> fourierDecompositions() {
    using C = const Call&;
    using enum Half;
    return {
        {"fft_fft fft_fft2 fft_fftn", [](C c) { return fourier(c, true, Neither); }},
        {"fft_ifft fft_ifft2 fft_ifftn", [](C c) { return fourier(c, false, Neither); }},
        {"fft_rfft fft_rfft2 fft_rfftn", [](C c) { return fourier(c, true, Output); }},
        {"fft_ihfft fft_ihfft2 fft_ihfftn", [](C c) { return fourier(c, false, Output); }},
        {"fft_hfft fft_hfft2 fft_hfftn", [](C c) { return fourier(c, true, Input); }},
        {"fft_irfft fft_irfft2 fft_irfftn _fft_c2r", [](C c) { return fourier(c, false, Input); }},
        {"_fft_c2c", [](C c) { return fourier(c, c["forward"].toBool(), Neither); }},
        {"_fft_r2c", [](C c) { return fourier(c, true, c["onesided"].toBool() ? Output : Neither); }},
        {"fft_fftshift", [](C c) { return shift(c, false); }},
        {"fft_ifftshift", [](C c) { return shift(c, true); }},
    };
}

} // namespace fxsleuth::builtin
