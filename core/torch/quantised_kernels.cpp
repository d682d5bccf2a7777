// The operators of PT2E quantisation. Each rounds in the same order and precision as PyTorch's, since one
// step of difference in a quantised value is far outside any tolerance.
#include "core/support/error.h"
#include "core/torch/kernel.h"

#include <fmt/ranges.h>

#include <limits>

namespace fxsleuth::libtorch {
namespace {

using c10::IValue;
using TorchTensor = at::Tensor;

/// The overloads take a parameter either as a number or as a tensor of one element.
c10::Scalar numberOf(const IValue& value) {
    return value.isTensor() ? value.toTensor().item() : value.toScalar();
}

TorchTensor widened(const IValue& value) {
    const TorchTensor& input = value.toTensor();
    const auto dtype = input.scalar_type();
    if (dtype != at::kFloat && dtype != at::kHalf && dtype != at::kBFloat16)
        throw Error("it cannot quantise a tensor of {}", nameOf(fromTorch(dtype)));
    return input.to(at::kFloat);
}

at::ScalarType typeOrFloat(const IValue& value) {
    return value.isNone() ? at::kFloat : value.toScalarType();
}

/// One parameter for each channel, shaped to broadcast over `input`.
TorchTensor alongAxis(const IValue& parameters, const TorchTensor& input, const IValue& axis) {
    Shape shape(input.dim(), 1);
    shape.at(c10::maybe_wrap_dim(axis.toInt(), input.dim())) = -1;
    return parameters.toTensor().reshape(shape);
}

Values quantisePerTensor(const Values& x) {
    const double scale = numberOf(x[1]).toDouble();
    if (scale == 0)
        throw Error("its scale is zero");
    const TorchTensor steps = widened(x[0]).mul(1 / scale).round().add(numberOf(x[2]));
    return {steps.clamp(numberOf(x[3]), numberOf(x[4])).to(x[5].toScalarType())};
}

Values dequantisePerTensor(const Values& x) {
    return {x[0].toTensor().to(typeOrFloat(x[6])).sub(numberOf(x[2])).mul(numberOf(x[1]))};
}

TorchTensor stepsPerChannel(const Values& x) {
    const TorchTensor input = widened(x[0]);
    const TorchTensor steps = input.mul(alongAxis(x[1], input, x[3]).reciprocal()).round();
    return steps.add(alongAxis(x[2], input, x[3])).clamp(x[4].toInt(), x[5].toInt());
}

Values quantisePerChannel(const Values& x) {
    return {stepsPerChannel(x).to(x[6].toScalarType())};
}

Values dequantisePerChannel(const Values& x) {
    const TorchTensor& input = x[0].toTensor();
    const TorchTensor centred = x[2].isNone() ? input : input.sub(alongAxis(x[2], input, x[3]));
    return {centred.mul(alongAxis(x[1], input, x[3])).to(typeOrFloat(x[7]))};
}

Values fakeQuantisePerChannel(Values x) {
    x[1] = x[1].toTensor().to(at::kFloat);
    x[2] = x[2].toTensor().to(at::kInt);
    const TorchTensor steps = stepsPerChannel(x);
    return {steps.sub(alongAxis(x[2], steps, x[3])).mul(alongAxis(x[1], steps, x[3]))};
}

/// Unlike the operators above, this adds the zero point before it rounds.
Values quantisePerToken(const Values& x) {
    const TorchTensor steps = x[0].toTensor().mul(x[1].toTensor().reciprocal()).add(x[2].toTensor());
    return {steps.round().clamp(x[3].toInt(), x[4].toInt()).to(x[5].toScalarType())};
}

Values dequantisePerToken(const Values& x) {
    const TorchTensor& input = x[0].toTensor();
    const TorchTensor centred = x[2].isNone() ? input : input.sub(x[2].toTensor());
    return {centred.mul(x[1].toTensor()).to(x.back().toScalarType())};
}

/// Runs a per-token operator with each group as a token.
template <Values (*PerToken)(const Values&)>
Values perGroup(Values x) {
    const TorchTensor input = x[0].toTensor();
    const int64_t groupSize = std::min(x[6].toInt(), input.size(-1));
    if (groupSize < 1 || input.size(-1) % groupSize != 0)
        throw Error("its rows of {} do not divide into groups of {}", input.size(-1), x[6].toInt());
    x[0] = input.reshape({-1, groupSize});
    x[1] = x[1].toTensor().reshape({-1, 1});
    x[2] = x[2].isNone() ? input.new_zeros({}, at::kInt) : x[2].toTensor().reshape({-1, 1});
    return {PerToken(x)[0].toTensor().reshape_as(input)};
}

/// The smallest range that holds the values and zero.
struct Range {
    TorchTensor low;
    TorchTensor high;

    Range(const TorchTensor& input, at::IntArrayRef axes, bool keepsAxes)
        : low(input.amin(axes, keepsAxes).clamp_max(0)), high(input.amax(axes, keepsAxes).clamp_min(0)) {}
};

TorchTensor atLeast(const TorchTensor& scale, const IValue& epsilon) {
    return scale.maximum(scale.new_full({1}, epsilon.toDouble(), at::kFloat));
}

double stepCount(const Values& x) {
    return static_cast<double>(x[2].toInt()) - static_cast<double>(x[1].toInt());
}

Values chooseAffine(const Values& x) {
    const Range range(x[0].toTensor(), {}, false);
    const TorchTensor scale = atLeast(range.high.sub(range.low).div(stepCount(x)), x[3]);
    const TorchTensor zeroPoint = range.low.div(scale).round().to(at::kInt).neg().add(x[1].toInt());
    return {scale.to(at::kDouble), zeroPoint.clamp(x[1].toInt(), x[2].toInt()).to(at::kLong)};
}

Values chooseSymmetric(const Values& x) {
    const Range range(x[0].toTensor(), {}, false);
    const TorchTensor scale = atLeast(range.high.maximum(range.low.neg()).div(stepCount(x) / 2), x[3]);
    return {scale.to(at::kDouble),
            scale.new_full({1}, x[4].toScalarType() == at::kByte ? 128 : 0, at::kLong)};
}

Values chooseSymmetricPerToken(const Values& x) {
    if (x[1].toScalarType() != at::kChar)
        throw Error("it supports only int8");
    const TorchTensor peaks = x[0].toTensor().abs().amax(-1, true);
    const TorchTensor scales =
        (peaks.scalar_type() == at::kHalf ? peaks.to(at::kFloat) : peaks).clamp_min(1e-5).div(INT8_MAX);
    return {scales, scales.new_zeros(scales.sizes())};
}

Values chooseAffinePerToken(const Values& x) {
    const Range range(x[0].toTensor(), -1, true);
    const TorchTensor scales =
        range.high.sub(range.low).div(255.0).clamp_min(std::numeric_limits<float>::epsilon());
    const TorchTensor low = range.low.div(scales);
    const TorchTensor high = range.high.div(scales);
    const TorchTensor anchorsLow = low.add(INT8_MIN).add(high.add(INT8_MAX)).gt(0);
    const TorchTensor zeroPoints = low.neg().add(INT8_MIN).where(anchorsLow, high.neg().add(INT8_MAX));
    return {scales.to(at::kDouble), zeroPoints.clamp(INT8_MIN, INT8_MAX).round().to(at::kLong)};
}

} // namespace

void addQuantisedKernels(Kernels& kernels) {
    const auto add = [&](std::string_view name, std::initializer_list<std::string_view> parameters,
                         std::function<Values(Values)> run, std::string_view returns = "Tensor") {
        addKernel(kernels,
                  fmt::format("quantized_decomposed::{}(Tensor input, {}) -> {}", name,
                              fmt::join(parameters, ", "), returns),
                  std::move(run));
    };
    constexpr std::string_view kBounds = "int quant_min, int quant_max";
    constexpr std::string_view kType = "ScalarType dtype";
    constexpr std::string_view kOutType = "*, ScalarType? out_dtype=None";
    constexpr std::string_view kScales = "Tensor scales, Tensor zero_points";
    constexpr std::string_view kOptionalZeros = "Tensor scales, Tensor? zero_points";
    constexpr std::string_view kPair = "(Tensor, Tensor)";

    const auto addPerTensor = [&](const std::string& overload, std::string_view scale,
                                  std::string_view bounds) {
        add("quantize_per_tensor" + overload, {scale, bounds, kType}, quantisePerTensor);
        add("dequantize_per_tensor" + overload, {scale, bounds, kType, kOutType}, dequantisePerTensor);
    };
    addPerTensor("", "float scale, int zero_point", kBounds);
    addPerTensor(".tensor", "Tensor scale, Tensor zero_point", kBounds);
    addPerTensor(".tensor2", "Tensor scale, Tensor zero_point", "Tensor quant_min, Tensor quant_max");

    add("quantize_per_channel", {kScales, "int axis", kBounds, kType}, quantisePerChannel);
    add("dequantize_per_channel", {kOptionalZeros, "int axis", kBounds, kType, kOutType},
        dequantisePerChannel);
    add("fake_quant_per_channel", {kScales, "int axis", kBounds}, fakeQuantisePerChannel);
    add("quantize_per_token", {kScales, kBounds, kType}, quantisePerToken);
    add("dequantize_per_token", {kScales, kBounds, kType, "ScalarType output_dtype"}, dequantisePerToken);
    add("quantize_per_channel_group", {kScales, kBounds, kType, "int group_size"},
        perGroup<quantisePerToken>);
    add("dequantize_per_channel_group",
        {kOptionalZeros, kBounds, kType, "int group_size", "ScalarType output_dtype"},
        perGroup<dequantisePerToken>);

    add("choose_qparams.tensor", {kBounds, "float eps", kType}, chooseAffine, kPair);
    add("choose_qparams_symmetric.tensor", {kBounds, "float eps", kType}, chooseSymmetric, kPair);
    add("choose_qparams_per_token", {kType}, chooseSymmetricPerToken, kPair);
    add("choose_qparams_per_token_asymmetric", {kType}, chooseAffinePerToken, kPair);
    add("_choose_qparams_per_token_asymmetric_impl", {kType}, chooseAffinePerToken, kPair);
    add("convert_element_type.no_fuse", {kType},
        [](const Values& x) -> Values { return {x[0].toTensor().to(x[1].toScalarType(), false, true)}; });
}

} // namespace fxsleuth::libtorch
