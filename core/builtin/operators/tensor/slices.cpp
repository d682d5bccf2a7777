#include "core/builtin/operators/tensor/primitives.h"
#include "core/builtin/operators/tensor/tables.h"

namespace fxsleuth::builtin {
namespace {

using namespace aten;

Size wrapped(const Size& index, const Size& size) {
    return index < 0 ? index + size : index;
}

/// A slice's bound by Python's rules.
Size bound(const Size& given, const Size& size) {
    // No axis is this long, and a formula with such a number in it could overflow.
    constexpr int64_t kFar = int64_t{1} << 31;
    if (given.isFixed() && (given >= kFar || given <= -kFar))
        return given > 0 ? size : Size(0);
    return given < 0 ? larger(given + size, 0) : smaller(given, size);
}

/// Where a slice of `count` elements starts. Sparing the clamp keeps most bounds constant.
Size startOf(const Call& call, const Size& size, const Size& count) {
    if (!call.has("start"))
        return 0;
    const Size given = call.size("start");
    if (count == 0 || given < 0 || (count.isFixed() && given == size - count))
        return count == -given ? size + given : bound(given, size);
    return count.example().value_or(0) > 0 ? given : bound(given, size);
}

Values sliceOf(const Call& call) {
    const Value x = call.input();
    const int64_t axis = x.axis(call.integer("dim"));
    const Size count = call.shape().at(axis);
    return slice(x, axis, startOf(call, x.size(axis), count), count,
                 call.has("step") ? call.integer("step") : 1);
}

Values narrowFromTensor(const Call& call) {
    const Value x = call.input();
    const int64_t axis = x.axis(call.integer("dim"));
    return take(x, axis,
                positions(call.builder, call.size("length")) + wrapIndices(call.tensor("start"), x.size(axis)));
}

Values selectFrom(const Call& call) {
    const Value x = call.input();
    const int64_t axis = x.axis(call.integer("dim"));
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

Values scatterSlice(const Call& call) {
    const Value x = call.input();
    const Value part = cast(call.tensor("src"), x.dtype);
    const int64_t axis = x.axis(call.integer("dim"));
    return overwrite(x, part, axis, startOf(call, x.size(axis), part.size(axis)), call.integer("step"));
}

Values scatterSelect(const Call& call) {
    const Value x = call.input();
    const int64_t axis = x.axis(call.integer("dim"));
    const Value part = reshape(cast(call.tensor("src"), x.dtype), withSize(x.shape, axis, 1));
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
        // Either of two slices could be empty for some inputs, which XNNPACK does not allow.
        x = moved.isFixed() && size.isFixed()
                ? concatenate({slice(x, axis, size - moved, moved), slice(x, axis, 0, size - moved)}, axis)
                : slice(concatenate({x, x}, axis), axis, size - moved, size);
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
        {"slice.Tensor slice_copy.Tensor narrow narrow_copy", sliceOf},
        {"narrow.Tensor", narrowFromTensor},
        {"select.int select_copy.int", selectFrom},
        {"split.Tensor split.sizes split_copy.Tensor split_with_sizes split_with_sizes_copy unsafe_split.Tensor "
         "unsafe_split_with_sizes chunk unsafe_chunk unbind.int unbind_copy.int",
         splitUp},
        {"tensor_split.sections tensor_split.indices",
         [](C c) -> Values { return splitAt(c, c.integer("dim")); }},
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
