#include "core/builtin/operators/math/primitives.h"
#include "core/builtin/operators/tensor/primitives.h"
#include "core/builtin/operators/tensor/tables.h"

#include <algorithm>

namespace fxsleuth::builtin {
namespace {

using namespace aten;

bool isMask(const Value& index) {
    return index.dtype == DType::Bool || index.dtype == DType::UInt8;
}

/// The subscripts of `x[…]`. The indexed axes merge into one, which stays in place if they are neighbours
/// and goes first otherwise.
class Subscripts {
public:
    explicit Subscripts(const Call& call) : m_shape(call.input().shape) {
        Shape indexed;
        Shape others;
        int64_t axis = 0;
        for (const Argument& item : call["indices"].toList()) {
            if (item.isNone()) {
                others.push_back(axis++);
                continue;
            }
            Value index = call.builder.value(item.toValueName());
            const int64_t span = isMask(index) ? index.rank() : 1;
            require(span > 0, "it indexes with a single boolean");
            const Size size = product(subShape(m_shape, axis, axis + span));
            // Where the call's own mask is false, an index may be out of range.
            if (call.has("mask"))
                index = maximum(minimum(index, call.builder.number(size - 1)), call.builder.number(-size));
            m_entries.push_back({index, size});
            for (int64_t i = 0; i < span; ++i)
                indexed.push_back(axis++);
        }
        require(!indexed.empty(), "it has no index");
        while (axis < std::ssize(m_shape))
            others.push_back(axis++);
        m_axis = indexed.back() - indexed.front() + 1 == std::ssize(indexed) ? indexed.front() : 0;
        m_order = others;
        m_order.insert(m_order.begin() + m_axis, indexed.begin(), indexed.end());
        m_axesAfter = std::ssize(others) - m_axis;
    }

    int64_t axis() const { return m_axis; }
    int64_t axesAfter() const { return m_axesAfter; }

    /// The shape of x, with these sizes in place of the indexed axes.
    Sizes shapeWith(const Sizes& middle) const {
        const Sizes moved = permuted(m_shape, m_order);
        const int64_t rank = std::ssize(moved);
        return joinShapes({subShape(moved, 0, m_axis), middle, subShape(moved, rank - m_axesAfter, rank)});
    }

    Value merge(const Value& x) const {
        Size size = 1;
        for (const Entry& entry : m_entries)
            size *= entry.size;
        return reshape(permute(x, m_order), shapeWith({size}));
    }

    Value unmerge(const Value& merged) const {
        return permute(reshape(merged, permuted(m_shape, m_order)), inversePermutation(m_order));
    }

    /// Along the merged axis. `locate` turns a flat mask into its positions.
    Value places(const std::function<Value(const Value& mask)>& locate) const {
        std::optional<Value> merged;
        for (const auto& [index, size] : m_entries) {
            const Value own = isMask(index) ? locate(flatten(index)) : wrapIndices(index, size);
            merged = merged ? *merged * index.builder->number(size) + own : own;
        }
        return merged.value();
    }

    std::optional<Value> onlyMask() const {
        const Value& first = m_entries.front().index;
        return m_entries.size() == 1 && isMask(first) ? std::optional(first) : std::nullopt;
    }

    /// What the indices broadcast to, if each mask selects one element.
    Sizes leastShape() const {
        Sizes shape;
        for (const Entry& entry : m_entries)
            shape = broadcastShapes(shape, isMask(entry.index) ? Sizes{1} : entry.index.shape);
        return shape;
    }

private:
    struct Entry {
        Value index;
        /// Of all the axes that it covers.
        Size size;
    };

    Sizes m_shape;
    std::vector<Entry> m_entries;
    Shape m_order;
    int64_t m_axis = 0;
    int64_t m_axesAfter = 0;
};

/// The positions of a mask's true elements, which number `count`, or one that stands for all.
Value locateKnownCount(const Value& mask, const Size& count) {
    require(count != 1, "its result depends on how many elements its masks select");
    const Value found = firstTruePositions(mask, count);
    // Positions only rise, so this changes nothing but the zeros that follow a single one.
    return maximum(found, slice(found, 0, 0, 1));
}

Values readIndexed(const Call& call) {
    if (call.has("fill") && call.input().count() == 0)
        return full(call.builder, call.shape(), call["fill"], call.dtype());
    const Subscripts subscripts(call);
    const Sizes shape = call.shape();
    const Value places = subscripts.places([&](const Value& mask) {
        const Size& count = shape.at(std::ssize(shape) - subscripts.axesAfter() - 1);
        return count.example() && !subscripts.onlyMask() ? locateKnownCount(mask, count)
                                                         : flatten(nonzero(mask, count));
    });
    const Value taken = take(subscripts.merge(call.input()), subscripts.axis(), places);
    return call.has("mask") ? where(call.tensor("mask"), taken, call["fill"]) : taken;
}

/// With as many axes as the indexed part has. Assignment allows more, if they have size 1.
Value alignValues(const Value& values, int64_t rank) {
    const Sizes shape = padToRank(values.shape, rank);
    return reshape(values, subShape(shape, std::ssize(shape) - rank, std::ssize(shape)));
}

/// No size in this depends on how many elements the mask selects.
Value writeMasked(const Value& x, int64_t axis, const Value& mask, Value values, bool accumulates) {
    if (values.size(axis) != 1) {
        values = replaceMasked(x, axis, mask, expand(values, withSize(x.shape, axis, values.size(axis))));
        if (!accumulates)
            return values;
    }
    const Value chosen = reshape(mask, vectorShape(x.rank(), axis, mask.count()));
    return where(chosen, accumulates ? x + values : values, x);
}

Values writeIndexed(const Call& call) {
    const Subscripts subscripts(call);
    const Value x = subscripts.merge(call.input());
    const int64_t axis = subscripts.axis();
    const bool accumulates = call.has("mask") || call["accumulate"].toBool();
    const Sizes least = subscripts.leastShape();
    const int64_t end = axis + std::ssize(least);
    Value values = cast(call.tensor("values"), x.dtype);
    if (call.has("mask"))
        values = where(call.tensor("mask"), values, 0);
    values = alignValues(values, end + subscripts.axesAfter());
    if (values.count() == 0 || product(least) == 0)
        return call.input();

    const Sizes varying = subShape(values.shape, axis, end);
    if (const std::optional<Value> mask = subscripts.onlyMask())
        return subscripts.unmerge(writeMasked(x, axis, flatten(*mask), values, accumulates));
    const Value places = subscripts.places(
        [&](const Value& mask) { return locateKnownCount(mask, broadcastShapes(least, varying).back()); });
    const Sizes before = subShape(values.shape, 0, axis);
    const Sizes after = subShape(values.shape, end, values.rank());
    if (product(varying) != 1)
        values = expand(values, joinShapes({before, places.shape, after}));
    values = reshape(values, joinShapes({before, {product(subShape(values.shape, axis, end))}, after}));
    return subscripts.unmerge(
        updateAt(x, axis, flatten(places), values, accumulates ? Combine::Sum : Combine::Replace));
}

} // namespace

std::vector<Decomposition> advancedIndexingDecompositions() {
    return {
        {"index.Tensor index.Tensor_hacked_twin _unsafe_index.Tensor _unsafe_masked_index", readIndexed},
        {"index_put index_put.hacked_twin _unsafe_index_put _unsafe_masked_index_put_accumulate",
         writeIndexed},
    };
}

} // namespace fxsleuth::builtin
