#include "core/builtin/tfl/grid.h"

#include <algorithm>

namespace fxsleuth::builtin::tfl {

const QuantisationGrid* gridOf(const Value& x) {
    return x.builder->graph().typeOf(x.name).quantisation.get();
}

bool isSameGrid(const QuantisationGrid& first, const QuantisationGrid& second) {
    return first.scales == second.scales && first.zeroPoints == second.zeroPoints &&
           first.axis == second.axis;
}

QuantisationGrid uniformGrid(float scale, int64_t zeroPoint) {
    return {.scales = {scale}, .zeroPoints = {zeroPoint}};
}

Value onGrid(std::string_view name, const Values& operands, DType dtype, const QuantisationGrid& grid) {
    std::vector<NamedArgument> arguments;
    for (const Value& operand : operands)
        arguments.push_back({"", operand, NamedArgument::Passing::Positional});
    const Value& first = operands.front();
    Value result = first.builder->add(fmt::format("tfl.{}", name), std::move(arguments), dtype, first.shape);
    first.builder->setQuantisation(result, grid);
    return result;
}

Value quantisedConstant(Builder& builder, const Tensor& integers, const QuantisationGrid& grid,
                        const std::string& weight) {
    Value result = builder.constant(integers, weight);
    builder.setQuantisation(result, grid);
    return result;
}

Value dequantise(const Value& integers) {
    return op("DEQUANTIZE", integers, {}, DType::Float32, integers.shape);
}

std::optional<Value> int8Behind(const Value& x) {
    const Node* producer = x.builder->producerOf(x.name);
    if (producer == nullptr || producer->op != "tfl.DEQUANTIZE")
        return std::nullopt;
    const Value integers = x.builder->value(producer->arguments.front().value.toValueName());
    return integers.dtype == DType::Int8 ? std::optional(integers) : std::nullopt;
}

std::optional<Storage> chooseStorage(int64_t lowest, int64_t highest, const Shape& zeroPoints) {
    if (lowest < INT16_MIN || highest > UINT16_MAX ||
        std::ranges::any_of(zeroPoints, [&](int64_t zero) { return zero < lowest || zero > highest; }))
        return std::nullopt;
    if (lowest >= INT8_MIN && highest <= INT8_MAX)
        return Storage{DType::Int8, 0};
    if (highest - lowest <= UINT8_MAX)
        return Storage{DType::Int8, INT8_MIN - lowest};
    // LiteRT's int16 has no zero point, and one scale.
    if (highest <= INT16_MAX && zeroPoints == Shape{0})
        return Storage{DType::Int16, 0};
    return std::nullopt;
}

std::pair<int64_t, int64_t> limitsOf(DType dtype) {
    const int64_t count = int64_t{1} << (8 * std::min<size_t>(sizeOf(dtype), 4));
    const int64_t lowest = infoOf(dtype).kind == NumberKind::Signed ? -count / 2 : 0;
    return {lowest, lowest + count - 1};
}

std::optional<int64_t> channelAxisOfFilter(const Node& node) {
    if (node.op == "tfl.CONV_2D" || node.op == "tfl.TRANSPOSE_CONV" || node.op == "tfl.FULLY_CONNECTED")
        return 0;
    return node.op == "tfl.DEPTHWISE_CONV_2D" ? std::optional(3) : std::nullopt;
}

bool isSymmetricFilter(const Value& integers, int64_t channelAxis) {
    const QuantisationGrid& grid = *gridOf(integers);
    return integers.constant() != nullptr && (grid.scales.size() == 1 || grid.axis == channelAxis) &&
           std::ranges::all_of(grid.zeroPoints, [](int64_t zero) { return zero == 0; });
}

Value lookUpRows(const Call& gather, const Value& table) {
    const auto isZero = [&](const char* option) {
        return !gather.has(option) || gather.integer(option) == 0;
    };
    require(isZero("axis") && isZero("batch_dims") && table.rank() == 2, "it does not gather rows");
    const Value indices = cast(gather.tensor(1), DType::Int32);
    const Value rows = op("EMBEDDING_LOOKUP", reshape(indices, {indices.count()}), {table}, DType::Float32,
                          {indices.count(), table.size(1)});
    return reshape(rows, gather.shape());
}

} // namespace fxsleuth::builtin::tfl
