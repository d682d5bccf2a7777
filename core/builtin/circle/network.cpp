#include "core/builtin/circle/kernels.h"
#include "core/builtin/circle/operation.h"
#include "core/builtin/tfl/movement.h"

#include <algorithm>
#include <cmath>

namespace fxsleuth::builtin::circle {
namespace {

using Result = std::optional<Value>;

/// Of a constant, without a copy.
Value rowsOf(const Value& x, int64_t start, int64_t count) {
    const Tensor* data = x.constant();
    if (data == nullptr)
        return slice(x, 0, start, count);
    return x.builder->constant(Tensor(x.dtype, withSize(x.shape, 0, count), data->strides(),
                                      data->offset() + start * data->strides()[0], data->storage()),
                               x.builder->weightBehind(x.name));
}

Result convolveGroupByGroup(const Operation& op) {
    constexpr int64_t kMostGroups = 256;
    const Value x = op.operand(0);
    const Value filter = op.operand(1);
    const int64_t inputs = filter.size(3);
    const int64_t groups = x.size(3) / inputs;
    if (groups == 1)
        return std::nullopt;
    require(groups <= kMostGroups,
            "onert's CONV_2D has no groups, and these are too many to take one by one");
    const int64_t outputs = filter.size(0) / groups;
    Values parts;
    for (int64_t group = 0; group < groups; ++group) {
        const ArgumentList operands{slice(x, 3, group * inputs, inputs),
                                    rowsOf(filter, group * outputs, outputs),
                                    rowsOf(op.operand(2), group * outputs, outputs)};
        parts.push_back(emit(op.on(operands, op.dtype, withSize(op.shape, 3, outputs))));
    }
    return concatenate(parts, 3);
}

Value flipWindow(const Value& filter) {
    if (filter.constant() != nullptr)
        return filter.builder->call("aten.flip.default", {filter, Shape{1, 2}}, filter.dtype, filter.shape);
    const Value flat = reshape(filter, {filter.size(0), filter.size(1) * filter.size(2), filter.size(3)});
    return reshape(emit({filter.builder,
                         "REVERSE_V2",
                         {flat, tfl::integers(*filter.builder, {1})},
                         flat.dtype,
                         flat.shape}),
                   filter.shape);
}

/// Puts zeros between and around the elements, so that a plain convolution gives `size` results.
Value spreadAlong(const Value& x, int64_t axis, int64_t stride, int64_t window, int64_t size, bool isSame) {
    const int64_t count = x.shape[axis];
    const Value rows = tfl::around(x, axis);
    const Value spaced = pad(reshape(rows, {rows.size(0), count, 1, rows.size(2)}), 2, 0, stride - 1);
    const int64_t cropped = isSame ? std::max<int64_t>((count - 1) * stride + window - size, 0) / 2 : 0;
    const int64_t before = window - 1 - cropped;
    const int64_t length = size + window - 1;
    const int64_t after = std::max<int64_t>(length - before - count * stride, 0);
    return slice(pad(reshape(spaced, withSize(x.shape, axis, count * stride)), axis, before, after), axis, 0,
                 length);
}

Result convolveTransposed(const Operation& op) {
    const Value filter = op.operand(1);
    const bool isSame = op.option("padding", std::string("SAME")).toString() == "SAME";
    Value x = op.operand(2);
    x = spreadAlong(x, 1, op.option("stride_h", 1).toInt(), filter.size(1), op.shape[1], isSame);
    x = spreadAlong(x, 2, op.option("stride_w", 1).toInt(), filter.size(2), op.shape[2], isSame);
    const Value bias =
        op.hasOperand(3)
            ? op.operand(3)
            : op.builder->constant(Tensor::of({filter.size(0)}, std::vector<float>(filter.size(0).fixed())));
    return emit({op.builder,
                 "CONV_2D",
                 {x, flipWindow(filter), bias},
                 op.dtype,
                 op.shape,
                 {{"padding", std::string("VALID")}, {"stride_w", 1}, {"stride_h", 1}}});
}

/// Gathers the elements that LiteRT's kernel would choose, which computes in float32.
Result resizeNearest(const Operation& op) {
    require(!op.option("align_corners", false).toBool(), "onert, the Circle runtime, has no {}", op.name);
    const float offset = op.option("half_pixel_centers", false).toBool() ? 0.5F : 0;
    Value x = op.operand(0);
    for (const int64_t axis : {1, 2}) {
        const int64_t from = x.shape[axis];
        Shape sources = firstIntegers(op.shape[axis]);
        const float scale = static_cast<float>(from) / static_cast<float>(sources.size());
        for (int64_t& source : sources)
            source = std::min(static_cast<int64_t>((static_cast<float>(source) + offset) * scale), from - 1);
        x = gather(x, axis, tfl::integers(*op.builder, sources));
    }
    return x;
}

/// onert refuses a constant on the left, but not a copy of one.
Result multiplyConstant(const Operation& op) {
    const Value left = op.operand(0);
    if (left.constant() == nullptr)
        return std::nullopt;
    return emit(op.on({copy(left), op.operands[1]}, op.dtype, op.shape));
}

Result multiplyInOneBatch(const Operation& op) {
    const int64_t rank = std::ssize(op.shape);
    if (rank <= findOnertKernel(op.name)->maxRank)
        return std::nullopt;
    const Sizes batch = subShape(op.shape, 0, rank - 2);
    ArgumentList operands;
    for (const Value& x : {op.operand(0), op.operand(1)}) {
        const Sizes matrix{x.size(-2), x.size(-1)};
        operands.emplace_back(
            reshape(broadcast(x, joinShapes({batch, matrix})), joinShapes({{product(batch)}, matrix})));
    }
    return reshape(emit(op.on(operands, op.dtype, {product(batch), op.shape[rank - 2], op.shape[rank - 1]})),
                   op.shape);
}

/// For operators along the last axis, whose kernels take neither a vector nor many axes.
Result asMatrix(const Operation& op) {
    const Value x = op.operand(0);
    if (x.rank() >= 2 && x.rank() <= findOnertKernel(op.name)->maxRank)
        return std::nullopt;
    const Size rows = x.count() / x.size(-1);
    ArgumentList operands = op.operands;
    operands.front() = reshape(x, {rows, x.size(-1)});
    return reshape(emit(op.on(operands, op.dtype, {rows, product(op.shape) / rows})), op.shape);
}

} // namespace

std::vector<Adaptation> networkAdaptations() {
    return {
        {"BATCH_MATMUL", multiplyInOneBatch},       {"BATCH_MATMUL", multiplyConstant},
        {"CONV_2D", convolveGroupByGroup},          {"FULLY_CONNECTED LOG_SOFTMAX", asMatrix},
        {"RESIZE_NEAREST_NEIGHBOR", resizeNearest}, {"TRANSPOSE_CONV", convolveTransposed},
    };
}

} // namespace fxsleuth::builtin::circle
