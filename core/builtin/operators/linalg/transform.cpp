#include "core/builtin/operators/linalg/transform.h"

#include "core/builtin/aten.h"

#include <cmath>
#include <numbers>

namespace fxsleuth::builtin::aten {
namespace {

/// A transform is a product with a matrix that the file holds, as LiteRT's only FFT needs powers of two.
constexpr int64_t kLongestTransform = 4096;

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
    roots.reserve(length);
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

} // namespace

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

} // namespace fxsleuth::builtin::aten
