#include "core/builtin/aten.h"
#include "core/builtin/operators/tensor/tables.h"

#include <algorithm>

namespace fxsleuth::builtin {
namespace {

using namespace aten;

/// A slice's bound by Python's rules.
int64_t bound(const Call& call, const char* name, int64_t size, int64_t fallback) {
    const int64_t given = call.has(name) ? call.integer(name) : fallback;
    return std::clamp<int64_t>(given < 0 ? given + size : given, 0, size);
}

int64_t wrapped(int64_t index, int64_t size) {
    return index < 0 ? index + size : index;
}

Value takeAt(const Value& x, int64_t axis, const Shape& positions) {
    return take(x, axis, x.builder->integers(positions));
}

Values sliceOf(const Call& call) {
    const Value x = call.input();
    const int64_t axis = x.axis(call.integer("dim"));
    const int64_t step = call.has("step") ? call.integer("step") : 1;
    return slice(x, axis, bound(call, "start", x.size(axis), 0), call.shape().at(axis), step);
}

Values selectFrom(const Call& call) {
    const Value x = call.input();
    const int64_t axis = x.axis(call.integer("dim"));
    return reshape(slice(x, axis, wrapped(call.integer("index"), x.size(axis)), 1), call.shape());
}

/// The results lie side by side along the axis.
Values splitUp(const Call& call) {
    const Value x = call.input();
    const int64_t axis = x.axis(call.integer("dim"));
    Values parts;
    int64_t start = 0;
    for (size_t i = 0; i < call.node.results.size(); ++i) {
        const Shape shape = call.shape(i);
        const int64_t count = shape.size() == x.shape.size() ? shape.at(axis) : 1;
        parts.push_back(reshape(slice(x, axis, start, count), shape));
        start += count;
    }
    return parts;
}

Value overwrite(const Value& x, const Value& part, int64_t axis, int64_t start, int64_t step) {
    const int64_t size = x.size(axis);
    const int64_t count = part.size(axis);
    if (step == 1)
        return concatenate(
            {slice(x, axis, 0, start), part, slice(x, axis, start + count, size - start - count)}, axis);
    Shape positions = firstIntegers(size);
    for (int64_t i = 0; i < count; ++i)
        positions.at(start + i * step) = size + i;
    return takeAt(concatenate({x, part}, axis), axis, positions);
}

Values scatterSlice(const Call& call) {
    const Value x = call.input();
    const int64_t axis = x.axis(call.integer("dim"));
    return overwrite(x, cast(call.tensor("src"), x.dtype), axis, bound(call, "start", x.size(axis), 0),
                     call.integer("step"));
}

Values scatterSelect(const Call& call) {
    const Value x = call.input();
    const int64_t axis = x.axis(call.integer("dim"));
    const Value part = reshape(cast(call.tensor("src"), x.dtype), withSize(x.shape, axis, 1));
    return overwrite(x, part, axis, wrapped(call.integer("index"), x.size(axis)), 1);
}

Values join(const Call& call) {
    const Value result = call.builder.value(call.node.results.at(0));
    const int64_t axis = result.axis(call.integer("dim"));
    Values parts = call.tensors("tensors");
    for (Value& part : parts) {
        part = cast(part, result.dtype);
        if (call.node.op == "aten.stack.default")
            part = reshape(part, withSize(result.shape, axis, 1));
    }
    return concatenate(parts, axis);
}

Values repeat(const Call& call) {
    const Shape shape = call.shape();
    Value x = reshape(call.input(), padToRank(call.input().shape, shape.size()));
    for (int64_t axis = 0; axis < x.rank(); ++axis) {
        const int64_t outer = elementCount(subShape(x.shape, 0, axis));
        const Value rows = reshape(x, {outer, 1, x.count() / outer});
        if (shape[axis] != x.shape[axis])
            x = reshape(expand(rows, withSize(rows.shape, 1, shape[axis] / x.shape[axis])),
                        withSize(x.shape, axis, shape[axis]));
    }
    return x;
}

Values roll(const Call& call) {
    const Shape shifts = call["shifts"].toInts();
    Shape dims = call["dims"].toInts();
    Value x = call.input();
    if (dims.empty() || x.rank() == 0) {
        x = reshape(x, {x.count()});
        dims = {0};
    }
    for (size_t i = 0; i < dims.size(); ++i) {
        const int64_t axis = x.axis(dims[i]);
        const int64_t size = x.size(axis);
        const int64_t moved = wrapped(shifts.at(i) % size, size);
        x = concatenate({slice(x, axis, size - moved, moved), slice(x, axis, 0, size - moved)}, axis);
    }
    return reshape(x, call.shape());
}

Values flip(const Call& call) {
    Value x = call.input();
    for (const int64_t dim : call["dims"].toInts()) {
        Shape positions = firstIntegers(x.size(dim));
        std::ranges::reverse(positions);
        if (positions.size() > 1)
            x = takeAt(x, x.axis(dim), positions);
    }
    return x;
}

/// Where an element of the padded axis comes from; `position` may lie outside the original.
int64_t paddingSource(std::string_view mode, int64_t position, int64_t size) {
    if (mode == "circular")
        return wrapped(position % size, size);
    if (mode == "replicate")
        return std::clamp<int64_t>(position, 0, size - 1);
    return position < size ? std::abs(position) : 2 * (size - 1) - position;
}

Value padWith(std::string_view mode, const Call& call) {
    Value x = call.input();
    const Shape amounts = call.argument(1).toInts();
    Shape before(x.rank(), 0);
    Shape after(x.rank(), 0);
    for (int64_t i = 0; i < std::ssize(amounts) / 2; ++i) {
        before.at(x.axis(-1 - i)) = amounts[2 * i];
        after.at(x.axis(-1 - i)) = amounts[2 * i + 1];
    }
    if (mode == "constant")
        return pad(x, before, after, call.has("value") ? call["value"] : Argument(0));
    for (int64_t axis = 0; axis < x.rank(); ++axis) {
        if (before[axis] == 0 && after[axis] == 0)
            continue;
        require(mode != "circular" || (before[axis] >= 0 && after[axis] >= 0),
                "its circular padding is negative");
        Shape positions = firstIntegers(call.shape().at(axis));
        for (int64_t& position : positions)
            position = paddingSource(mode, position - before[axis], x.size(axis));
        x = takeAt(x, axis, positions);
    }
    return x;
}

Values indexSelect(const Call& call) {
    const Value x = reshape(call.input(), padToRank(call.input().shape, 1));
    return reshape(take(x, x.axis(call.integer("dim")), call.tensor("index")), call.shape());
}

/// Turns the indices into positions in the flattened tensor.
Values gather(const Call& call) {
    const Value x = call.input();
    const Value index = call.tensor("index");
    const Shape strides = contiguousStrides(padToRank(x.shape, 1));
    const int64_t gathered = x.axis(call.integer("dim"));
    Value positions = index * strides.at(gathered);
    for (int64_t axis = 0; axis < index.rank(); ++axis) {
        if (axis == gathered || index.size(axis) == 1)
            continue;
        const Value offsets = call.builder.integers(firstIntegers(index.size(axis))) * strides.at(axis);
        positions = positions + reshape(offsets, withSize(Shape(index.rank(), 1), axis, index.size(axis)));
    }
    return take(reshape(x, {x.count()}), 0, positions);
}

/// Merges the indexed axes into one. They stay in place if they are neighbours, and go first otherwise.
Values indexWithTensors(const Call& call) {
    const Value x = call.input();
    const ArgumentList& indices = call["indices"].toList();
    Shape indexed;
    Shape others;
    std::optional<Value> positions;
    for (int64_t axis = 0; axis < x.rank(); ++axis) {
        if (axis >= std::ssize(indices) || indices[axis].isNone()) {
            others.push_back(axis);
            continue;
        }
        Value index = call.builder.value(indices[axis].toValueName());
        require(index.dtype == DType::Int64 || index.dtype == DType::Int32, "it indexes with a mask");
        index = cast(index, DType::Int64);
        index = where(compare("lt", index, 0), index + x.size(axis), index);
        positions = positions ? *positions * x.size(axis) + index : index;
        indexed.push_back(axis);
    }
    require(positions.has_value(), "it has no index");
    const int64_t count = std::ssize(indexed);
    const int64_t first = indexed.back() - indexed.front() + 1 == count ? indexed.front() : 0;
    const Value moved = permute(
        x, joinShapes({subShape(others, 0, first), indexed, subShape(others, first, std::ssize(others))}));
    const Shape merged = joinShapes({subShape(moved.shape, 0, first),
                                     {elementCount(subShape(moved.shape, first, first + count))},
                                     subShape(moved.shape, first + count, x.rank())});
    return take(reshape(moved, merged), first, *positions);
}

Value triangle(std::string_view comparison, const Call& call) {
    const Value x = call.input();
    const Value rows = reshape(call.builder.integers(firstIntegers(x.size(-2))), {x.size(-2), 1});
    const Value columns = call.builder.integers(firstIntegers(x.size(-1)));
    return where(compare(comparison, columns, rows + call["diagonal"]), x, 0);
}

Values difference(const Call& call) {
    Value x = cast(call.input(), call.dtype());
    require(x.dtype != DType::Bool, "it takes differences of bool");
    const int64_t axis = x.axis(call.integer("dim"));
    if (call.has("prepend"))
        x = concatenate({cast(call.tensor("prepend"), x.dtype), x}, axis);
    if (call.has("append"))
        x = concatenate({x, cast(call.tensor("append"), x.dtype)}, axis);
    for (int64_t i = 0; i < call.integer("n"); ++i)
        x = slice(x, axis, 1, x.size(axis) - 1) - slice(x, axis, 0, x.size(axis) - 1);
    return x;
}

Values pixelShuffle(const Call& call) {
    const Value x = call.input();
    const int64_t factor = call.integer("upscale_factor");
    const int64_t planes = x.count() / (factor * factor * x.size(-2) * x.size(-1));
    return reshape(permute(reshape(x, {planes, factor, factor, x.size(-2), x.size(-1)}), {0, 3, 1, 4, 2}),
                   call.shape());
}

Value filled(const Call& call, const Argument& content) {
    return full(call.builder, call.shape(), content, call.dtype());
}

} // namespace

std::vector<Decomposition> movementDecompositions() {
    using C = const Call&;
    const Rule reshaped = [](C c) -> Values { return reshape(c.input(), c.shape()); };
    return {
        {"alias clone contiguous detach lift_fresh lift_fresh_copy", reshaped},
        {"view view_as view_copy _unsafe_view reshape reshape_as flatten.using_ints unflatten.int ravel",
         reshaped},
        {"squeeze squeeze.dim squeeze.dims unsqueeze", reshaped},
        {"permute", [](C c) -> Values { return permute(c.input(), c["dims"].toInts()); }},
        {"transpose.int",
         [](C c) -> Values { return transpose(c.input(), c.integer("dim0"), c.integer("dim1")); }},
        {"t", [](C c) -> Values { return transpose(c.input(), 0, -1); }},
        {"mT", [](C c) -> Values { return transpose(c.input(), -2, -1); }},
        {"expand expand_as broadcast_to", [](C c) -> Values { return expand(c.input(), c.shape()); }},
        {"repeat tile", repeat},
        {"slice.Tensor narrow", sliceOf},
        {"select.int", selectFrom},
        {"split.Tensor split_with_sizes chunk unbind.int", splitUp},
        {"slice_scatter", scatterSlice},
        {"select_scatter", scatterSelect},
        {"cat concat stack", join},
        {"roll", roll},
        {"flip", flip},
        {"pad", [](C c) -> Values { return padWith(c["mode"].toString(), c); }},
        {"constant_pad_nd", [](C c) -> Values { return padWith("constant", c); }},
        {"reflection_pad1d reflection_pad2d", [](C c) -> Values { return padWith("reflect", c); }},
        {"replication_pad1d replication_pad2d", [](C c) -> Values { return padWith("replicate", c); }},
        {"embedding", [](C c) -> Values { return take(c.input(), 0, c.tensor("indices")); }},
        {"index_select", indexSelect},
        {"gather", gather},
        {"index.Tensor", indexWithTensors},
        {"tril", [](C c) -> Values { return triangle("le", c); }},
        {"triu", [](C c) -> Values { return triangle("ge", c); }},
        {"diff", difference},
        {"pixel_shuffle", pixelShuffle},
        {"copy fill.Scalar fill.Tensor", [](C c) -> Values { return filled(c, c.argument(1)); }},
        {"full full_like new_full", [](C c) -> Values { return filled(c, c["fill_value"]); }},
        {"ones ones_like new_ones", [](C c) -> Values { return filled(c, 1); }},
        {"zero zeros zeros_like new_zeros", [](C c) -> Values { return filled(c, 0); }},
        // Any content is right for these.
        {"empty.memory_format empty_like new_empty", [](C c) -> Values { return filled(c, 0); }},
    };
}

} // namespace fxsleuth::builtin
