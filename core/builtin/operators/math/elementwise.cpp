#include "core/builtin/aten.h"
#include "core/builtin/operators/math/tables.h"

#include <cmath>
#include <numbers>

namespace fxsleuth::builtin {
namespace {

using namespace aten;

/// An argument in the type of the result, which is what torch computes in.
Value promoted(const Call& call, size_t position) {
    return operand(call.builder, call.argument(position), call.dtype());
}

/// Torch's promotion of two arguments: the higher kind of number wins; within a kind, a tensor with axes
/// wins over one without, that over a Python number, and then the wider type.
DType commonType(const Call& call) {
    const auto describe = [&](const Argument& argument) {
        DType dtype = argument.as<bool>() != nullptr     ? DType::Bool
                      : argument.as<double>() != nullptr ? DType::Float32
                                                         : DType::Int64;
        int weight = 0;
        if (const auto* name = argument.as<ValueRef>()) {
            const Value value = call.builder.value(name->name);
            dtype = value.dtype;
            weight = value.rank() > 0 ? 2 : 1;
        }
        const int kind = dtype == DType::Bool ? 0 : isDiscrete(dtype) ? 1 : 2;
        return std::tuple(kind, weight, sizeOf(dtype), dtype);
    };
    const auto first = describe(call.argument(0));
    const auto second = describe(call.argument(1));
    const auto [kind, weight, size, dtype] = std::max(first, second);
    const auto [otherKind, otherWeight, otherSize, other] = std::min(first, second);
    require(std::tie(kind, weight, size) != std::tie(otherKind, otherWeight, otherSize) || dtype == other,
            "it mixes {} and {}", nameOf(dtype), nameOf(other));
    return dtype;
}

Values comparison(const Call& call) {
    return compare(shortOperatorName(call.node.op), cast(call.input(), commonType(call)), call.argument(1));
}

Value timesAlpha(const Call& call, size_t position) {
    const Value x = promoted(call, position);
    return call["alpha"].toDouble() == 1 ? x : x * call["alpha"];
}

Value truncate(const Value& x) {
    return where(compare("lt", x, 0), unary("ceil", x), unary("floor", x));
}

Values divide(const Call& call) {
    require(!call.has("rounding_mode"), "a division that rounds is not supported");
    return promoted(call, 0) / call.argument(1);
}

Values power(const Call& call) {
    const Value x = promoted(call, 0);
    const Argument& exponent = call.argument(1);
    const double number = exponent.as<ValueRef>() == nullptr ? exponent.toDouble() : NAN;
    if (number == 1)
        return x;
    if (number == 2)
        return x * x;
    if (number == 3)
        return x * x * x;
    if (std::abs(number) == 0.5)
        return unary(number > 0 ? "sqrt" : "rsqrt", x);
    return binary("pow.Tensor_Tensor", x, exponent);
}

Values limit(const Call& call) {
    Value x = promoted(call, 0);
    const auto isNumber = [&](const char* name) {
        return call.has(name) && call[name].as<ValueRef>() == nullptr;
    };
    if (isFloating(x.dtype) && isNumber("min") && isNumber("max") &&
        call["min"].toDouble() <= call["max"].toDouble())
        return clamp(x, call["min"].toDouble(), call["max"].toDouble());
    if (call.has("min"))
        x = binary("maximum.default", x, call["min"]);
    return call.has("max") ? binary("minimum.default", x, call["max"]) : x;
}

Value logic(std::string_view op, const Call& call) {
    const bool isBitwise = !call.node.op.starts_with("aten.logical_");
    require(!isBitwise || call.dtype() == DType::Bool, "LiteRT has bitwise logic only for bool");
    const Value x = cast(call.input(), DType::Bool);
    if (op == "not")
        return unary("logical_not", x);
    if (op == "xor")
        return compare("ne", x, call.argument(1));
    return binary(fmt::format("logical_{}.default", op), x, call.argument(1));
}

Values maskedFill(const Call& call) {
    return where(call.tensor("mask"), operand(call.builder, call["value"], call.dtype()), call.input());
}

Values leakyRelu(const Call& call) {
    const Value x = call.input();
    return where(compare("gt", x, 0), x, x * call["negative_slope"]);
}

Values parametricRelu(const Call& call) {
    const Value x = call.input();
    const Value weight = call.tensor("weight");
    const Shape shape = x.rank() < 2 ? Sizes() : withSize(Shape(x.rank(), 1), 1, weight.count());
    return where(compare("gt", x, 0), x, x * reshape(weight, shape));
}

Values sign(const Call& call) {
    const Value x = call.input();
    return cast(compare("gt", x, 0), x.dtype) - cast(compare("lt", x, 0), x.dtype);
}

Values dropout(const Call& call) {
    require(!call["train"].toBool() || call["p"].toDouble() == 0,
            "it is random; export the model in eval mode");
    return call.input();
}

} // namespace

std::vector<Decomposition> elementwiseDecompositions() {
    using C = const Call&;
    return {
        {"_to_copy to.dtype to.dtype_layout to.device to.other type_as",
         [](C c) -> Values { return promoted(c, 0); }},
        {"add.Tensor add.Scalar", [](C c) -> Values { return promoted(c, 0) + timesAlpha(c, 1); }},
        {"sub.Tensor sub.Scalar", [](C c) -> Values { return promoted(c, 0) - timesAlpha(c, 1); }},
        {"rsub.Tensor rsub.Scalar", [](C c) -> Values { return promoted(c, 1) - timesAlpha(c, 0); }},
        {"mul.Tensor mul.Scalar", [](C c) -> Values { return promoted(c, 0) * c.argument(1); }},
        {"div.Tensor div.Scalar div.Tensor_mode div.Scalar_mode true_divide.Tensor", divide},
        {"reciprocal", [](C c) -> Values { return c.builder.scalar(1, c.dtype()) / c.input(); }},
        {"pow.Tensor_Scalar pow.Tensor_Tensor pow.Scalar", power},
        {"square", [](C c) -> Values { return promoted(c, 0) * c.input(); }},
        {"maximum max.other",
         [](C c) -> Values { return binary("maximum.default", promoted(c, 0), c.argument(1)); }},
        {"minimum min.other",
         [](C c) -> Values { return binary("minimum.default", promoted(c, 0), c.argument(1)); }},
        {"clamp clamp.Tensor clip clamp_min clamp_max", limit},
        {"eq.Tensor eq.Scalar ne.Tensor ne.Scalar lt.Tensor lt.Scalar", comparison},
        {"le.Tensor le.Scalar gt.Tensor gt.Scalar ge.Tensor ge.Scalar", comparison},
        {"logical_and bitwise_and.Tensor __and__.Tensor", [](C c) -> Values { return logic("and", c); }},
        {"logical_or bitwise_or.Tensor __or__.Tensor", [](C c) -> Values { return logic("or", c); }},
        {"logical_xor bitwise_xor.Tensor __xor__.Tensor", [](C c) -> Values { return logic("xor", c); }},
        {"logical_not bitwise_not", [](C c) -> Values { return logic("not", c); }},
        {"where.self where.ScalarSelf where.ScalarOther where.Scalar",
         [](C c) -> Values { return where(c.input(), promoted(c, 1), c.argument(2)); }},
        {"masked_fill.Scalar masked_fill.Tensor", maskedFill},
        {"sign", sign},
        {"trunc", [](C c) -> Values { return truncate(c.input()); }},
        {"log2", [](C c) -> Values { return unary("log", promoted(c, 0)) * std::numbers::log2e; }},
        {"log10", [](C c) -> Values { return unary("log", promoted(c, 0)) * std::numbers::log10e; }},
        {"relu6", [](C c) -> Values { return clamp(c.input(), 0, 6); }},
        {"hardsigmoid", [](C c) -> Values { return clamp(c.input() + 3, 0, 6) / 6; }},
        {"silu", [](C c) -> Values { return c.input() * unary("sigmoid", c.input()); }},
        {"leaky_relu", leakyRelu},
        {"prelu", parametricRelu},
        {"dropout feature_dropout alpha_dropout feature_alpha_dropout", dropout},
    };
}

} // namespace fxsleuth::builtin
