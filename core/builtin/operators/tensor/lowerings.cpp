#include "core/builtin/operators/tensor/tables.h"
#include "core/builtin/tfl/tfl.h"

namespace fxsleuth::builtin {
namespace {

/// Three axes: all that come before `axis`, itself, and all that come after.
Sizes around(const Sizes& shape, int64_t axis) {
    return {product(subShape(shape, 0, axis)), shape.at(axis),
            product(subShape(shape, axis + 1, std::ssize(shape)))};
}

Values slice(const Call& call) {
    constexpr int64_t kMaxRank = 5;
    Value x = call.input();
    Sizes shape = call.shape();
    int64_t axis = call.integer("dim");
    if (x.rank() > kMaxRank) {
        x = tfl::reshape(x, around(x.shape, axis));
        shape = around(shape, axis);
        axis = 1;
    }
    const Sizes start = withSize(Shape(x.rank(), 0), axis, call.size("start"));
    if (call.integer("step") == 1 || shape[axis] == 1)
        return tfl::reshape(tfl::slice(x, start, shape), call.shape());
    const ArgumentList bounds{
        tfl::integers(call.builder, start),
        tfl::integers(call.builder, withSize(x.shape, axis, call.size("end"))),
        tfl::integers(call.builder, withSize(Shape(x.rank(), 1), axis, call.integer("step")))};
    return tfl::reshape(tfl::op("STRIDED_SLICE", x, bounds, x.dtype, shape), call.shape());
}

Values concatenate(const Call& call) {
    const Values parts = call.tensors("tensors");
    return tfl::op("CONCATENATION", parts.at(0), ArgumentList(parts.begin() + 1, parts.end()), call.dtype(),
                   call.shape(), {{"axis", call["dim"]}});
}

Values pad(const Call& call) {
    const Sizes amounts = call.sizes("pad");
    Sizes before;
    Sizes after;
    for (size_t i = amounts.size(); i > 0; i -= 2) {
        before.push_back(amounts[i - 2]);
        after.push_back(amounts[i - 1]);
    }
    return tfl::pad(call.input(), before, after, call["value"]);
}

Values range(const Call& call) {
    const auto number = [&](const Size& size) { return tfl::number(call.builder, size); };
    return tfl::cast(
        tfl::op("RANGE", number(0), {number(call.size("end")), number(1)}, DType::Int32, call.shape()),
        call.dtype());
}

Values gather(const Call& call) {
    return tfl::op("GATHER", call.input(), {call.tensor("index")}, call.dtype(), call.shape(),
                   {{"axis", call["dim"]}});
}

} // namespace

std::vector<Lowering> tensorLowerings() {
    using C = const Call&;
    using enum LayoutRole;
    return {
        {"arange", range},
        {"cat", concatenate, AlongAxes},
        {"constant_pad_nd", pad, AlongAxes},
        {"expand", [](C c) -> Values { return tfl::broadcast(c.input(), c.shape()); }},
        {"index_select", gather, AlongAxes},
        {"permute", [](C c) -> Values { return tfl::transpose(c.input(), c["dims"].toInts()); }},
        {"reshape", [](C c) -> Values { return tfl::reshape(c.input(), c.shape()); }},
        {"scalar_tensor",
         [](C c) -> Values { return tfl::cast(tfl::number(c.builder, c.size("s")), c.dtype()); }},
        {"slice.Tensor", slice, AlongAxes},
    };
}

} // namespace fxsleuth::builtin
