#include "core/builtin/operators/math/operands.h"
#include "core/builtin/operators/math/tables.h"
#include "core/builtin/tfl/tfl.h"

#include <algorithm>
#include <cmath>

namespace fxsleuth::builtin {
namespace {

/// LiteRT's own kernels stop at float32, but it has StableHLO's sum and product of float64.
Value inFloat64(std::string_view name, const Value& x, const Value& y) {
    if (name == "SUB")
        return inFloat64("ADD", x, inFloat64("MUL", y, y.builder->scalar(-1, y.dtype)));
    require(name == "ADD" || name == "MUL", "LiteRT's {} does not take float64", name);
    return tfl::elementwise(name == "ADD" ? "STABLEHLO_ADD" : "STABLEHLO_MULTIPLY", {x, y}, x.dtype);
}

/// Computes in the widened type of the operands.
Value combine(std::string_view name, const Value& x, const Value& y) {
    if (x.dtype == DType::Float64)
        return inFloat64(name, x, y);
    const Value wide = tfl::widen(x);
    return tfl::elementwise(name, {wide, tfl::widen(y)}, wide.dtype);
}

Value arithmetic(std::string_view name, const Call& call) {
    return tfl::cast(combine(name, call.input(), call.tensor(1)), call.dtype());
}

/// The operand in the type that the kernel computes in.
Value operandOf(const Call& call) {
    return tfl::widen(tfl::cast(call.input(), call.dtype()));
}

Value unary(std::string_view name, const Call& call, const tfl::Options& options = {}) {
    Value x = operandOf(call);
    if (x.rank() > tfl::maxRank(name))
        x = tfl::reshape(x, {x.count()});
    return tfl::cast(tfl::reshape(tfl::unary(name, x, options), call.shape()), call.dtype());
}

Value rounding(std::string_view name, const Call& call) {
    return isDiscrete(call.dtype()) ? call.input() : unary(name, call);
}

/// The sign of a float64, in float32, where it can be compared with zero.
Value signOf(const Value& x) {
    return tfl::cast(tfl::unary("SIGN", x), DType::Float32);
}

/// Compares by the sign of the difference, or in float32 where that is NaN, as between infinities.
Value compareFloat64(std::string_view name, const Value& x, const Value& y) {
    const Value difference = signOf(inFloat64("SUB", x, y));
    const auto compare = [&](std::string_view op, const Value& first, const Value& second) {
        return tfl::elementwise(op, {first, second}, DType::Bool);
    };
    const Value bySign = compare(name, difference, x.builder->scalar(0, DType::Float32));
    const Value byValue = compare(name, tfl::cast(x, DType::Float32), tfl::cast(y, DType::Float32));
    return tfl::elementwise("SELECT_V2", {compare("EQUAL", difference, difference), bySign, byValue},
                            DType::Bool);
}

Value comparison(std::string_view name, const Call& call) {
    if (call.input().dtype == DType::Float64)
        return compareFloat64(name, call.input(), call.tensor(1));
    return tfl::elementwise(name, {tfl::widen(call.input()), tfl::widen(call.tensor(1))}, DType::Bool);
}

Value logic(std::string_view name, const Call& call) {
    return tfl::elementwise(name, {call.input(), call.tensor(1)}, DType::Bool);
}

bool isMaskedWithInfinity(const Value& x) {
    const Node* producer = x.builder->producerOf(x.name);
    return producer != nullptr && producer->op == "tfl.SELECT_V2" &&
           std::ranges::any_of(producer->arguments, [&](const NamedArgument& operand) {
               return std::isinf(math::knownNumber(*x.builder, operand.value).value_or(0));
           });
}

/// XNNPACK's NEG loses the sign of zero, which decides a later division or atan2. Without XNNPACK, MUL
/// loses infinity, which matters more after a mask.
Values negate(const Call& call) {
    if (isDiscrete(call.dtype()) || (call.dtype() == DType::Float32 && isMaskedWithInfinity(call.input())))
        return unary("NEG", call);
    return tfl::cast(combine("MUL", call.input(), call.builder.scalar(-1, call.dtype())), call.dtype());
}

Values absolute(const Call& call) {
    const Value x = operandOf(call);
    if (x.dtype == DType::Float64)
        return inFloat64("MUL", x, tfl::unary("SIGN", x));
    if (!isDiscrete(x.dtype))
        return unary("ABS", call);
    return tfl::cast(combine("MAXIMUM", x, tfl::elementwise("NEG", {x}, x.dtype)), call.dtype());
}

/// MAXIMUM and MINIMUM pass on a NaN only from their second operand, so a constant goes first.
Value extreme(std::string_view name, const Value& x, const Value& y) {
    const bool swaps = y.constant() != nullptr;
    const Value& second = swaps ? x : y;
    Value result = combine(name, swaps ? y : x, second);
    // XNNPACK swaps two single elements, so then the operand needs a turn in each place.
    const auto mayBeOne = [](const Size& size) { return !size.isFixed() || size == 1; };
    if (isFloating(x.dtype) && std::ranges::all_of(result.shape, mayBeOne))
        return combine(name, second, result);
    return result;
}

Values extremeOfTwo(std::string_view name, const Call& call) {
    return tfl::cast(extreme(name, call.input(), call.tensor(1)), call.dtype());
}

Value bound(std::string_view name, const Value& x, const Argument& limit) {
    return extreme(name, x, x.builder->scalar(limit, x.dtype));
}

Values relu(const Call& call) {
    if (isDiscrete(call.dtype()))
        return tfl::cast(bound("MAXIMUM", operandOf(call), 0), call.dtype());
    return unary("RELU", call);
}

Values hardtanh(const Call& call) {
    const std::pair range(call["min_val"].toDouble(), call["max_val"].toDouble());
    if (isFloating(call.dtype()) && range == std::pair(0.0, 6.0))
        return unary("RELU6", call);
    if (isFloating(call.dtype()) && range == std::pair(-1.0, 1.0))
        return unary("RELU_N1_TO_1", call);
    return tfl::cast(bound("MINIMUM", bound("MAXIMUM", operandOf(call), call["min_val"]), call["max_val"]),
                     call.dtype());
}

/// XNNPACK's EXP of NaN is zero. Since exp(x) > x, the maximum changes nothing else.
Values exponential(const Call& call) {
    const Value x = operandOf(call);
    return tfl::cast(extreme("MAXIMUM", tfl::elementwise("EXP", {x}, x.dtype), x), call.dtype());
}

/// On processors without AVX-512, XNNPACK's LOG of infinity or NaN is about 88.
Values logarithm(const Call& call) {
    const Value x = operandOf(call);
    const Value infinity = call.builder.scalar(std::numeric_limits<double>::infinity(), x.dtype);
    const Value isOrdinary = tfl::elementwise("LESS", {x, infinity}, DType::Bool);
    const Value plain = tfl::elementwise("LOG", {x}, x.dtype);
    return tfl::cast(tfl::elementwise("SELECT_V2", {isOrdinary, plain, x}, x.dtype), call.dtype());
}

/// Given one whole exponent, POW multiplies instead, which loses digits and never reaches infinity.
Values power(const Call& call) {
    Value exponent = tfl::widen(call.tensor(1));
    const Tensor* known = exponent.constant();
    if (exponent.count() == 1 && (known == nullptr || known->toDoubles().front() > 0.9))
        exponent = tfl::broadcast(exponent, call.shape());
    return tfl::cast(combine("POW", call.input(), exponent), call.dtype());
}

Values select(const Call& call) {
    const bool isTaken = tfl::takes("SELECT_V2", call.dtype());
    const Value x = isTaken ? call.tensor(1) : tfl::widen(call.tensor(1));
    return tfl::cast(
        tfl::elementwise("SELECT_V2", {call.input(), x, tfl::cast(call.tensor(2), x.dtype)}, x.dtype),
        call.dtype());
}

/// CAST saturates a real number at the limits of a narrow integer, where torch wraps around.
Values convert(const Call& call) {
    const DType dtype = call.dtype();
    const bool wraps = isFloating(call.input().dtype) && isDiscrete(dtype) && dtype != DType::Bool &&
                       sizeOf(dtype) < sizeof(int32_t);
    return tfl::cast(wraps ? tfl::cast(call.input(), DType::Int32) : call.input(), dtype);
}

/// BITCAST makes or takes an axis of the parts of one element, where torch rescales the last axis.
Values reinterpret(const Call& call) {
    Value x = call.input();
    Sizes shape = call.shape();
    const size_t from = sizeOf(x.dtype);
    const size_t to = sizeOf(call.dtype());
    if (from < to)
        x = tfl::reshape(x, joinShapes({shape, {Size(to / from)}}));
    else if (from > to)
        shape = joinShapes({x.shape, {Size(from / to)}});
    require(tfl::takes("BITCAST", call.dtype()), "LiteRT's BITCAST does not take {}", nameOf(call.dtype()));
    return tfl::reshape(tfl::op("BITCAST", x, {}, call.dtype(), shape), call.shape());
}

Values gelu(const Call& call) {
    return unary("GELU", call, {{"approximate", call["approximate"].toString() == "tanh"}});
}

Values leakyRelu(const Call& call) {
    return unary("LEAKY_RELU", call, {{"alpha", call["negative_slope"].toDouble()}});
}

} // namespace

std::vector<Lowering> elementwiseLowerings() {
    using C = const Call&;
    std::vector<Lowering> rows{
        {"_to_copy", convert},
        {"_prelu_kernel", [](C c) -> Values { return arithmetic("PRELU", c); }},
        {"abs", absolute},
        {"add.Tensor", [](C c) -> Values { return arithmetic("ADD", c); }},
        {"atan2", [](C c) -> Values { return arithmetic("ATAN2", c); }},
        {"bitwise_and.Tensor", [](C c) -> Values { return arithmetic("STABLEHLO_AND", c); }},
        {"ceil", [](C c) -> Values { return rounding("CEIL", c); }},
        {"cos", [](C c) -> Values { return unary("COS", c); }},
        {"div.Tensor", [](C c) -> Values { return arithmetic("DIV", c); }},
        {"eq.Tensor", [](C c) -> Values { return comparison("EQUAL", c); }},
        {"exp", exponential},
        {"elu", [](C c) -> Values { return unary("ELU", c); }},
        {"floor", [](C c) -> Values { return rounding("FLOOR", c); }},
        {"floor_divide", [](C c) -> Values { return arithmetic("FLOOR_DIV", c); }},
        {"ge.Tensor", [](C c) -> Values { return comparison("GREATER_EQUAL", c); }},
        {"gelu", gelu},
        {"gt.Tensor", [](C c) -> Values { return comparison("GREATER", c); }},
        {"hardswish", [](C c) -> Values { return unary("HARD_SWISH", c); }},
        {"hardtanh", hardtanh},
        {"le.Tensor", [](C c) -> Values { return comparison("LESS_EQUAL", c); }},
        {"leaky_relu", leakyRelu},
        {"log", logarithm},
        {"logical_and", [](C c) -> Values { return logic("LOGICAL_AND", c); }},
        {"logical_not", [](C c) -> Values { return tfl::unary("LOGICAL_NOT", c.input()); }},
        {"logical_or", [](C c) -> Values { return logic("LOGICAL_OR", c); }},
        {"lt.Tensor", [](C c) -> Values { return comparison("LESS", c); }},
        {"maximum", [](C c) { return extremeOfTwo("MAXIMUM", c); }},
        {"minimum", [](C c) { return extremeOfTwo("MINIMUM", c); }},
        {"mul.Tensor", [](C c) -> Values { return arithmetic("MUL", c); }},
        {"ne.Tensor", [](C c) -> Values { return comparison("NOT_EQUAL", c); }},
        {"neg", negate},
        {"pow.Tensor_Tensor", power},
        {"relu", relu},
        {"remainder.Tensor", [](C c) -> Values { return arithmetic("FLOOR_MOD", c); }},
        {"round", [](C c) -> Values { return rounding("ROUND", c); }},
        {"rsqrt", [](C c) -> Values { return unary("RSQRT", c); }},
        {"sigmoid", [](C c) -> Values { return unary("LOGISTIC", c); }},
        {"sin", [](C c) -> Values { return unary("SIN", c); }},
        {"sqrt", [](C c) -> Values { return unary("SQRT", c); }},
        {"sub.Tensor", [](C c) -> Values { return arithmetic("SUB", c); }},
        {"tanh", [](C c) -> Values { return unary("TANH", c); }},
        {"where.self", select},
    };
    for (Lowering& row : rows)
        row.layout = LayoutRole::Elementwise;
    rows.push_back({"view_copy.dtype", reinterpret});
    return rows;
}

} // namespace fxsleuth::builtin
