#include "core/builtin/lowerings/tfl.h"
#include "core/builtin/rules.h"

namespace fxsleuth::builtin {
namespace {

/// Three axes: all that come before `axis`, itself, and all that come after.
Shape around(const Shape& shape, int64_t axis) {
    return {elementCount(subShape(shape, 0, axis)), shape.at(axis),
            elementCount(subShape(shape, axis + 1, std::ssize(shape)))};
}

Values slice(const Call& call) {
    constexpr int64_t kMaxRank = 5;
    Value x = call.input();
    Shape shape = call.shape();
    int64_t axis = call.integer("dim");
    if (x.rank() > kMaxRank) {
        x = tfl::reshape(x, around(x.shape, axis));
        shape = around(shape, axis);
        axis = 1;
    }
    const Shape start = withSize(Shape(x.rank(), 0), axis, call.integer("start"));
    if (call.integer("step") == 1 || shape[axis] == 1)
        return tfl::reshape(tfl::slice(x, start, shape), call.shape());
    const ArgumentList bounds{
        tfl::integers(call.builder, start),
        tfl::integers(call.builder, withSize(x.shape, axis, call.integer("end"))),
        tfl::integers(call.builder, withSize(Shape(x.rank(), 1), axis, call.integer("step")))};
    return tfl::reshape(tfl::op("STRIDED_SLICE", x, bounds, x.dtype, shape), call.shape());
}

Values concatenate(const Call& call) {
    const Values parts = call.tensors("tensors");
    return tfl::op("CONCATENATION", parts.at(0), ArgumentList(parts.begin() + 1, parts.end()), call.dtype(),
                   call.shape(), {{"axis", call["dim"]}});
}

Values pad(const Call& call) {
    const Shape amounts = call["pad"].toInts();
    Shape before;
    Shape after;
    for (size_t i = amounts.size(); i > 0; i -= 2) {
        before.push_back(amounts[i - 2]);
        after.push_back(amounts[i - 1]);
    }
    return tfl::pad(call.input(), before, after, call["value"]);
}

Values gather(const Call& call) {
    return tfl::op("GATHER", call.input(), {call.tensor("index")}, call.dtype(), call.shape(),
                   {{"axis", call["dim"]}});
}

Value reduce(std::string_view name, const Call& call) {
    const Value x = tfl::widen(call.input());
    return tfl::cast(tfl::op(name, x, {tfl::integers(call.builder, call["dim"].toInts())}, x.dtype,
                             call.shape(), {{"keep_dims", call["keepdim"]}}),
                     call.dtype());
}

Value findExtreme(std::string_view name, const Call& call) {
    return tfl::op(name, tfl::widen(call.input()), {tfl::integers(call.builder, {call.integer("dim")})},
                   DType::Int64, call.shape(), {{"output_type", std::string("INT64")}});
}

Values cumulativeSum(const Call& call) {
    const Value x = tfl::widen(call.input());
    return tfl::cast(tfl::op("CUMSUM", x, {call.builder.scalar(call["dim"], DType::Int32)}, x.dtype, x.shape),
                     call.dtype());
}

} // namespace

std::vector<Lowering> tensorLowerings() {
    using C = const Call&;
    using enum LayoutRole;
    return {
        {"amax", [](C c) -> Values { return reduce("REDUCE_MAX", c); }, AlongAxes},
        {"amin", [](C c) -> Values { return reduce("REDUCE_MIN", c); }, AlongAxes},
        {"argmax", [](C c) -> Values { return findExtreme("ARG_MAX", c); }},
        {"argmin", [](C c) -> Values { return findExtreme("ARG_MIN", c); }},
        {"cat", concatenate, AlongAxes},
        {"constant_pad_nd", pad, AlongAxes},
        {"cumsum", cumulativeSum, AlongAxes},
        {"expand", [](C c) -> Values { return tfl::broadcast(c.input(), c.shape()); }},
        {"index_select", gather, AlongAxes},
        {"mean.dim", [](C c) -> Values { return reduce("MEAN", c); }, AlongAxes},
        {"permute", [](C c) -> Values { return tfl::transpose(c.input(), c["dims"].toInts()); }},
        {"reshape", [](C c) -> Values { return tfl::reshape(c.input(), c.shape()); }},
        {"slice.Tensor", slice, AlongAxes},
        {"sum.dim_IntList", [](C c) -> Values { return reduce("SUM", c); }, AlongAxes},
    };
}

} // namespace fxsleuth::builtin
