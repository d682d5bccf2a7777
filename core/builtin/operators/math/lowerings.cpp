#include "core/builtin/operators/math/tables.h"
#include "core/builtin/tfl/tfl.h"

namespace fxsleuth::builtin {
namespace {

Value unary(std::string_view name, const Call& call) {
    return tfl::unary(name, tfl::cast(call.input(), call.dtype()));
}

Value arithmetic(std::string_view name, const Call& call) {
    const Value x = tfl::widen(call.input());
    return tfl::cast(tfl::elementwise(name, {x, tfl::widen(call.tensor(1))}, x.dtype), call.dtype());
}

Value comparison(std::string_view name, const Call& call) {
    return tfl::elementwise(name, {tfl::widen(call.input()), tfl::widen(call.tensor(1))}, DType::Bool);
}

Value logic(std::string_view name, const Call& call) {
    return tfl::elementwise(name, {call.input(), call.tensor(1)}, DType::Bool);
}

Value rounding(std::string_view name, const Call& call) {
    return isDiscrete(call.dtype()) ? call.input() : unary(name, call);
}

Values negate(const Call& call) {
    return tfl::cast(tfl::unary("NEG", tfl::widen(call.input())), call.dtype());
}

Values absolute(const Call& call) {
    if (!isDiscrete(call.dtype()))
        return unary("ABS", call);
    const Value x = tfl::widen(call.input());
    return tfl::cast(tfl::elementwise("MAXIMUM", {x, tfl::unary("NEG", x)}, x.dtype), call.dtype());
}

Value bound(std::string_view name, const Value& x, const Argument& limit) {
    const Value wide = tfl::widen(x);
    return tfl::cast(tfl::elementwise(name, {wide, x.builder->scalar(limit, wide.dtype)}, wide.dtype),
                     x.dtype);
}

Values relu(const Call& call) {
    return isDiscrete(call.dtype()) ? bound("MAXIMUM", call.input(), 0) : unary("RELU", call);
}

Values hardtanh(const Call& call) {
    const std::pair range(call["min_val"].toDouble(), call["max_val"].toDouble());
    if (isFloating(call.dtype()) && range == std::pair(0.0, 6.0))
        return unary("RELU6", call);
    if (isFloating(call.dtype()) && range == std::pair(-1.0, 1.0))
        return unary("RELU_N1_TO_1", call);
    return bound("MINIMUM", bound("MAXIMUM", call.input(), call["min_val"]), call["max_val"]);
}

Values gelu(const Call& call) {
    return tfl::unary("GELU", call.input(), {{"approximate", call["approximate"].toString() == "tanh"}});
}

Values select(const Call& call) {
    return tfl::elementwise("SELECT_V2", {call.input(), call.tensor(1), call.tensor(2)}, call.dtype());
}

} // namespace

std::vector<Lowering> elementwiseLowerings() {
    using C = const Call&;
    std::vector<Lowering> rows{
        {"_to_copy", [](C c) -> Values { return tfl::cast(c.input(), c.dtype()); }},
        {"abs", absolute},
        {"add.Tensor", [](C c) -> Values { return arithmetic("ADD", c); }},
        {"ceil", [](C c) -> Values { return rounding("CEIL", c); }},
        {"cos", [](C c) -> Values { return unary("COS", c); }},
        {"div.Tensor", [](C c) -> Values { return arithmetic("DIV", c); }},
        {"eq.Tensor", [](C c) -> Values { return comparison("EQUAL", c); }},
        {"exp", [](C c) -> Values { return unary("EXP", c); }},
        {"floor", [](C c) -> Values { return rounding("FLOOR", c); }},
        {"ge.Tensor", [](C c) -> Values { return comparison("GREATER_EQUAL", c); }},
        {"gelu", gelu},
        {"gt.Tensor", [](C c) -> Values { return comparison("GREATER", c); }},
        {"hardswish", [](C c) -> Values { return unary("HARD_SWISH", c); }},
        {"hardtanh", hardtanh},
        {"le.Tensor", [](C c) -> Values { return comparison("LESS_EQUAL", c); }},
        {"log", [](C c) -> Values { return unary("LOG", c); }},
        {"logical_and", [](C c) -> Values { return logic("LOGICAL_AND", c); }},
        {"logical_not", [](C c) -> Values { return unary("LOGICAL_NOT", c); }},
        {"logical_or", [](C c) -> Values { return logic("LOGICAL_OR", c); }},
        {"lt.Tensor", [](C c) -> Values { return comparison("LESS", c); }},
        {"maximum", [](C c) -> Values { return arithmetic("MAXIMUM", c); }},
        {"minimum", [](C c) -> Values { return arithmetic("MINIMUM", c); }},
        {"mul.Tensor", [](C c) -> Values { return arithmetic("MUL", c); }},
        {"ne.Tensor", [](C c) -> Values { return comparison("NOT_EQUAL", c); }},
        {"neg", negate},
        {"pow.Tensor_Tensor", [](C c) -> Values { return arithmetic("POW", c); }},
        {"relu", relu},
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
    return rows;
}

} // namespace fxsleuth::builtin
