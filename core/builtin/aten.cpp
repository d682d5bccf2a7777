#include "core/builtin/aten.h"

#include <algorithm>

namespace fxsleuth::builtin::aten {
namespace {

/// Whether the file will hold it: a constant, or quantised integers that are only dequantised, permuted and
/// reshaped. A layer should keep such a weight as an operand, or it cannot become an int8 kernel.
bool isStored(const Value& x) {
    std::string name = x.name;
    while (const Node* node = x.builder->producerOf(name)) {
        if (node->op != "aten.permute.default" && node->op != "aten.reshape.default" &&
            !node->op.starts_with("quantized_decomposed.dequantize_"))
            return false;
        name = node->arguments.front().value.toValueName();
    }
    return x.builder->graph().findWeight(name) != nullptr;
}

} // namespace

Value cast(const Value& x, DType dtype) {
    return x.dtype == dtype ? x : x.builder->call("aten._to_copy.default", {x, dtype}, dtype, x.shape);
}

Value operand(Builder& builder, const Argument& argument, DType dtype) {
    const auto* value = argument.as<ValueRef>();
    if (value != nullptr && builder.graph().typeOf(value->name).isTensor())
        return cast(builder.value(value->name), dtype);
    return builder.scalar(argument, dtype);
}

Value full(Builder& builder, const Sizes& shape, const Argument& number, DType dtype) {
    return expand(operand(builder, number, dtype), shape);
}

Value range(Builder& builder, const Size& count) {
    if (count.isFixed())
        return builder.integers(firstIntegers(count));
    return builder.call("aten.arange.default", {builder.number(count)}, DType::Int64, {count});
}

Value unary(std::string_view op, const Value& x) {
    return x.builder->call(fmt::format("aten.{}.default", op), {x}, x.dtype, x.shape);
}

Value binary(std::string_view op, const Value& x, const Argument& y) {
    const Value other = operand(*x.builder, y, x.dtype);
    return x.builder->call(fmt::format("aten.{}", op), {x, other}, x.dtype,
                           broadcastShapes(x.shape, other.shape));
}

Value compare(std::string_view op, const Value& x, const Argument& y) {
    const Value other = operand(*x.builder, y, x.dtype);
    return x.builder->call(fmt::format("aten.{}.Tensor", op), {x, other}, DType::Bool,
                           broadcastShapes(x.shape, other.shape));
}

Value where(const Value& condition, const Value& x, const Argument& y) {
    const Value other = operand(*x.builder, y, x.dtype);
    return x.builder->call("aten.where.self", {cast(condition, DType::Bool), x, other}, x.dtype,
                           broadcastShapes(condition.shape, broadcastShapes(x.shape, other.shape)));
}

Value scaled(const Value& x, const Argument& factor) {
    return factor.as<ValueRef>() == nullptr && factor.toDouble() == 1 ? x : x * factor;
}

Value clamp(const Value& x, double low, double high) {
    return x.builder->call("aten.hardtanh.default", {x, low, high}, x.dtype, x.shape);
}

Value reshape(const Value& x, const Sizes& shape) {
    if (x.shape == shape)
        return x;
    require(mayBeEqual(x.count(), product(shape)), "a reshape changes the number of elements");
    return x.builder->call("aten.reshape.default", {x, x.builder->numbers(shape)}, x.dtype, shape);
}

Value permute(const Value& x, Shape order) {
    for (int64_t& dim : order)
        dim = x.axis(dim);
    const Sizes shape = permuted(x.shape, order);
    Value source = x;
    const Node* producer = x.builder->producerOf(x.name);
    if (producer != nullptr && producer->op == "aten.permute.default") {
        source = x.builder->value(producer->argument("self").toValueName());
        order = permuted(producer->argument("dims").toInts(), order);
        for (int64_t& dim : order)
            dim = x.axis(dim);
    }
    if (std::ranges::is_sorted(order))
        return source;
    return x.builder->call("aten.permute.default", {source, order}, x.dtype, shape);
}

Value transpose(const Value& x, int64_t first, int64_t second) {
    Shape order = firstIntegers(x.rank());
    if (x.rank() > 1)
        std::swap(order[x.axis(first)], order[x.axis(second)]);
    return permute(x, order);
}

Value expand(const Value& x, const Sizes& shape) {
    require(mayBeEqual(broadcastShapes(x.shape, shape), shape), "its operands do not broadcast");
    if (x.count() == product(shape))
        return reshape(x, shape);
    return x.builder->call("aten.expand.default", {x, x.builder->numbers(shape)}, x.dtype, shape);
}

Value slice(const Value& x, int64_t axis, const Size& start, const Size& count, int64_t step) {
    if (count == x.size(axis))
        return x;
    const Size end = count == 0 ? start : start + (count - 1) * step + 1;
    require(step > 0 && start.example().value_or(0) >= 0 && (x.size(axis) - end).example().value_or(0) >= 0,
            "a slice is out of range");
    Builder& builder = *x.builder;
    return builder.call("aten.slice.Tensor", {x, axis, builder.number(start), builder.number(end), step},
                        x.dtype, withSize(x.shape, axis, count));
}

Value concatenate(const Values& parts, int64_t axis) {
    Values filled;
    std::ranges::copy_if(parts, std::back_inserter(filled),
                         [](const Value& part) { return part.count() != 0; });
    require(!filled.empty(), "it joins only empty tensors");
    if (filled.size() == 1)
        return filled.front();
    Size size = 0;
    for (const Value& part : filled)
        size += part.size(axis);
    const Value& first = filled.front();
    return first.builder->call("aten.cat.default", {ArgumentList(filled.begin(), filled.end()), axis},
                               first.dtype, withSize(first.shape, axis, size));
}

Value pad(Value x, const Sizes& before, const Sizes& after, const Argument& number) {
    Sizes amounts;
    Sizes shape = x.shape;
    for (int64_t axis = x.rank(); axis-- > 0;) {
        const Size start = larger(-before.at(axis), 0);
        const Size kept = x.shape[axis] - start - larger(-after.at(axis), 0);
        require(kept.example().value_or(0) >= 0, "it crops more than there is");
        x = slice(x, axis, start, kept);
        shape[axis] += before[axis] + after[axis];
        amounts.push_back(larger(before[axis], 0));
        amounts.push_back(larger(after[axis], 0));
    }
    if (shape == x.shape)
        return x;
    if (x.count() == 0)
        return full(*x.builder, shape, number, x.dtype);
    return x.builder->call("aten.constant_pad_nd.default", {x, x.builder->numbers(amounts), number}, x.dtype,
                           shape);
}

Value take(const Value& x, int64_t axis, const Value& indices) {
    const Value taken =
        x.builder->call("aten.index_select.default", {x, axis, reshape(indices, {indices.count()})}, x.dtype,
                        withSize(x.shape, axis, indices.count()));
    return reshape(taken, joinShapes({subShape(x.shape, 0, axis), indices.shape,
                                      subShape(x.shape, axis + 1, x.rank())}));
}

Value reduce(std::string_view op, const Value& x, const Shape& axes, bool keepsAxes) {
    const Sizes shape = reducedShape(x.shape, axes, keepsAxes);
    if (product(shape) == x.count())
        return reshape(x, shape);
    return x.builder->call(fmt::format("aten.{}", op), {x, axes, keepsAxes}, x.dtype, shape);
}

Value softmax(const Value& x) {
    const Value rows = reshape(x, padToRank(x.shape, 1));
    return reshape(
        x.builder->call("aten._softmax.default", {rows, rows.rank() - 1, false}, x.dtype, rows.shape),
        x.shape);
}

Value matmul(const Value& x, const Value& y) {
    if (y.rank() == 2 && isStored(y))
        return linear(x, transpose(y, 0, 1), std::nullopt);
    const Sizes batch =
        broadcastShapes(subShape(x.shape, 0, x.rank() - 2), subShape(y.shape, 0, y.rank() - 2));
    return x.builder->call("aten.matmul.default", {x, y}, x.dtype,
                           joinShapes({batch, {x.size(-2), y.size(-1)}}));
}

Value linear(const Value& x, const Value& weight, const std::optional<Value>& bias) {
    const Sizes shape = withSize(x.shape, x.rank() - 1, weight.size(0));
    if (!isStored(weight)) {
        const Value plain =
            reshape(matmul(reshape(x, padToRank(x.shape, 2)), transpose(weight, 0, 1)), shape);
        return bias ? plain + *bias : plain;
    }
    if (bias && bias->constant() != nullptr && bias->shape == Sizes{weight.size(0)})
        return x.builder->call("aten.linear.default", {x, weight, *bias}, x.dtype, shape);
    const Value plain = x.builder->call("aten.linear.default", {x, weight}, x.dtype, shape);
    return bias ? plain + *bias : plain;
}

} // namespace fxsleuth::builtin::aten

namespace fxsleuth::builtin {

Value operator+(const Value& x, const Argument& y) {
    return aten::binary("add.Tensor", x, y);
}

Value operator-(const Value& x, const Argument& y) {
    return aten::binary("sub.Tensor", x, y);
}

Value operator*(const Value& x, const Argument& y) {
    return aten::binary("mul.Tensor", x, y);
}

Value operator/(const Value& x, const Argument& y) {
    return aten::binary("div.Tensor", x, y);
}

} // namespace fxsleuth::builtin
