#include "core/builtin/circle/quantised.h"

#include "core/builtin/tfl/grid.h"
#include "core/support/text.h"

#include <algorithm>

namespace fxsleuth::builtin::circle {
namespace {

constexpr int64_t kUnsignedShift = 128;

bool runsInInt8(const Operation& op) {
    constexpr std::string_view kKernels =
        "ADD SUB MUL CONV_2D DEPTHWISE_CONV_2D AVERAGE_POOL_2D PAD CONCATENATION RESHAPE SHAPE";
    const Value x = op.operand(0);
    if (x.dtype != DType::Int8 || x.constant() != nullptr)
        return false;
    if (op.name == "DEQUANTIZE")
        return true;
    const bool hasGroups = op.name == "CONV_2D" && x.size(3) != op.operand(1).size(3);
    return std::ranges::count(split(kKernels, ' '), op.name) > 0 && !hasGroups && !op.shape.empty() &&
           op.shape.size() <= 4;
}

/// onert dequantises neither by channel nor a bias. It casts from uint8, which keeps a weight as small.
Value dequantiseConstant(const Value& x, const QuantisationGrid& grid) {
    Builder& builder = *x.builder;
    std::vector<float> offsets(grid.zeroPoints.begin(), grid.zeroPoints.end());
    Value numbers = x;
    if (x.dtype == DType::Int8) {
        const Buffer stored = denseTensor(*x.constant()).storage();
        std::vector<uint8_t> shifted(stored.size());
        std::ranges::transform(stored.bytes(), shifted.begin(), [](std::byte byte) {
            return std::to_integer<uint8_t>(byte ^ std::byte{kUnsignedShift});
        });
        for (float& offset : offsets)
            offset += kUnsignedShift;
        const Value bytes =
            builder.constant(Tensor::of(x.shape, std::move(shifted)), builder.weightBehind(x.name));
        numbers = emit({&builder, "CAST", {bytes}, DType::Float32, x.shape});
    }
    const Shape channels =
        grid.scales.size() == 1 ? Sizes() : vectorShape(x.rank(), grid.axis, grid.scales.size());
    const Value steps =
        binary("SUB", cast(numbers, DType::Float32), builder.constant(Tensor::of(channels, offsets)));
    return binary("MUL", steps, builder.constant(Tensor::of(channels, grid.scales)));
}

Value realNumbers(const Value& x) {
    const QuantisationGrid* grid = tfl::gridOf(x);
    if (grid == nullptr)
        return x;
    if (x.constant() != nullptr)
        return dequantiseConstant(x, *grid);
    require(sizeOf(x.dtype) == 1, "onert, the Circle runtime, does not compute with {}", nameOf(x.dtype));
    return x.builder->add("tfl.DEQUANTIZE", {{"", x, NamedArgument::Passing::Positional}}, DType::Float32,
                          x.shape);
}

/// onert quantises floats only to uint8, and overflows on large ones.
Value quantise(const Value& x, DType dtype, const QuantisationGrid& grid) {
    require(dtype == DType::Int8, "onert, the Circle runtime, does not quantise to {}", nameOf(dtype));
    const float scale = grid.scales.front();
    const int64_t zero = grid.zeroPoints.front() + kUnsignedShift;
    const Value lowest = like(x, static_cast<double>(-zero) * scale);
    const Value highest = like(x, static_cast<double>(UINT8_MAX - zero) * scale);
    const Value bounded = binary("MINIMUM", binary("MAXIMUM", x, lowest), highest);
    const Value bytes = tfl::onGrid("QUANTIZE", bounded, DType::UInt8, tfl::uniformGrid(scale, zero));
    return tfl::onGrid("QUANTIZE", bytes, dtype, grid);
}

Value computeWithRealNumbers(const Operation& op, DType dtype) {
    if (op.name == "QUANTIZE" || op.name == "DEQUANTIZE")
        return realNumbers(op.operand(0));
    if (op.name == "EMBEDDING_LOOKUP")
        return gather(realNumbers(op.operand(1)), 0, op.operand(0));
    ArgumentList operands;
    for (size_t i = 0; i < op.operands.size(); ++i)
        operands.push_back(op.hasOperand(i) ? Argument(realNumbers(op.operand(i))) : Argument());
    Operation real = op.on(operands, dtype, op.shape);
    std::erase_if(real.options,
                  [](const auto& option) { return option.first == "asymmetric_quantize_inputs"; });
    return emit(real);
}

} // namespace

std::optional<Value> adaptQuantised(const Operation& operation, const QuantisationGrid* grid) {
    require(operation.name != "CAST",
            "onert, the Circle runtime, does not give the integers of a quantised tensor");
    if (runsInInt8(operation))
        return std::nullopt;
    if (grid == nullptr)
        return computeWithRealNumbers(operation, operation.dtype);
    return quantise(computeWithRealNumbers(operation, DType::Float32), operation.dtype, *grid);
}

} // namespace fxsleuth::builtin::circle
