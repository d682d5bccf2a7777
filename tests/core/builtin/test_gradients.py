"""The backward operators of Core ATen, compared with PyTorch on LiteRT."""

import torch

from tests.core.builtin.operator_cases import floats

aten = torch.ops.aten
ALL = [True] * 3


def convolution(x, weight, stride, padding, dilation, transposed, output_padding, groups, wanted=ALL):
    options = (stride, padding, dilation, transposed, output_padding, groups)
    gradient = aten.convolution(x, weight, None, *options).sin()
    results = aten.convolution_backward(gradient, x, weight, [gradient.size(1)], *options, wanted)
    return [result for result, is_wanted in zip(results, wanted, strict=True) if is_wanted]


def test_convolution(judge):
    def gradients(volume, weight):
        image, kernel = volume[:, :, 0], weight[:, :, 0]
        return (
            convolution(image, kernel[:, :2], [2, 3], [1, 0], [1, 2], False, [0, 0], 2),
            convolution(image, kernel, [2, 2], [1, 1], [1, 1], False, [0, 0], 1, [False, True, False]),
            convolution(image, kernel, [1, 2], [1, 0], [3, 1], True, [2, 1], 2),
            convolution(image[:, :, 0], kernel[:, :1, 0, :1], [2], [1], [2], False, [0], 4),
            convolution(volume, weight, [2, 1, 2], [1, 0, 1], [1, 2, 1], False, [0, 0, 0], 1),
        )

    judge.check(gradients, floats(2, 4, 4, 7, 8), floats(4, 4, 2, 3, 2))


def test_pooling_and_norms(judge):
    def gradients(x, weight):
        window = ([3, 2], [2, 1], [1, 1])
        maxima, indices = aten.max_pool2d_with_indices(x, *window, [1, 1], True)
        _, *layer = aten.native_layer_norm(x, [4], weight, weight, 1e-5)
        _, *group = aten.native_group_norm(x, weight, None, 2, 4, 24, 2, 1e-5)
        return (
            aten.max_pool2d_with_indices_backward(maxima, x, *window, [1, 1], True, indices),
            aten.avg_pool2d_backward(maxima, x, *window, True, True, None),
            aten.avg_pool2d_backward(maxima, x, *window, True, False, None),
            aten.avg_pool2d_backward(maxima, x, *window, True, False, 5),
            aten._adaptive_avg_pool2d_backward(maxima, x),
            aten.native_layer_norm_backward(x.sin(), x, [4], *layer, weight, weight, ALL),
            aten.native_group_norm_backward(x.sin(), x, *group, weight, 2, 4, 24, 2, ALL),
        )

    judge.check(gradients, floats(2, 4, 6, 4), floats(4))
