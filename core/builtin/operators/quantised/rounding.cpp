// Operators that quantise and dequantise. Those with a grid that LiteRT has stay as primitives, and the
// others become float arithmetic.
#include "core/builtin/aten.h"
#include "core/builtin/operators/quantised/parameters.h"
#include "core/builtin/operators/quantised/tables.h"
#include "core/builtin/origins.h"
#include "core/builtin/tfl/grid.h"
#include "core/torch/operators.h"

#include <algorithm>

namespace fxsleuth::builtin {
namespace {

using namespace aten;

constexpr auto kQuantise = "quantized_decomposed.quantize_per_tensor.default";
constexpr auto kDequantise = "quantized_decomposed.dequantize_per_tensor.default";
constexpr auto kFakeQuantise = "aten.fake_quantize_per_tensor_affine.default";
/// Of the MINIMUM and MAXIMUM that a narrow range needs.
constexpr int64_t kLargestRank = 5;

bool isConstant(const Call& call) {
    return std::ranges::all_of(call.node.operands(), [&](const std::string& name) {
        return call.builder.graph().findWeight(name) != nullptr;
    });
}

/// In one step, where folding the arithmetic would keep a float copy of the weight for each operation.
Tensor evaluate(const Builder& builder, const Node& node) {
    return std::get<Tensor>(libtorch::evaluate(node, [&](const std::string& name) -> Datum {
                                return builder.graph().weights.at(name);
                            }).at(0));
}

Value replaceWeight(const Value& weight, const Tensor& data) {
    return weight.builder->constant(data, weight.builder->weightBehind(weight.name));
}

QuantisationGrid shifted(QuantisationGrid grid, int64_t shift) {
    for (int64_t& zeroPoint : grid.zeroPoints)
        zeroPoint += shift;
    return grid;
}

ArgumentList perChannel(const Value& x, const QuantisationGrid& grid, int64_t lowest, int64_t highest) {
    Builder& builder = *x.builder;
    return {x,
            builder.constant(Tensor::of({std::ssize(grid.scales)}, grid.scales)),
            builder.integers(grid.zeroPoints),
            grid.axis,
            lowest,
            highest,
            DType::Int8};
}

Value dequantiseOn(const Value& integers, const QuantisationGrid& grid) {
    const auto [lowest, highest] = tfl::limitsOf(integers.dtype);
    if (grid.scales.size() > 1) {
        return integers.builder->call("quantized_decomposed.dequantize_per_channel.default",
                                      perChannel(integers, grid, lowest, highest), DType::Float32,
                                      integers.shape);
    }
    return integers.builder->call(
        kDequantise, {integers, double{grid.scales[0]}, grid.zeroPoints[0], lowest, highest, integers.dtype},
        DType::Float32, integers.shape);
}

/// The leading arguments of the primitives that round an activation, if LiteRT's QUANTIZE can do that.
std::optional<ArgumentList> roundingArguments(const Value& x, const Parameters& parameters) {
    const auto& grid = parameters.grid();
    const auto range = parameters.range();
    if (!grid || !range || grid->scales.size() > 1 || x.rank() > kLargestRank || x.count() == 0 ||
        !tfl::chooseStorage(range->first, range->second, grid->zeroPoints))
        return std::nullopt;
    return ArgumentList{cast(x, DType::Float32), double{grid->scales[0]}, grid->zeroPoints[0], range->first,
                        range->second};
}

bool isQuantisedType(DType dtype, const QuantisationGrid& grid) {
    const auto [lowest, highest] = tfl::limitsOf(dtype);
    return dtype != DType::Bool && isDiscrete(dtype) && tfl::chooseStorage(lowest, highest, grid.zeroPoints);
}

Values quantise(const Call& call) {
    const Value x = call.input();
    if (isConstant(call))
        return replaceWeight(x, evaluate(call.builder, call.node));
    const Parameters parameters(call);
    std::optional<ArgumentList> arguments = roundingArguments(x, parameters);
    if (!arguments || !isQuantisedType(call.dtype(), *parameters.grid()))
        return cast(parameters.toSteps(x), call.dtype());
    arguments->emplace_back(call.dtype());
    return call.builder.call(kQuantise, *arguments, call.dtype(), x.shape);
}

/// One primitive stands for the pair, so that no other pass can come between them.
std::optional<Value> joinPair(const Call& call, const QuantisationGrid& grid) {
    Builder& builder = call.builder;
    const Node* producer = builder.producerOf(call.input().name);
    if (producer == nullptr || producer->op != kQuantise || grid.scales.size() > 1 ||
        producer->argument("scale").toDouble() != grid.scales[0] ||
        producer->argument("zero_point").toInt() != grid.zeroPoints[0])
        return std::nullopt;
    ArgumentList arguments;
    for (const char* name : {"input", "scale", "zero_point", "quant_min", "quant_max"})
        arguments.push_back(producer->argument(name));
    Node source = call.node;
    source.origins = producer->origins;
    mergeOrigins(source, call.node);
    builder.setSource(source);
    Value result = builder.call(kFakeQuantise, arguments, DType::Float32, call.input().shape);
    builder.setSource(call.node);
    return result;
}

Value dequantiseWeight(const Value& x, const QuantisationGrid& grid) {
    if (x.dtype != DType::UInt8)
        return dequantiseOn(x, grid);
    const Tensor dense = denseTensor(*x.constant());
    std::vector<int8_t> integers(dense.count());
    std::ranges::transform(dense.storage().bytes(), integers.begin(), [](std::byte byte) {
        return static_cast<int8_t>(std::to_integer<int>(byte) + INT8_MIN);
    });
    return dequantiseOn(replaceWeight(x, Tensor::of(dense.shape(), std::move(integers))),
                        shifted(grid, INT8_MIN));
}

Values dequantise(const Call& call) {
    const Value x = call.input();
    const Parameters parameters(call);
    const std::optional<QuantisationGrid>& grid = parameters.grid();
    if (grid && isQuantisedType(x.dtype, *grid) && call.dtype() == DType::Float32 && x.count() != 0) {
        if (x.constant() != nullptr)
            return dequantiseWeight(x, *grid);
        if (const std::optional<Value> rounded = joinPair(call, *grid))
            return *rounded;
        if (grid->scales.size() == 1)
            return dequantiseOn(x, *grid);
    }
    if (isConstant(call))
        return replaceWeight(x, evaluate(call.builder, call.node));
    require(call.dtype() == DType::Float32, "it dequantises in {}", nameOf(call.dtype()));
    return parameters.fromSteps(x);
}

std::optional<Value> fakeQuantiseWeight(const Value& x, const Parameters& parameters) {
    const auto& grid = parameters.grid();
    const auto range = parameters.range();
    if (x.constant() == nullptr || !grid || !range || x.rank() == 0 || x.count() == 0)
        return std::nullopt;
    const auto storage = tfl::chooseStorage(range->first, range->second, grid->zeroPoints);
    if (!storage || storage->dtype != DType::Int8)
        return std::nullopt;
    const QuantisationGrid stored = shifted(*grid, storage->shift);
    const std::string op = "quantized_decomposed.quantize_per_channel.default";
    const Node node{.name = "integers",
                    .op = op,
                    .arguments = bindArguments(op, perChannel(x, stored, range->first + storage->shift,
                                                              range->second + storage->shift)),
                    .results = {"integers"}};
    return dequantiseOn(replaceWeight(x, evaluate(*x.builder, node)), stored);
}

Values fakeQuantise(const Call& call) {
    const Value x = call.input();
    require(x.dtype == DType::Float32, "it rounds in {}", nameOf(x.dtype));
    require(!call.has("axis") || !call.has("zero_point") || isDiscrete(call.tensor("zero_point").dtype),
            "its zero points are not integers");
    if (call.has("fake_quant_enabled")) {
        const Tensor* isEnabled = call.tensor("fake_quant_enabled").constant();
        require(isEnabled != nullptr, "it is switched on and off at run time");
        if (isEnabled->toDoubles().at(0) == 0)
            return x;
    }
    const Parameters parameters(call);
    if (const std::optional<Value> weight = fakeQuantiseWeight(x, parameters))
        return *weight;
    if (const std::optional<ArgumentList> arguments = roundingArguments(x, parameters))
        return call.builder.call(kFakeQuantise, *arguments, x.dtype, x.shape);
    return parameters.fromSteps(parameters.toSteps(x));
}

} // namespace

std::vector<Decomposition> roundingDecompositions() {
    return {
        {"quantized_decomposed::quantize_per_tensor quantized_decomposed::quantize_per_tensor.tensor "
         "quantized_decomposed::quantize_per_tensor.tensor2 quantized_decomposed::quantize_per_channel "
         "quantized_decomposed::quantize_per_token quantized_decomposed::quantize_per_channel_group",
         quantise},
        {"quantized_decomposed::dequantize_per_tensor quantized_decomposed::dequantize_per_tensor.tensor "
         "quantized_decomposed::dequantize_per_tensor.tensor2 quantized_decomposed::dequantize_per_channel "
         "quantized_decomposed::dequantize_per_token quantized_decomposed::dequantize_per_channel_group",
         dequantise},
        {"fake_quantize_per_tensor_affine fake_quantize_per_tensor_affine.tensor_qparams "
         "fake_quantize_per_tensor_affine_cachemask "
         "_fake_quantize_per_tensor_affine_cachemask_tensor_qparams "
         "fake_quantize_per_channel_affine fake_quantize_per_channel_affine_cachemask "
         "quantized_decomposed::fake_quant_per_channel",
         fakeQuantise},
        {"quantized_decomposed::convert_element_type.no_fuse",
         [](const Call& c) -> Values { return cast(c.input(), c.dtype()); }},
    };
}

} // namespace fxsleuth::builtin
