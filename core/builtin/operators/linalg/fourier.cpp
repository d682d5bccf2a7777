#include "core/builtin/operators/linalg/complex.h"
#include "core/builtin/operators/linalg/tables.h"
#include "core/builtin/operators/tensor/primitives.h"

#include <cmath>
#include <numbers>

namespace fxsleuth::builtin {
namespace {

using namespace aten;

/// A transform is a product with a matrix that the file holds, as LiteRT's only FFT needs powers of two.
constexpr int64_t kLongestTransform = 4096;

/// Numbered as in LibTorch.
enum class Scaling { None, ByRoot, ByLength };

/// Which side holds only the first half of a Hermitian sequence, and so has a real other side.
enum class Half { Neither, Input, Output };

struct Transform {
    bool isForward = true;
    Half half = Half::Neither;
    Scaling scaling = Scaling::None;
};

/// e to the power of 2πi · step / length, which is exact on the axes.
std::complex<double> rootOfUnity(int64_t step, int64_t length) {
    const std::complex<double> root =
        std::polar(1.0, 2 * std::numbers::pi * static_cast<double>(step) / static_cast<double>(length));
    return 4 * step % length == 0 ? std::complex(std::round(root.real()), std::round(root.imag())) : root;
}

/// Has a row for each output, and a column for each input.
Complex transformMatrix(Builder& builder, const Transform& transform, int64_t length, int64_t inputs) {
    const auto count = static_cast<double>(length);
    const double divisor = transform.scaling == Scaling::None     ? 1
                           : transform.scaling == Scaling::ByRoot ? std::sqrt(count)
                                                                  : count;
    std::vector<std::complex<float>> roots;
    for (int64_t step = 0; step < length; ++step)
        roots.emplace_back(rootOfUnity(transform.isForward ? -step : step, length) / divisor);
    const int64_t outputs = transform.half == Half::Output ? length / 2 + 1 : length;
    std::vector<float> real;
    std::vector<float> imaginary;
    for (int64_t output = 0; output < outputs; ++output) {
        for (int64_t input = 0; input < inputs; ++input) {
            const bool hasMirrorImage = transform.half == Half::Input && 2 * input % length != 0;
            const std::complex<float> entry = roots[input * output % length] * (hasMirrorImage ? 2.0F : 1.0F);
            real.push_back(entry.real());
            imaginary.push_back(entry.imag());
        }
    }
    return {builder.constant(Tensor::of({outputs, inputs}, std::move(real))),
            builder.constant(Tensor::of({outputs, inputs}, std::move(imaginary)))};
}

/// The signal is cut, or taken to go on with zeros, to fit the length.
Complex transformAlong(const Complex& z, int64_t axis, int64_t length, const Transform& transform) {
    require(z.real.dtype == DType::Float32, "a Fourier transform needs float32");
    require(length > 0 && length <= kLongestTransform, "a Fourier transform may have at most {} points",
            kLongestTransform);
    const int64_t last = z.real.rank() - 1;
    const int64_t inputs =
        smaller(z.real.size(axis), transform.half == Half::Input ? length / 2 + 1 : length);
    const Complex matrix = transformMatrix(*z.real.builder, transform, length, inputs);
    const Value sines = matrix.imaginaryOrZeros();

    const Value x = transpose(slice(z.real, axis, 0, inputs), axis, last);
    Value real = linear(x, matrix.real, std::nullopt);
    Value imaginary = linear(x, sines, std::nullopt);
    if (z.imaginary) {
        const Value y = transpose(slice(*z.imaginary, axis, 0, inputs), axis, last);
        real = real - linear(y, sines, std::nullopt);
        imaginary = imaginary + linear(y, matrix.real, std::nullopt);
    }
    return {transpose(real, axis, last), transpose(imaginary, axis, last)};
}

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

Values shortTimeFourier(const Call& call) {
    const Value x = call.input();
    require(!isComplex(x.dtype), "its signal is complex");
    require(!call.has("align_to_window") || !call["align_to_window"].toBool(),
            "it aligns frames to the window");
    const int64_t length = call.integer("n_fft");
    const int64_t hop = call.has("hop_length") ? call.integer("hop_length") : length / 4;
    const int64_t width = call.has("win_length") ? call.integer("win_length") : length;
    const Value window = call.has("window") ? call.tensor("window") : full(call.builder, {width}, 1, x.dtype);
    require(!isComplex(window.dtype), "its window is complex");

    const int64_t axis = x.rank() - 1;
    const Value starts = unsqueeze(positions(call.builder, call.shape().at(axis + 1), DType::Int32) * hop, 1);
    const Value frames = take(x, axis, starts + positions(call.builder, length, DType::Int32));
    const int64_t margin = (length - width) / 2;
    const Transform transform{.half = !call.has("onesided") || call["onesided"].toBool() ? Half::Output
                                                                                         : Half::Neither,
                              .scaling = call["normalized"].toBool() ? Scaling::ByRoot : Scaling::None};
    const Complex spectra =
        transformAlong(partsOf(frames * padAlong(window, 0, margin, length - width - margin, 0)), axis + 1,
                       length, transform);
    const Complex result{transpose(spectra.real, -2, -1), transpose(spectra.imaginaryOrZeros(), -2, -1)};
    return isComplex(call.dtype()) ? fromParts(result) : asPairs(result);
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
        {"stft", shortTimeFourier},
        {"fft_fftshift", [](C c) { return shift(c, false); }},
        {"fft_ifftshift", [](C c) { return shift(c, true); }},
    };
}

} // namespace fxsleuth::builtin
