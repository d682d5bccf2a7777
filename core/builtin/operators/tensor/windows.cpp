#include "core/builtin/operators/tensor/primitives.h"
#include "core/builtin/operators/tensor/tables.h"

namespace fxsleuth::builtin {
namespace {

using namespace aten;

/// How a kernel slides over the padded image, whose elements are numbered in row-major order.
struct Patches {
    Shape padding;
    Sizes padded;
    /// By the kernel's row and column, then by the patch's.
    Value places;
};

Patches patchesOf(const Call& call, const Sizes& image) {
    const Shape kernel = call.perAxis("kernel_size", 2);
    const Shape dilation = call.perAxis("dilation", 2);
    const Shape padding = call.perAxis("padding", 2);
    const Shape stride = call.perAxis("stride", 2);
    const Sizes padded{image.at(0) + 2 * padding[0], image.at(1) + 2 * padding[1]};
    const auto count = [&](size_t i) {
        return (padded[i] - dilation[i] * (kernel[i] - 1) - 1) / stride[i] + 1;
    };
    const Value places =
        stridedPositions(call.builder, {kernel[0], kernel[1], count(0), count(1)},
                         {padded[1] * dilation[0], dilation[1], padded[1] * stride[0], stride[1]});
    return {padding, padded, flatten(places)};
}

Values imageToColumns(const Call& call) {
    const Value x = call.input();
    const Sizes image{x.size(-2), x.size(-1)};
    const auto [padding, padded, places] = patchesOf(call, image);
    const Size planes = product(subShape(x.shape, 0, x.rank() - 2));
    const Sizes margins{0, padding[0], padding[1]};
    const Value framed = pad(reshape(x, joinShapes({{planes}, image})), margins, margins, 0);
    return reshape(take(reshape(framed, {planes, product(padded)}), 1, places), call.shape());
}

Values columnsToImage(const Call& call) {
    const Sizes shape = call.shape();
    const int64_t rank = std::ssize(shape);
    const auto [padding, padded, places] = patchesOf(call, subShape(shape, rank - 2, rank));
    const Size planes = product(subShape(shape, 0, rank - 2));
    const Value sums = sumAt(reshape(call.input(), {planes, places.count()}), 1, places, product(padded));
    const Sizes margins{0, -padding[0], -padding[1]};
    return reshape(pad(reshape(sums, joinShapes({{planes}, padded})), margins, margins, 0), shape);
}

Values unfold(const Call& call) {
    const Value x = call.input();
    if (x.rank() == 0)
        return reshape(x, call.shape());
    const int64_t axis = x.axis(call.integer("dimension"));
    return moveAxis(windows(x, axis, call.size("size"), call.integer("step")), axis + 1, x.rank());
}

/// The operand's elements count in row-major order: passes/strided_views.h has seen to that.
Value viewedPlaces(const Call& call) {
    const Value places = stridedPositions(call.builder, call.sizes("size"), call.sizes("stride"));
    return call.has("storage_offset") ? places + call["storage_offset"] : places;
}

Values scatterStrided(const Call& call) {
    const Value source = flatten(cast(call.tensor("src"), call.dtype()));
    if (source.count() == 0)
        return call.input();
    return reshape(updateAt(flatten(call.input()), 0, flatten(viewedPlaces(call)), source), call.shape());
}

} // namespace

std::vector<Decomposition> windowDecompositions() {
    using C = const Call&;
    return {
        {"unfold unfold_copy", unfold},
        {"im2col", imageToColumns},
        {"col2im", columnsToImage},
        {"as_strided as_strided_copy prims::as_strided",
         [](C c) -> Values { return take(flatten(c.input()), 0, viewedPlaces(c)); }},
        {"as_strided_scatter prims::as_strided_scatter", scatterStrided},
    };
}

} // namespace fxsleuth::builtin
