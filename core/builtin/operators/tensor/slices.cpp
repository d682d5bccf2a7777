#include "core/builtin/operators/math/primitives.h"
#include "core/builtin/operators/tensor/primitives.h"
#include "core/builtin/operators/tensor/tables.h"

namespace fxsleuth::builtin {
namespace {

using namespace aten;

/// The export has guarded the sign of each index that follows from the inputs' sizes, so the example's holds.
bool countsFromEnd(const Size& index) {
    return index.example() ? *index.example() < 0 : index < 0;
}

Size wrapped(const Size& index, const Size& size) {
    return countsFromEnd(index) ? index + size : index;
}

/// A slice's bound by Python's rules.
Size bound(const Size& given, const Size& size) {
    // No axis is this long, and a formula with such a number in it could overflow.
    constexpr int64_t kFar = int64_t{1} << 31;
    if (given.isFixed() && (given >= kFar || given <= -kFar))
        return given > 0 ? size : Size(0);
    return countsFromEnd(given) ? larger(given + size, 0) : smaller(given, size);
}

/// Where a slice of `count` elements starts. Sparing the clamp keeps most bounds constant.
Size startOf(const Call& call, const Size& size, const Size& count) {
    if (!call.has("start"))
        return 0;
    const Size given = call.size("start");
    if (countsFromEnd(given))
        return count == -given ? size + given : bound(given, size);
    return count.example().value_or(0) > 0 ? given : bound(given, size);
}

/// Whether the argument is a number or a tensor that the data decide, whose sign is thus unknown.
bool comesFromData(const Call& call, std::string_view name) {
    const auto* value = call.has(name) ? call[name].as<ValueRef>() : nullptr;
    return value != nullptr &&
           (call.builder.graph().typeOf(value->name).isTensor() || !call.size(name).example());
}

/// Like `bound`, on tensors.
Value boundInData(const Argument& given, const Value& size) {
    const Value place = operand(*size.builder, given, DType::Int64);
    return where(compare("lt", place, 0), maximum(place + size, 0), minimum(place, size));
}

Value sizeAsTensor(const Value& x, int64_t axis) {
    return operand(*x.builder, x.builder->number(x.size(axis)), DType::Int64);
}

/// The places of a slice whose bounds or whose length the data decide.
Value placesInData(const Value& size, const Argument& first, const Argument& last, int64_t step,
                   const Size& count) {
    const Value start = boundInData(first.isNone() ? Argument(0) : first, size);
    const Value end = last.isNone() ? size : boundInData(last, size);
    if (step == 1)
        return positionsUpTo(maximum(end - start, 0), count) + start;
    return positionsUpTo(floorDivide(maximum(end - start, 0) + (step - 1), step), count) * step + start;
}

Values sliceOf(const Call& call) {
    const Value x = call.input();
    const int64_t axis = x.axis(call.integer("dim"));
    const Size count = call.shape().at(axis);
    const int64_t step = call.integer("step");
    if (count == x.size(axis))
        return x;
    if (!count.example() || comesFromData(call, "start"))
        return take(x, axis, placesInData(sizeAsTensor(x, axis), call["start"], call["end"], step, count));
    return slice(x, axis, startOf(call, x.size(axis), count), count, step);
}

/// A position that may count from the end.
Value placeInData(const Call& call, std::string_view name, const Size& size) {
    return wrapIndices(operand(call.builder, call[name], DType::Int64), size);
}

Values narrow(const Call& call) {
    const Value x = call.input();
    const int64_t axis = x.axis(call.integer("dim"));
    const Size length = call.size("length");
    if (comesFromData(call, "start"))
        return take(x, axis, positions(call.builder, length) + placeInData(call, "start", x.size(axis)));
    return slice(x, axis, wrapped(call.size("start"), x.size(axis)), length);
}

Values selectFrom(const Call& call) {
    const Value x = call.input();
    const int64_t axis = x.axis(call.integer("dim"));
    if (comesFromData(call, "index"))
        return take(x, axis, placeInData(call, "index", x.size(axis)));
    return selectAt(x, axis, wrapped(call.size("index"), x.size(axis)));
}

/// The results lie side by side along the axis.
Values splitUp(const Call& call) {
    const Value x = call.input();
    const int64_t axis = x.axis(call.integer("dim"));
    Values parts;
    Size start = 0;
    for (size_t i = 0; i < call.node.results.size(); ++i) {
        const Sizes shape = call.shape(i);
        const Size count = shape.size() == x.shape.size() ? shape.at(axis) : Size(1);
        parts.push_back(reshape(slice(x, axis, start, count), shape));
        start += count;
    }
    return parts;
}

/// The cuts need not be in order, so the results may overlap.
Values splitAt(const Call& call, int64_t dim) {
    const Value x = call.input();
    const int64_t axis = x.axis(dim);
    const bool hasCuts = call.has("indices");
    Values parts;
    Size start = 0;
    for (size_t i = 0; i < call.node.results.size(); ++i) {
        if (hasCuts && i > 0)
            start = bound(call.sizes("indices").at(i - 1), x.size(axis));
        const Size count = call.shape(i).at(axis);
        parts.push_back(slice(x, axis, start, count));
        start += count;
    }
    return parts;
}

Values splitAtTensor(const Call& call) {
    const Value x = call.input();
    const int64_t axis = x.axis(call.integer("dim"));
    const Value cuts = call.tensor(1);
    const Value size = sizeAsTensor(x, axis);
    const int64_t count = std::ssize(call.node.results);
    const auto cut = [&](int64_t i) -> Argument {
        if (i == 0 || i == count)
            return {};
        if (cuts.rank() > 0)
            return selectAt(cuts, 0, i - 1);
        // The number of sections decides how many results there are, so it is the program's.
        return call.builder.number(x.size(axis) / count * i + smaller(x.size(axis) % count, i));
    };
    Values parts;
    for (int64_t i = 0; i < count; ++i) {
        const Size length = call.shape(i).at(axis);
        require(cuts.rank() == 0 || cuts.constant() != nullptr || !length.example(),
                "its cuts decide sizes that the program has fixed");
        parts.push_back(take(x, axis, placesInData(size, cut(i), cut(i + 1), 1, length)));
    }
    return parts;
}

Values scatterSlice(const Call& call) {
    const Value x = call.input();
    const Value part = cast(call.tensor("src"), x.dtype);
    const int64_t axis = x.axis(call.integer("dim"));
    if (comesFromData(call, "start")) {
        const Value steps = positions(call.builder, part.size(axis));
        const Value start = boundInData(call["start"], sizeAsTensor(x, axis));
        return updateAt(x, axis, scaled(steps, call["step"]) + start, part);
    }
    return overwrite(x, part, axis, startOf(call, x.size(axis), part.size(axis)), call.integer("step"));
}

Values scatterSelect(const Call& call) {
    const Value x = call.input();
    const int64_t axis = x.axis(call.integer("dim"));
    const Value part = reshape(cast(call.tensor("src"), x.dtype), withSize(x.shape, axis, 1));
    if (comesFromData(call, "index"))
        return updateAt(x, axis, flatten(placeInData(call, "index", x.size(axis))), part);
    return overwrite(x, part, axis, wrapped(call.size("index"), x.size(axis)));
}

Values roll(const Call& call) {
    const Sizes shifts = call.sizes("shifts");
    Shape dims = call["dims"].toInts();
    Value x = call.input();
    if (dims.empty() || x.rank() == 0) {
        x = flatten(x);
        dims = {0};
    }
    for (size_t i = 0; i < dims.size(); ++i) {
        const int64_t axis = x.axis(dims[i]);
        const Size size = x.size(axis);
        const Size moved = shifts.at(i) % size;
        x = concatenate({slice(x, axis, size - moved, moved), slice(x, axis, 0, size - moved)}, axis);
    }
    return reshape(x, call.shape());
}

Values difference(const Call& call) {
    Value x = cast(call.input(), call.dtype());
    const int64_t order = call.integer("n");
    const int64_t axis = x.axis(call.integer("dim"));
    if (order > 0 && call.has("prepend"))
        x = concatenate({cast(call.tensor("prepend"), x.dtype), x}, axis);
    if (order > 0 && call.has("append"))
        x = concatenate({x, cast(call.tensor("append"), x.dtype)}, axis);
    constexpr int64_t kHighestOrder = 1024;
    require(order <= kHighestOrder, "it takes differences more than {} times", kHighestOrder);
    for (int64_t i = 0; i < order; ++i) {
        const Value later = slice(x, axis, 1, x.size(axis) - 1);
        const Value earlier = slice(x, axis, 0, x.size(axis) - 1);
        x = x.dtype == DType::Bool ? compare("ne", later, earlier) : later - earlier;
    }
    return x;
}

} // namespace

std::vector<Decomposition> sliceDecompositions() {
    using C = const Call&;
    return {
        {"slice.Tensor slice_copy.Tensor", sliceOf},
        {"narrow narrow.Tensor narrow_copy", narrow},
        {"select.int select_copy.int", selectFrom},
        {"split.Tensor split.sizes split_copy.Tensor split_with_sizes split_with_sizes_copy "
         "unsafe_split.Tensor unsafe_split_with_sizes chunk unsafe_chunk unbind.int unbind_copy.int",
         splitUp},
        {"tensor_split.sections tensor_split.indices",
         [](C c) -> Values { return splitAt(c, c.integer("dim")); }},
        {"tensor_split.tensor_indices_or_sections", splitAtTensor},
        {"vsplit.int vsplit.array", [](C c) -> Values { return splitAt(c, 0); }},
        {"hsplit.int hsplit.array", [](C c) -> Values { return splitAt(c, c.input().rank() > 1 ? 1 : 0); }},
        {"dsplit.int dsplit.array", [](C c) -> Values { return splitAt(c, 2); }},
        {"slice_scatter", scatterSlice},
        {"select_scatter", scatterSelect},
        {"roll", roll},
        {"diff", difference},
    };
}

} // namespace fxsleuth::builtin
