#include "core/builtin/operators/math/primitives.h"
#include "core/builtin/operators/tensor/primitives.h"
#include "core/builtin/operators/tensor/tables.h"

#include <limits>

namespace fxsleuth::builtin {
namespace {

using namespace aten;

/// For each position up to `length`, how many of the boundaries in its row it has reached.
Value segmentsOf(const Value& boundaries, const Size& length) {
    Builder& builder = *boundaries.builder;
    const Sizes marks{boundaries.size(0), length + 1};
    const Value places =
        flatten(flatPositions(marks, 1, minimum(cast(boundaries, DType::Int64), builder.number(length))));
    const Value counts = sumAt(full(builder, places.shape, 1, DType::Int64), 0, places, product(marks));
    return slice(cumulativeSum(reshape(counts, marks), 1), 1, 0, length);
}

/// Each position, as often as its count says.
Value repeatedPositions(const Value& counts, const Size& total) {
    const Value ends = cumulativeSum(reshape(cast(counts, DType::Int64), {1, counts.count()}), 1);
    defineSize(sum(flatten(cast(counts, DType::Int64)), {0}, false), total);
    return flatten(segmentsOf(ends, total));
}

Values repeatByCounts(const Call& call) {
    const Value x = call.has("dim") ? call.input() : flatten(call.input());
    const int64_t axis = call.has("dim") ? x.axis(call.integer("dim")) : 0;
    const Value counts = expand(flatten(call.tensor("repeats")), {x.size(axis)});
    return take(x, axis, repeatedPositions(counts, call.shape().at(axis)));
}

double neutralOf(Combine how) {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    switch (how) {
    case Combine::Product: return 1;
    case Combine::Maximum: return -kInfinity;
    case Combine::Minimum: return kInfinity;
    default: return 0;
    }
}

Values reduceSegments(const Call& call) {
    Builder& builder = call.builder;
    const Value x = call.input();
    const int64_t axis = x.axis(call.integer("axis"));
    const Size outer = product(subShape(x.shape, 0, axis));
    const Size inner = product(subShape(x.shape, axis + 1, x.rank()));
    const Size count = call.shape().at(axis);
    const Value offsets =
        call.has("offsets")
            ? reshape(cast(call.tensor("offsets"), DType::Int64), {outer, count + 1})
            : padAlong(cumulativeSum(reshape(cast(call.tensor("lengths"), DType::Int64), {outer, count}), 1),
                       1, 1, 0, 0);

    // A segment more at each end takes what belongs to none.
    const Combine how = combinationNamed(call["reduce"].toString());
    const Value places = flatten(flatPositions({outer, count + 2}, 1, segmentsOf(offsets, x.size(axis))));
    const Value start = full(builder, {outer * (count + 2), inner},
                             call.has("initial") ? call["initial"] : Argument(neutralOf(how)), x.dtype);
    const Value all = updateAt(start, 0, places, reshape(x, {outer * x.size(axis), inner}),
                               how == Combine::Mean ? Combine::Sum : how);
    const Value reduced = slice(reshape(all, {outer, count + 2, inner}), 1, 1, count);
    if (how != Combine::Mean)
        return reshape(reduced, call.shape());
    const Value lengths = unsqueeze(slice(offsets, 1, 1, count) - slice(offsets, 1, 0, count), 2);
    const Argument ifEmpty = call.has("initial") ? call["initial"] : std::numeric_limits<double>::quiet_NaN();
    return reshape(where(compare("gt", lengths, 0), reduced / lengths, ifEmpty), call.shape());
}

Values embedBags(const Call& call) {
    enum Mode : uint8_t { Sum, Mean, Max };
    Builder& builder = call.builder;
    const Value table = call.input();
    const Value indices = call.tensor("indices");
    const Size count = call.shape().at(0);
    if (indices.count() == 0)
        return full(builder, call.shape(), 0, call.dtype());
    // Padding goes to a bag in front, and what follows a last offset to one behind.
    const Value offsets = call.tensor("offsets");
    Value bags = flatten(segmentsOf(reshape(offsets, {1, offsets.count()}), indices.count()));
    if (call.has("padding_idx")) {
        const int64_t padding = call.integer("padding_idx");
        const bool countsFromEnd = padding < 0 && call.node.op == "aten.embedding_bag.padding_idx";
        if (padding >= 0 || countsFromEnd)
            bags = where(compare("ne", indices,
                                 builder.number(countsFromEnd ? table.size(0) + padding : Size(padding))),
                         bags, 0);
    }
    Value rows = take(table, 0, indices);
    if (call.has("per_sample_weights"))
        rows = rows * unsqueeze(call.tensor("per_sample_weights"), 1);
    const int64_t mode = call.integer("mode");
    const Value zeros = full(builder, withSize(call.shape(), 0, count + 2), 0, table.dtype);
    const Value reduced =
        mode == Sum ? sumAt(rows, 0, bags, count + 2)
                    : updateAt(zeros, 0, bags, rows, mode == Mean ? Combine::Mean : Combine::Maximum, false);
    return slice(reduced, 0, 1, count);
}

Values embeddingGradient(const Call& call) {
    const Value indices = flatten(call.tensor("indices"));
    const Size count = call.shape().at(0);
    Value rows = reshape(call.input(), {indices.count(), call.shape().at(1)});
    if (call["scale_grad_by_freq"].toBool()) {
        const Value uses = sumAt(full(call.builder, indices.shape, 1, DType::Int32), 0, indices, count);
        rows = rows / unsqueeze(take(uses, 0, indices), 1);
    }
    return sumAt(where(unsqueeze(compare("ne", indices, call["padding_idx"]), 1), rows, 0), 0, indices,
                 count);
}

/// Shortens the rows that are looked up, if they are too long.
Values renormalise(const Call& call) {
    constexpr double kEpsilon = 1e-7;
    const Value table = call.input();
    const Value indices = wrapIndices(flatten(call.tensor("indices")), table.size(0));
    const double limit = call["max_norm"].toDouble();
    const Value rows = take(table, 0, indices);
    const Value norms = vectorNorm(rows, call["norm_type"].toDouble(), {1}, true);
    return updateAt(table, 0, indices,
                    where(compare("gt", norms, limit), rows * (limit / (norms + kEpsilon)), rows));
}

} // namespace

std::vector<Decomposition> segmentDecompositions() {
    using C = const Call&;
    return {
        {"repeat_interleave.Tensor",
         [](C c) -> Values { return cast(repeatedPositions(c.input(), c.shape().at(0)), c.dtype()); }},
        {"repeat_interleave.self_Tensor", repeatByCounts},
        {"segment_reduce", reduceSegments},
        {"embedding_bag embedding_bag.padding_idx _embedding_bag _embedding_bag_forward_only", embedBags},
        {"embedding_dense_backward", embeddingGradient},
        {"embedding_renorm", renormalise},
    };
}

} // namespace fxsleuth::builtin
