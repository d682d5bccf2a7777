#include "core/builtin/operators/math/operands.h"

#include <algorithm>

namespace fxsleuth::builtin::math {
namespace {

/// What decides a promotion, in order of importance.
struct Precedence {
    int kind;   ///< Boolean, integer, real.
    int weight; ///< A Python number, a tensor without axes, one with axes.
    size_t size;
    DType dtype;

    auto operator<=>(const Precedence&) const = default;
};

Precedence precedenceOf(const Builder& builder, const Argument& argument) {
    DType dtype = argument.as<bool>() != nullptr     ? DType::Bool
                  : argument.as<double>() != nullptr ? DType::Float32
                                                     : DType::Int64;
    int weight = 0;
    if (const auto* reference = argument.as<ValueRef>()) {
        const ValueType& type = builder.graph().typeOf(reference->name);
        if (type.isTensor()) {
            dtype = type.dtype;
            weight = type.shape.empty() ? 1 : 2;
        } else if (type.kind != ValueType::Kind::Int) {
            dtype = type.kind == ValueType::Kind::Bool ? DType::Bool : DType::Float32;
        }
    }
    return {dtype == DType::Bool ? 0 : isDiscrete(dtype) ? 1 : 2, weight, sizeOf(dtype), dtype};
}

} // namespace

Value promoted(const Call& call, size_t position) {
    return aten::operand(call.builder, call.argument(position), call.dtype());
}

Value singlePrecision(const Call& call, size_t position) {
    require(call.dtype() == DType::Float32, "LiteRT cannot compute it in {}", nameOf(call.dtype()));
    return promoted(call, position);
}

DType commonType(const Call& call) {
    const Precedence first = precedenceOf(call.builder, call.argument(0));
    const Precedence second = precedenceOf(call.builder, call.argument(1));
    const auto [low, high] = std::minmax(first, second);
    if (low.dtype == high.dtype ||
        std::tie(low.kind, low.weight, low.size) != std::tie(high.kind, high.weight, high.size))
        return high.dtype;
    // Neither of two types of one width holds the other.
    if (low.dtype == DType::UInt8)
        return DType::Int16;
    require(low.dtype == DType::Float16, "it mixes {} and {}", nameOf(low.dtype), nameOf(high.dtype));
    return DType::Float32;
}

std::optional<double> knownNumber(Builder& builder, const Argument& argument) {
    const auto* reference = argument.as<ValueRef>();
    if (reference == nullptr)
        return argument.toDouble();
    const Tensor* data = builder.graph().findWeight(reference->name);
    return data != nullptr && data->count() == 1 ? std::optional(data->toDoubles().front()) : std::nullopt;
}

Shape reducedAxes(const Call& call) {
    const Value x = call.input();
    const char* name = call.has("dims") ? "dims" : "dim";
    Shape axes;
    if (call.has(name))
        axes = call[name].as<ArgumentList>() != nullptr ? call[name].toInts() : Shape{call.integer(name)};
    if (axes.empty() || x.rank() == 0)
        return firstIntegers(x.rank());
    for (int64_t& axis : axes)
        axis = x.axis(axis);
    std::ranges::sort(axes);
    return axes;
}

bool keepsAxes(const Call& call) {
    return call.has("keepdim") && call["keepdim"].toBool();
}

Size countOver(const Value& x, const Shape& axes) {
    Size count = 1;
    for (const int64_t axis : axes)
        count *= x.size(axis);
    return count;
}

} // namespace fxsleuth::builtin::math
