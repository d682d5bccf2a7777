#include "core/builtin/operators/math/primitives.h"
#include "core/builtin/operators/tensor/primitives.h"
#include "core/builtin/operators/tensor/tables.h"

namespace fxsleuth::builtin {
namespace {

using namespace aten;

Value coordinatesOf(const Call& call) {
    const Value x = call.input();
    return nonzero(reshape(x, padToRank(x.shape, 1)), call.shape().at(0));
}

Values coordinateVectors(const Call& call) {
    const Value coordinates = coordinatesOf(call);
    Values vectors;
    for (int64_t axis = 0; axis < coordinates.size(1); ++axis)
        vectors.push_back(selectAt(coordinates, 1, axis));
    return vectors;
}

Values firstCoordinates(const Call& call) {
    const Value x = call.input();
    const Size count = call.shape().at(0);
    if (x.count() == 0)
        return full(call.builder, call.shape(), call["fill_value"], call.dtype());
    const Value places = firstTruePositions(x, count);
    const Sizes strides = rowMajorStrides(x.shape);
    Values columns;
    for (int64_t axis = 0; axis < x.rank(); ++axis) {
        columns.push_back(remainder(floorDivide(places, call.builder.number(strides[axis])),
                                    call.builder.number(x.shape[axis])));
    }
    const Value total = slice(runningCount(x), 0, x.count() - 1, 1);
    return where(compare("lt", positionsAlong(call.builder, call.shape(), 0), total), stack(columns, 1),
                 call["fill_value"]);
}

Values selectMasked(const Call& call) {
    const Sizes shape = broadcastShapes(call.input().shape, call.tensor("mask").shape);
    if (product(shape) == 0)
        return call.builder.constant(Tensor(call.dtype(), {0}, Buffer()));
    const Value places = nonzero(flatten(expand(call.tensor("mask"), shape)), call.shape().at(0));
    return take(flatten(expand(call.input(), shape)), 0, flatten(places));
}

/// Whether each element differs from the one in the row above. The first row always does.
Value changes(const Value& matrix) {
    const Size rows = matrix.size(0);
    const Value row = positionsAlong(*matrix.builder, matrix.shape, 0);
    const Value above = take(matrix, 0, maximum(flatten(row) - 1, 0));
    return either(compare("ne", matrix, above), compare("eq", reshape(row, {rows, 1}), 0));
}

/// Numbers the distinct elements of each column from 0, in rising order.
Value denseRanks(const Value& matrix) {
    const Sorted sorted = sort(matrix, 0);
    const Value ranks = cumulativeSum(cast(changes(sorted.values), DType::Int64), 0) - 1;
    return reshape(
        sumAt(flatten(ranks), 0, flatten(flatPositions(matrix.shape, 0, sorted.indices)), matrix.count()),
        matrix.shape);
}

/// One column that sorts as the rows do in a dictionary. Each step merges the columns in pairs.
Value sortKeys(Value matrix) {
    while (matrix.size(1) > 1) {
        const Size pairs = (matrix.size(1) + 1) / 2;
        const Value ranks = padAlong(denseRanks(matrix), 1, 0, pairs * 2 - matrix.size(1), 0);
        matrix = slice(ranks, 1, 0, pairs, 2) * matrix.builder->number(matrix.size(0)) +
                 slice(ranks, 1, 1, pairs, 2);
    }
    return matrix;
}

Values distinct(const Call& call, bool sorts) {
    const Value x = call.has("dim") ? call.input() : flatten(call.input());
    const int64_t axis = call.has("dim") ? x.axis(call.integer("dim")) : 0;
    const Size count = x.size(axis);
    const Size kept = call.shape().at(axis);
    Value rows = reshape(moveAxis(x, axis, 0), {count, product(reducedShape(x.shape, {axis}, false))});
    Value order = positions(call.builder, count);
    if (sorts) {
        const Sorted sorted = sort(sortKeys(rows), 0);
        rows = sorted.values;
        order = flatten(sorted.indices);
    }
    const Value starts = any(changes(rows), {1}, false);
    const Value firsts = flatten(nonzero(starts, kept));
    const Value groups = runningCount(starts) - 1;
    Values results{take(x, axis, sorts ? take(order, 0, firsts) : firsts),
                   reshape(sorts ? sumAt(groups, 0, order, count) : groups,
                           call.has("dim") ? Sizes{count} : call.input().shape)};
    if (call.node.results.size() > 2)
        results.push_back(sumAt(full(call.builder, {count}, 1, DType::Int64), 0, groups, kept));
    return results;
}

/// In lexicographic order, as rows of positions.
Values combinations(const Call& call) {
    constexpr size_t kMostPositions = size_t{1} << 22;
    const int64_t size = call.input().count();
    const int64_t length = call.integer("r");
    const int64_t gap = call["with_replacement"].toBool() ? 0 : 1;
    require(length <= int64_t{kMostPositions}, "it has too many combinations");
    if (length == 0 || size <= (length - 1) * gap)
        return call.builder.constant(
            Tensor(call.dtype(), length == 0 ? Shape{0} : Shape{0, length}, Buffer()));
    Shape table;
    Shape row(length, 0);
    for (int64_t changed = 0; changed >= 0;) {
        for (int64_t i = changed + 1; i < length; ++i)
            row[i] = row[i - 1] + gap;
        table.insert(table.end(), row.begin(), row.end());
        require(table.size() <= kMostPositions, "it has too many combinations");
        changed = length - 1;
        while (changed >= 0 && ++row[changed] >= size - (length - 1 - changed) * gap)
            --changed;
    }
    return take(call.input(), 0, reshape(call.builder.integers(table), {std::ssize(table) / length, length}));
}

} // namespace

std::vector<Decomposition> selectionDecompositions() {
    using C = const Call&;
    return {
        {"nonzero argwhere", [](C c) -> Values { return coordinatesOf(c); }},
        {"nonzero_numpy where", coordinateVectors},
        {"nonzero_static", firstCoordinates},
        {"masked_select", selectMasked},
        {"_unique _unique2 unique_dim", [](C c) -> Values { return distinct(c, true); }},
        {"unique_consecutive unique_dim_consecutive", [](C c) -> Values { return distinct(c, false); }},
        {"combinations", combinations},
    };
}

} // namespace fxsleuth::builtin
