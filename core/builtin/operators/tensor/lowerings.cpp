#include "core/builtin/operators/tensor/tables.h"
#include "core/builtin/tfl/movement.h"

namespace fxsleuth::builtin {
namespace {

Values slice(const Call& call) {
    const int64_t axis = call.integer("dim");
    return tfl::sliceAlong(call.input(), axis, call.size("start"), call.shape().at(axis),
                           call.integer("step"));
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

Values flip(const Call& call) {
    Value x = call.input();
    for (const int64_t axis : call["dims"].toInts())
        x = tfl::reverse(x, axis);
    return x;
}

/// The step is 1.
Values overwriteSlice(const Call& call) {
    return tfl::updateSlice(call.input(), call.tensor("src"), call.integer("dim"),
                            tfl::integers(call.builder, {call.size("start")}));
}

/// The indices are consecutive.
Values overwriteRun(const Call& call) {
    const Value start = tfl::cast(tfl::slice(call.tensor("index"), {0}, {1}), DType::Int32);
    return tfl::updateSlice(call.input(), call.tensor("source"), call.integer("dim"), start);
}

/// Along the first axis.
Values sumRows(const Call& call) {
    const Value index = call.tensor("index");
    const Value column = tfl::reshape(tfl::cast(index, DType::Int32), {index.count(), 1});
    const Value rows = tfl::widen(call.input());
    return tfl::cast(tfl::op("SCATTER_ND", column, {rows, tfl::integers(call.builder, call.shape())},
                             rows.dtype, call.shape()),
                     call.dtype());
}

/// Along the first axis, and with x's own elements. The extremes drop NaN and stop short of infinity.
Values reduceRows(const Call& call) {
    const std::string& reduction = call["reduce"].toString();
    const auto [segments, combination] = reduction == "amax"   ? std::pair("UNSORTED_SEGMENT_MAX", "MAXIMUM")
                                         : reduction == "amin" ? std::pair("UNSORTED_SEGMENT_MIN", "MINIMUM")
                                                               : std::pair("UNSORTED_SEGMENT_PROD", "MUL");
    const Value x = tfl::widen(call.input());
    const Value reduced =
        tfl::op(segments, tfl::widen(call.tensor("source")),
                {tfl::cast(call.tensor("index"), DType::Int32), tfl::number(call.builder, x.size(0))},
                x.dtype, x.shape);
    return tfl::cast(tfl::elementwise(combination, {x, reduced}, x.dtype), call.dtype());
}

/// There is one count, so the result is that many zeros.
Values countedZeros(const Call& call) {
    const Value zero = call.builder.integers({0}, call.dtype());
    return tfl::op("TILE", zero, {call.input()}, call.dtype(), call.shape());
}

} // namespace

std::vector<Lowering> tensorLowerings() {
    using C = const Call&;
    using enum LayoutRole;
    return {
        {"arange", range},
        {"cat", [](C c) -> Values { return tfl::concatenate(c.tensors("tensors"), c.integer("dim")); },
         AlongAxes},
        {"constant_pad_nd", pad, AlongAxes},
        {"expand", [](C c) -> Values { return tfl::broadcast(c.input(), c.shape()); }},
        {"flip", flip, AlongAxes},
        {"index_copy", overwriteRun},
        {"index_reduce", reduceRows},
        {"index_select",
         [](C c) -> Values { return tfl::gather(c.input(), c.integer("dim"), c.tensor("index")); },
         AlongAxes},
        {"index_select_backward", sumRows},
        {"nonzero", [](C c) -> Values { return tfl::op("WHERE", c.input(), {}, DType::Int64, c.shape()); }},
        {"permute", [](C c) -> Values { return tfl::transpose(c.input(), c["dims"].toInts()); }},
        {"repeat_interleave.Tensor", countedZeros},
        {"reshape", [](C c) -> Values { return tfl::reshape(c.input(), c.shape()); }},
        {"scalar_tensor",
         [](C c) -> Values { return tfl::cast(tfl::number(c.builder, c.size("s")), c.dtype()); }},
        {"slice.Tensor", slice, AlongAxes},
        {"slice_scatter", overwriteSlice},
    };
}

} // namespace fxsleuth::builtin
