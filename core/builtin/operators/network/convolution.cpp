#include "core/builtin/operators/math/primitives.h"
#include "core/builtin/operators/network/primitives.h"
#include "core/builtin/operators/network/tables.h"
#include "core/builtin/operators/network/windows.h"
#include "core/builtin/operators/tensor/primitives.h"

// The primitive convolves NCHW images. If it is transposed, it has neither groups nor dilation.
namespace fxsleuth::builtin {
namespace {

using namespace aten;

/// Has a batch axis, and two or three spatial axes.
struct Convolution {
    Value x;
    Value weight;
    Argument bias;
    Windows windows;
    int64_t groups = 1;
    Sizes shape;
};

Value addPrimitive(const Convolution& c, bool isTransposed = false, const Shape& outputPadding = {0, 0}) {
    const Window& rows = c.windows.at(0);
    const Window& columns = c.windows.at(1);
    return c.x.builder->call("aten.convolution.default",
                             {c.x, c.weight, c.bias, Shape{rows.stride, columns.stride},
                              Shape{rows.padding, columns.padding}, Shape{rows.dilation, columns.dilation},
                              isTransposed, outputPadding, c.groups},
                             c.x.dtype, c.shape);
}

/// Each plane of the result convolves an image whose channels are the planes that its window covers. Unlike
/// LiteRT's CONV_3D, that has groups and int8, and runs on XNNPACK.
Value convolveVolumes(const Convolution& c) {
    const Size batch = c.shape[0];
    const Size planes = c.shape[2];
    Window depth = c.windows[0];
    const Value padded = padAlong(c.x, 2, depth.padding, depth.paddingAfter(c.x.size(2), planes), 0);
    depth.padding = 0;
    const Value covered = take(padded, 2, depth.positions(*c.x.builder, planes));
    const Value stacks = transpose(
        reshape(covered, {batch, c.x.size(1), planes, depth.kernel * c.x.size(3) * c.x.size(4)}), 1, 2);
    const Sizes& filter = c.weight.shape;
    const Value images =
        addPrimitive({reshape(stacks, {batch * planes, c.x.size(1) * depth.kernel, c.x.size(3), c.x.size(4)}),
                      reshape(c.weight, {filter[0], filter[1] * filter[2], filter[3], filter[4]}),
                      c.bias,
                      {c.windows[1], c.windows[2]},
                      c.groups,
                      {batch * planes, c.shape[1], c.shape[3], c.shape[4]}});
    return reshape(transpose(reshape(images, {batch, planes, c.shape[1], c.shape[3] * c.shape[4]}), 1, 2),
                   c.shape);
}

/// Turns [rows, kernel, length, rest] into [rows, size, rest] by adding each element where its window puts
/// it.
Value addOverlaps(const Value& parts, const Window& window, const Size& size) {
    const Size rows = parts.size(0);
    const Size rest = parts.size(3);
    const Value lines =
        padAlong(spread(parts, 2, window.stride, 0), 2, 0, window.kernel * window.dilation, 0);
    // Lines that are cut anew, each shorter by the dilation, are each shifted by that much from the last.
    const Size length = lines.size(2) - window.dilation;
    const Value shifted =
        slice(reshape(lines, {rows, window.kernel * lines.size(2), rest}), 1, 0, window.kernel * length);
    const Value sums = sum(reshape(shifted, {rows, window.kernel, length, rest}), {1}, false);
    return padAlong(sums, 1, -window.padding, size + window.padding - length, 0);
}

/// Any transposed convolution: a pointwise one finds what each element adds at each offset of the kernel.
Value scatterProducts(const Convolution& c) {
    const int64_t rank = c.x.rank();
    const Sizes kernel = subShape(c.weight.shape, 2, rank);
    const Size inputs = c.x.size(1) / c.groups;
    const Size outputs = c.shape[1] * product(kernel);
    const Value filter = transpose(reshape(c.weight, {c.groups, inputs, outputs / c.groups}), 1, 2);
    const Sizes image{c.shape[0], c.x.size(1), product(subShape(c.x.shape, 2, rank - 1)), c.x.size(-1)};
    Value result = addPrimitive({reshape(c.x, image),
                                 reshape(filter, {outputs, inputs, 1, 1}),
                                 {},
                                 {{}, {}},
                                 c.groups,
                                 withSize(image, 1, outputs)});
    for (int64_t axis = rank; axis-- > 2;) {
        const Window& window = c.windows[axis - 2];
        const Size outer = c.shape[0] * c.shape[1] * product(subShape(kernel, 0, axis - 2));
        const Size earlier = product(subShape(c.x.shape, 2, axis));
        const Size later = product(subShape(c.shape, axis + 1, rank));
        result = transpose(reshape(result, {outer, window.kernel, earlier, c.x.size(axis) * later}), 1, 2);
        result = addOverlaps(reshape(result, {outer * earlier, window.kernel, c.x.size(axis), later}), window,
                             c.shape[axis]);
    }
    result = reshape(result, c.shape);
    if (c.bias.isNone())
        return result;
    return result + alongChannels(c.x.builder->value(c.bias.toValueName()), result);
}

Value convolveTransposed(const Convolution& c) {
    Shape outputPadding;
    bool hasKernel = c.windows.size() == 2 && c.groups == 1;
    for (size_t i = 0; i < 2 && hasKernel; ++i) {
        const Window& window = c.windows[i];
        outputPadding.push_back(c.shape[i + 2] + 2 * window.padding - (c.x.shape[i + 2] - 1) * window.stride -
                                window.extent());
        hasKernel = window.dilation == 1 && outputPadding[i] < window.stride;
    }
    return hasKernel ? addPrimitive(c, true, outputPadding) : scatterProducts(c);
}

/// Torch's "same" puts the odd element of padding at the end.
void padToSameSize(Convolution& c) {
    Shape after(c.x.rank(), 0);
    for (size_t i = 0; i < c.windows.size(); ++i) {
        c.windows[i].padding = (c.windows[i].extent() - 1) / 2;
        after[i + 2] = (c.windows[i].extent() - 1) % 2;
    }
    c.x = pad(c.x, Shape(c.x.rank(), 0), after, 0);
}

/// The window of a single spatial axis gets one for the height before it.
Windows imageWindows(const Call& call) {
    const Value weight = call.tensor("weight");
    require(weight.rank() >= 3 && weight.rank() <= 5, "only one to three spatial axes are supported");
    Windows windows = windowsOf(call, subShape(weight.shape, 2, weight.rank()));
    if (windows.size() == 1)
        windows.insert(windows.begin(), Window());
    return windows;
}

Value asImage(const Call& call, const Value& x) {
    return reshape(x, imageShape(x.shape, call.tensor("weight").rank() - 2));
}

Value convolve(const Convolution& c) {
    return c.windows.size() == 3 ? convolveVolumes(c) : addPrimitive(c);
}

Values convolution(const Call& call) {
    const Windows windows = imageWindows(call);
    const Value weight = call.tensor("weight");
    Convolution c{asImage(call, call.input()),
                  asImage(call, weight),
                  call["bias"],
                  windows,
                  call.integer("groups"),
                  imageShape(call.shape(), weight.rank() - 2)};
    if (call["padding"].as<std::string>() != nullptr && call["padding"].toString() == "same")
        padToSameSize(c);
    const bool isTransposed =
        call.has("transposed") ? call["transposed"].toBool() : call.has("output_padding");
    return reshape(isTransposed ? convolveTransposed(c) : convolve(c), call.shape());
}

/// For a shape that may leave out the last windows.
Value convolveAndCrop(Convolution c) {
    const Sizes shape = c.shape;
    for (size_t i = 0; i < c.windows.size(); ++i) {
        const Window& window = c.windows[i];
        c.shape[i + 2] = (c.x.shape[i + 2] + 2 * window.padding - window.extent()) / window.stride + 1;
    }
    Value result = convolve(c);
    for (int64_t axis = 2; axis < result.rank(); ++axis)
        result = slice(result, axis, 0, shape[axis]);
    return result;
}

/// Slides the gradient over x, with the batch as the channels, and with stride and dilation swapped.
Value filterGradient(const Value& x, const Value& gradient, Windows windows, int64_t groups,
                     const Sizes& shape) {
    const Sizes image = subShape(x.shape, 2, x.rank());
    for (size_t i = 0; i < windows.size(); ++i)
        windows[i] = {gradient.shape[i + 2], windows[i].dilation, windows[i].padding, windows[i].stride};
    const Value swapped = permute(reshape(x, {x.size(0), groups, shape[1], product(image)}), {2, 1, 0, 3});
    return transpose(convolveAndCrop({reshape(swapped, joinShapes({{shape[1], groups * x.size(0)}, image})),
                                      transpose(gradient, 0, 1),
                                      {},
                                      windows,
                                      groups,
                                      withSize(withSize(shape, 0, shape[1]), 1, shape[0])}),
                     0, 1);
}

/// Those of the input, the weight and the bias. The incoming one stands in for any that is not wanted.
Values convolutionGradients(const Call& call) {
    const Windows windows = imageWindows(call);
    const Value gradient = asImage(call, call.input());
    const Value x = asImage(call, call.tensor("input"));
    const Value weight = asImage(call, call.tensor("weight"));
    const int64_t groups = call.integer("groups");
    const bool isTransposed = call["transposed"].toBool();
    Values results(3, gradient);
    if (call.isUsed(0)) {
        const Convolution reverse{gradient, weight, {}, windows, groups, x.shape};
        results[0] =
            reshape(isTransposed ? convolveAndCrop(reverse) : convolveTransposed(reverse), call.shape(0));
    }
    if (call.isUsed(1)) {
        results[1] = reshape(filterGradient(isTransposed ? gradient : x, isTransposed ? x : gradient, windows,
                                            groups, weight.shape),
                             call.shape(1));
    }
    if (call.isUsed(2))
        results[2] = sum(reshape(gradient, aroundAxis(gradient.shape, 1)), {0, 2}, false);
    return results;
}

} // namespace

std::vector<Decomposition> convolutionDecompositions() {
    return {
        {"convolution _convolution _convolution_mode", convolution},
        {"conv1d conv1d.padding conv2d conv2d.padding conv3d conv3d.padding", convolution},
        {"conv_transpose1d conv_transpose2d.input conv_transpose3d.input", convolution},
        {"convolution_backward", convolutionGradients},
    };
}

} // namespace fxsleuth::builtin
