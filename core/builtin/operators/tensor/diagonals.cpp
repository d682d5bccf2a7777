#include "core/builtin/operators/tensor/primitives.h"
#include "core/builtin/operators/tensor/tables.h"

namespace fxsleuth::builtin {
namespace {

using namespace aten;

/// The order that puts the call's two axes last, in a tensor like x.
Shape matrixOrder(const Call& call, const Value& x) {
    const int64_t rowAxis = x.axis(call.integer("dim1"));
    const int64_t columnAxis = x.axis(call.integer("dim2"));
    Shape order = firstIntegers(x.rank());
    std::erase(order, rowAxis);
    std::erase(order, columnAxis);
    order.insert(order.end(), {rowAxis, columnAxis});
    return order;
}

Values diagonal(const Call& call) {
    return diagonalOf(permute(call.input(), matrixOrder(call, call.input())), call.integer("offset"));
}

Values embed(const Call& call) {
    if (call.input().count() == 0)
        return full(call.builder, call.shape(), 0, call.dtype());
    const Value squares = embedDiagonal(call.input(), call.integer("offset"));
    return permute(squares, inversePermutation(matrixOrder(call, squares)));
}

Values diagonalOrSquare(const Call& call) {
    const Value x = call.input();
    const int64_t offset = call.integer("diagonal");
    return x.rank() == 1 ? embedDiagonal(x, offset) : diagonalOf(x, offset);
}

Values scatterDiagonal(const Call& call) {
    const Value source = cast(call.tensor("src"), call.dtype());
    if (source.count() == 0)
        return call.input();
    const Shape order = matrixOrder(call, call.input());
    const Value x = permute(call.input(), order);
    const int64_t offset = call.integer("offset");
    // Each row holds at most one element of the diagonal.
    const int64_t axis = source.rank() - 1;
    const int64_t skipped = std::max<int64_t>(-offset, 0);
    const Value byRow = padAlong(source, axis, skipped, x.size(-2) - skipped - source.size(axis), 0);
    return permute(
        where(diagonalMask(call.builder, x.size(-2), x.size(-1), offset), unsqueeze(byRow, axis + 1), x),
        inversePermutation(order));
}

Value triangle(std::string_view comparison, const Call& call) {
    const Value x = call.input();
    const Sizes matrix{x.size(-2), x.size(-1)};
    const Value limit = positionsAlong(call.builder, matrix, 0) + call["diagonal"];
    return where(compare(comparison, positionsAlong(call.builder, matrix, 1), limit), x, 0);
}

} // namespace

std::vector<Decomposition> diagonalDecompositions() {
    using C = const Call&;
    return {
        {"diagonal diagonal_copy linalg_diagonal", diagonal},
        {"diag_embed", embed},
        {"diag", diagonalOrSquare},
        {"diagflat", [](C c) -> Values { return embedDiagonal(flatten(c.input()), c.integer("offset")); }},
        {"diagonal_scatter", scatterDiagonal},
        {"tril", [](C c) -> Values { return triangle("le", c); }},
        {"triu", [](C c) -> Values { return triangle("ge", c); }},
    };
}

} // namespace fxsleuth::builtin
