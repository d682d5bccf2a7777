#include "core/builtin/operators/tensor/primitives.h"
#include "core/builtin/operators/tensor/tables.h"

#include <algorithm>

namespace fxsleuth::builtin {
namespace {

using namespace aten;

Shape integersOf(const Argument& argument) {
    return argument.as<ArgumentList>() != nullptr ? argument.toInts() : Shape{argument.toInt()};
}

Values reshapeEach(const Call& call) {
    Values results = call.tensors("tensors");
    for (size_t i = 0; i < results.size(); ++i)
        results[i] = reshape(results[i], call.shape(i));
    return results;
}

Values expandEach(const Call& call) {
    Values results = call.tensors("tensors");
    for (size_t i = 0; i < results.size(); ++i)
        results[i] = expand(results[i], call.shape(i));
    return results;
}

Values swapAxes(const Call& call) {
    return transpose(call.input(), call.argument(1).toInt(), call.argument(2).toInt());
}

Values reverseAxes(const Call& call) {
    Shape order = firstIntegers(call.input().rank());
    std::ranges::reverse(order);
    return permute(call.input(), order);
}

Values adjoint(const Call& call) {
    require(!isComplex(call.dtype()), "it conjugates complex numbers");
    return transpose(call.input(), -2, -1);
}

Values moveAxes(const Call& call) {
    const Value x = call.input();
    if (x.rank() == 0)
        return x;
    const Shape from = integersOf(call["source"]);
    const Shape to = integersOf(call["destination"]);
    Shape order(x.rank(), -1);
    for (size_t i = 0; i < from.size(); ++i)
        order.at(x.axis(to.at(i))) = x.axis(from[i]);
    for (int64_t axis = 0; axis < x.rank(); ++axis) {
        const auto gap = std::ranges::find(order, -1);
        if (gap != order.end() && std::ranges::count(order, axis) == 0)
            *gap = axis;
    }
    return permute(x, order);
}

Values broadcastInDim(const Call& call) {
    const Value x = call.input();
    const Shape axes = call["broadcast_dimensions"].toInts();
    Sizes shape(call.shape().size(), 1);
    for (int64_t i = 0; i < x.rank(); ++i)
        shape = withSize(shape, axes.at(i), x.shape[i]);
    return expand(reshape(x, shape), call.shape());
}

Value flipEach(Value x, const Shape& dims) {
    for (const int64_t dim : dims)
        x = flip(x, x.axis(dim));
    return x;
}

Values rotate(const Call& call) {
    const Value x = call.input();
    const Shape dims = call.perAxis("dims", 2);
    const int64_t turns = call.size("k") % 4;
    if (turns % 2 == 0)
        return turns == 0 ? x : flipEach(x, dims);
    return transpose(flipEach(x, {dims[turns == 1 ? 1 : 0]}), dims[0], dims[1]);
}

/// Sees the tensor in a finer shape, permutes that, and merges the axes again.
Value shuffle(const Call& call, const Sizes& finer, const Shape& order) {
    return reshape(permute(reshape(call.input(), finer), order), call.shape());
}

Values pixelShuffle(const Call& call) {
    const Sizes result = call.shape();
    const Value x = call.input();
    const int64_t factor = call.integer("upscale_factor");
    const Size planes = product(subShape(result, 0, x.rank() - 2));
    return shuffle(call, {planes, factor, factor, x.size(-2), x.size(-1)}, {0, 3, 1, 4, 2});
}

Values pixelUnshuffle(const Call& call) {
    const Sizes result = call.shape();
    const Value x = call.input();
    const int64_t factor = call.integer("downscale_factor");
    const Size planes = product(subShape(x.shape, 0, x.rank() - 2));
    return shuffle(call, {planes, result.at(x.rank() - 2), factor, result.back(), factor}, {0, 2, 4, 1, 3});
}

Values channelShuffle(const Call& call) {
    const Value x = call.input();
    const int64_t groups = call.integer("groups");
    return shuffle(call, {x.size(0), groups, x.size(1) / groups, product(subShape(x.shape, 2, x.rank()))},
                   {0, 2, 1, 3});
}

} // namespace

std::vector<Decomposition> viewDecompositions() {
    using C = const Call&;
    const Rule reshaped = [](C c) -> Values { return reshape(c.input(), c.shape()); };
    return {
        {"alias alias_copy clone contiguous detach detach_copy lift lift_fresh lift_fresh_copy prims::clone "
         "prims::view_of prims::copy_strided prims::device_put",
         reshaped},
        {"view view_as view_copy _unsafe_view reshape reshape_as _reshape_alias _reshape_alias_copy "
         "_reshape_copy flatten.using_ints unflatten.int ravel prims::reshape prims::collapse "
         "prims::collapse_view prims::split_dim",
         reshaped},
        {"squeeze squeeze.dim squeeze.dims squeeze_copy squeeze_copy.dim squeeze_copy.dims unsqueeze "
         "unsqueeze_copy atleast_1d atleast_2d atleast_3d prims::squeeze",
         reshaped},
        {"atleast_1d.Sequence atleast_2d.Sequence atleast_3d.Sequence", reshapeEach},
        {"permute permute_copy prims::transpose",
         [](C c) -> Values { return permute(c.input(), c.argument(1).toInts()); }},
        {"transpose.int transpose_copy.int swapaxes swapdims", swapAxes},
        {"t t_copy numpy_T", reverseAxes},
        {"matrix_H mH adjoint", adjoint},
        {"mT", [](C c) -> Values { return transpose(c.input(), -2, -1); }},
        {"movedim.int movedim.intlist moveaxis.int moveaxis.intlist", moveAxes},
        {"expand expand_copy expand_as broadcast_to",
         [](C c) -> Values { return expand(c.input(), c.shape()); }},
        {"broadcast_tensors", expandEach},
        {"prims::broadcast_in_dim", broadcastInDim},
        {"flip prims::rev", [](C c) -> Values { return flipEach(c.input(), c["dims"].toInts()); }},
        {"flipud", [](C c) -> Values { return flipEach(c.input(), {0}); }},
        {"fliplr", [](C c) -> Values { return flipEach(c.input(), {1}); }},
        {"rot90", rotate},
        {"pixel_shuffle", pixelShuffle},
        {"pixel_unshuffle", pixelUnshuffle},
        {"channel_shuffle native_channel_shuffle", channelShuffle},
    };
}

} // namespace fxsleuth::builtin
