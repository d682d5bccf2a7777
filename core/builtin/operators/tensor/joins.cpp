#include "core/builtin/operators/tensor/primitives.h"
#include "core/builtin/operators/tensor/tables.h"

#include <algorithm>

namespace fxsleuth::builtin {
namespace {

using namespace aten;

Values partsOf(const Call& call) {
    Values parts = call.tensors("tensors");
    for (Value& part : parts)
        part = cast(part, call.dtype());
    return parts;
}

int64_t resultAxis(const Call& call) {
    return call.builder.value(call.node.results.at(0)).axis(call.integer("dim"));
}

/// Joins the parts once they have at least `rank` axes. A vector's one axis becomes `vectorAxis`.
Value joinRaised(const Call& call, int64_t axis, int64_t rank, int64_t vectorAxis) {
    Values parts = partsOf(call);
    for (Value& part : parts) {
        if (part.rank() >= rank)
            continue;
        part = reshape(part, part.rank() == 2 ? joinShapes({part.shape, {1}})
                                              : vectorShape(rank, vectorAxis, part.count()));
    }
    return concatenate(parts, axis);
}

/// Pads each part to a whole number of chunks, and joins the chunks of the same number.
Values joinChunks(const Call& call) {
    const int64_t axis = call.shape().size() - 2;
    const int64_t chunks = call.integer("num_chunks");
    Values parts = partsOf(call);
    for (Value& part : parts) {
        const Size length = (part.size(axis) + chunks - 1) / chunks;
        const Size width = length * product(subShape(part.shape, axis + 1, part.rank()));
        part = reshape(padAlong(part, axis, 0, length * chunks - part.size(axis), 0),
                       withSize(call.shape(), axis + 1, width));
    }
    return concatenate(parts, axis + 1);
}

Values padSequences(const Call& call) {
    const int64_t batchAxis = call["batch_first"].toBool() ? 0 : 1;
    const Size length = call.shape().at(1 - batchAxis);
    const bool padsLeft = call.has("padding_side") && call["padding_side"].toString() == "left";
    Values rows = call.tensors("sequences");
    for (Value& row : rows) {
        const Size missing = length - row.size(0);
        row = padAlong(cast(row, call.dtype()), 0, padsLeft ? missing : Size(0), padsLeft ? Size(0) : missing,
                       call["padding_value"]);
    }
    return stack(rows, batchAxis);
}

/// Repeats each element of the axis, or else the axis as a whole.
Value repeatAlong(const Value& x, int64_t axis, const Size& times, bool repeatsEach) {
    if (times == 1)
        return x;
    const int64_t cut = repeatsEach ? axis + 1 : axis;
    const Sizes rows{product(subShape(x.shape, 0, cut)), 1, product(subShape(x.shape, cut, x.rank()))};
    return reshape(expand(reshape(x, rows), withSize(rows, 1, times)),
                   withSize(x.shape, axis, x.size(axis) * times));
}

Values repeat(const Call& call) {
    const size_t rank = call.shape().size();
    const Sizes times = padToRank(call.sizes(call.has("repeats") ? "repeats" : "dims"), rank);
    Value x = reshape(call.input(), padToRank(call.input().shape, rank));
    Sizes grown = x.shape;
    for (int64_t axis = x.rank(); axis-- > 0;) {
        if (x.shape[axis] != 1)
            x = repeatAlong(x, axis, times.at(axis), false);
        grown[axis] *= times.at(axis);
    }
    return expand(x, grown);
}

Values repeatEach(const Call& call) {
    const Value x = call.has("dim") ? call.input() : flatten(call.input());
    const int64_t axis = call.has("dim") ? x.axis(call.integer("dim")) : 0;
    return repeatAlong(reshape(x, padToRank(x.shape, 1)), axis, call.size("repeats"), true);
}

/// Each vector varies along an axis of its own.
Values gridsOf(const Values& vectors) {
    Sizes shape;
    for (const Value& vector : vectors)
        shape.push_back(vector.count());
    Values grids;
    for (int64_t axis = 0; axis < std::ssize(vectors); ++axis)
        grids.push_back(expand(reshape(vectors[axis], vectorShape(shape.size(), axis, shape[axis])), shape));
    return grids;
}

Values meshGrid(const Call& call) {
    Values vectors = call.tensors("tensors");
    if (vectors.size() < 2 || !call.has("indexing") || call["indexing"].toString() != "xy")
        return gridsOf(vectors);
    std::swap(vectors[0], vectors[1]);
    Values grids = gridsOf(vectors);
    std::swap(grids[0], grids[1]);
    return grids;
}

Values cartesianProduct(const Call& call) {
    Values columns = gridsOf(call.tensors("tensors"));
    std::ranges::transform(columns, columns.begin(), flatten);
    return reshape(stack(columns, 1), call.shape());
}

Values blockDiagonal(const Call& call) {
    const Size width = call.shape().at(1);
    Values bands;
    Size start = 0;
    for (const Value& part : partsOf(call)) {
        const Value block = reshape(part, padToRank(part.shape, 2));
        if (block.size(0) != 0)
            bands.push_back(padAlong(block, 1, start, width - start - block.size(1), 0));
        start += block.size(1);
    }
    return concatenate(bands, 0);
}

} // namespace

std::vector<Decomposition> joinDecompositions() {
    using C = const Call&;
    return {
        {"cat concat concatenate prims::cat",
         [](C c) -> Values { return concatenate(partsOf(c), resultAxis(c)); }},
        {"stack _stack", [](C c) -> Values { return stack(partsOf(c), resultAxis(c)); }},
        {"hstack", [](C c) -> Values { return joinRaised(c, c.shape().size() > 1 ? 1 : 0, 1, 0); }},
        {"vstack row_stack", [](C c) -> Values { return joinRaised(c, 0, 2, 1); }},
        {"dstack", [](C c) -> Values { return joinRaised(c, 2, 3, 1); }},
        {"column_stack", [](C c) -> Values { return joinRaised(c, 1, 2, 0); }},
        {"_chunk_cat", joinChunks},
        {"pad_sequence", padSequences},
        {"repeat tile", repeat},
        {"repeat_interleave.self_int", repeatEach},
        {"meshgrid meshgrid.indexing", meshGrid},
        {"cartesian_prod", cartesianProduct},
        {"block_diag", blockDiagonal},
    };
}

} // namespace fxsleuth::builtin
