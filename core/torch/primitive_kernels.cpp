// The `prims` operators that decompositions leave in a graph.
#include "core/torch/kernel.h"

#include <ATen/ops/arange.h>
#include <fmt/format.h>

namespace fxsleuth::libtorch {
namespace {

Values convertElementType(const Values& x) {
    return {x[0].toTensor().to(x[1].toScalarType(), false, true)};
}

Values broadcastInDim(const Values& x) {
    const at::Tensor& input = x[0].toTensor();
    const Shape shape = x[1].toIntVector();
    const Shape axes = x[2].toIntVector();
    at::Tensor result = input;
    for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
        if (std::ranges::find(axes, axis) == axes.end())
            result = result.unsqueeze(axis);
    }
    return {result.expand(shape)};
}

Values iota(const Values& x) {
    const at::Tensor positions = at::arange(x[0].toInt(), at::kLong);
    return {positions.mul(x[2].toInt()).add(x[1].toInt()).to(x[3].toScalarType())};
}

Values splitDim(const Values& x) {
    return {x[0].toTensor().unflatten(x[1].toInt(), {x[2].toInt(), -1})};
}

Values collapse(const Values& x) {
    return {x[0].toTensor().flatten(x[1].toInt(), x[2].toInt())};
}

Values sum(const Values& x) {
    const at::Tensor& input = x[0].toTensor();
    return {
        input.sum(x[1].isNone() ? Shape() : x[1].toIntVector(), false, x[2].toOptional<at::ScalarType>())};
}

Values variance(const Values& x) {
    const Shape axes = x[1].isNone() ? Shape() : x[1].toIntVector();
    return {x[0].toTensor().var(axes, x[2].toOptional<c10::Scalar>(), false)};
}

} // namespace

void addPrimitiveKernels(Kernels& kernels) {
    const auto add = [&](std::string_view schema, Values (*run)(const Values&)) {
        addKernel(kernels, fmt::format("prims::{}", schema), run);
    };
    add("convert_element_type(Tensor a, ScalarType dtype) -> Tensor", convertElementType);
    add("broadcast_in_dim(Tensor(a) a, SymInt[] shape, int[] broadcast_dimensions) -> Tensor(a)",
        broadcastInDim);
    add("iota(SymInt length, *, SymInt start, SymInt step, ScalarType dtype, Device device, "
        "bool requires_grad) -> Tensor",
        iota);
    add("split_dim(Tensor(a) a, int dim, SymInt outer_length) -> Tensor(a)", splitDim);
    add("collapse_view(Tensor(a) a, int start, int end) -> Tensor(a)", collapse);
    add("squeeze(Tensor(a) a, int[] dimensions) -> Tensor(a)",
        [](const Values& x) -> Values { return {x[0].toTensor().squeeze(x[1].toIntVector())}; });
    add("transpose(Tensor(a) a, int[] permutation) -> Tensor(a)",
        [](const Values& x) -> Values { return {x[0].toTensor().permute(x[1].toIntVector())}; });
    add("view_of(Tensor(a) a) -> Tensor(a)",
        [](const Values& x) -> Values { return {x[0].toTensor().alias()}; });
    add("rev(Tensor a, int[] dims) -> Tensor",
        [](const Values& x) -> Values { return {x[0].toTensor().flip(x[1].toIntVector())}; });
    add("device_put(Tensor a, Device device, bool non_blocking=False) -> Tensor",
        [](const Values& x) -> Values { return {x[0].toTensor().clone()}; });
    add("sum(Tensor inp, int[]? dims, *, ScalarType? output_dtype=None) -> Tensor", sum);
    add("var(Tensor inp, int[]? dims, float? correction=1, *, ScalarType? output_dtype=None) -> Tensor",
        variance);
}

} // namespace fxsleuth::libtorch
