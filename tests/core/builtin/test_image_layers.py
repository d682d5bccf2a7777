"""Convolution, pooling, resizing and sampling, compared with PyTorch on LiteRT."""

import math

import pytest
import torch.nn.functional as F
from torch import nn
from torch.export import Dim

from tests.core.builtin.operator_cases import Each, floats

IMAGE = floats(2, 4, 9, 8)
VOLUME = floats(2, 4, 5, 6, 7)
LINE = floats(2, 4, 11)


def calls(function, *variants):
    """Calls the function with each dict of options."""
    return lambda *inputs: [function(*inputs, **options) for options in variants]


def resizings(*modes, **options):
    amounts = [{"scale_factor": factor} for factor in (0.6, 1.05, 2, 2.1, 2.7)] + [{"size": 1}, {"size": 7}]
    return calls(
        F.interpolate, *({"mode": mode, **amount, **options} for mode in modes for amount in amounts)
    )


def samplings(*modes):
    return calls(
        F.grid_sample,
        *(
            {"mode": mode, "padding_mode": border, "align_corners": aligns}
            for mode in modes
            for border in ("zeros", "border", "reflection")
            for aligns in (False, True)
        ),
    )


def unpooled(x, volume):
    return (
        F.max_unpool2d(*F.max_pool2d(x, 3, 2, 1, return_indices=True), 3, 2, 1, output_size=x.shape),
        F.max_unpool3d(*F.max_pool3d(volume, 2, return_indices=True), 2, output_size=volume.shape),
    )


CASES = {
    "transposed_convolutions": (
        Each(
            nn.ConvTranspose2d(4, 3, 2, 2),
            nn.ConvTranspose2d(4, 3, 4, 2, 1),
            nn.ConvTranspose2d(4, 3, (2, 5), (1, 2), (1, 1)),
            nn.ConvTranspose2d(4, 3, (1, 2), 3, 0, (2, 1)),
            nn.ConvTranspose2d(4, 3, 3, 3, (0, 1), (1, 2), bias=False),
            nn.ConvTranspose2d(4, 4, 4, 2, 1, groups=4),
            nn.ConvTranspose2d(4, 6, (3, 2), (2, 1), (2, 0), (2, 1), groups=2, dilation=(3, 2)),
            nn.Sequential(nn.Flatten(0, 1), nn.ConvTranspose2d(8, 2, 3, dilation=2)),
        ),
        IMAGE,
    ),
    "convolutions_of_volumes": (
        Each(
            nn.Conv3d(4, 3, 3, padding=1),
            nn.Conv3d(4, 6, (2, 3, 1), (2, 1, 3), (2, 0, 1), (2, 1, 1), groups=2),
            nn.Conv3d(4, 4, (1, 3, 3), (2, 1, 1), groups=4, bias=False),
            nn.Conv3d(4, 2, (2, 4, 3), padding="same"),
            nn.ConvTranspose3d(4, 3, 2, 2),
            nn.ConvTranspose3d(4, 2, (3, 2, 3), (2, 1, 3), (1, 0, 2), (1, 0, 2), 2, dilation=(1, 2, 1)),
        ),
        VOLUME,
    ),
    "convolutions_with_run_time_weights": (
        lambda x, w, b: (
            F.conv3d(x, w, b, padding=1),
            F.conv_transpose3d(x, w, None, 2, groups=2),
            F.conv_transpose2d(x[:, :, 0], w[:, :, 0], b, 2, 1),
            F.conv_transpose1d(x[0, :, 0, 0], w[:, :, 0, 0], b, 2, dilation=2),
        ),
        VOLUME,
        floats(4, 4, 2, 3, 3),
        floats(4),
    ),
    # Rounding makes ties, and the shift makes padding with zeros show.
    "pooling_of_images": (
        Each(
            nn.MaxPool2d((2, 3), 2, 1, (3, 2), ceil_mode=True),
            nn.MaxPool2d(3, (1, 2), 1, 2, return_indices=True),
            nn.MaxPool2d(2, 3, 1, ceil_mode=True),
            nn.AvgPool2d(3, 2, 1, divisor_override=5),
            nn.AvgPool2d((2, 4), 3, 1, ceil_mode=True, count_include_pad=False),
            nn.AvgPool2d(2, ceil_mode=True),
            nn.AdaptiveAvgPool2d((13, None)),
            nn.AdaptiveMaxPool2d(1),
            nn.AdaptiveMaxPool2d((3, 2)),
            nn.AdaptiveMaxPool2d((4, 11), return_indices=True),
            nn.LPPool2d(2, 3, 2),
            nn.LocalResponseNorm(3),
        ),
        IMAGE.round() - 5,
    ),
    "pooling_of_volumes": (
        Each(
            nn.MaxPool3d(3, 2, 1, ceil_mode=True),
            nn.MaxPool3d(2, (1, 2, 3), 1, (2, 1, 2), return_indices=True),
            nn.AvgPool3d((2, 3, 4), 2, 1, ceil_mode=True),
            nn.AvgPool3d(3, 2, 1, count_include_pad=False),
            nn.AvgPool3d(2, divisor_override=3),
            nn.AdaptiveAvgPool3d((2, 4, 3)),
            nn.AdaptiveAvgPool3d((1, 3, 7)),
            nn.AdaptiveMaxPool3d((3, 1, 4), return_indices=True),
        ),
        VOLUME.round() - 5,
    ),
    "pooling_of_lines": (
        Each(
            nn.MaxPool1d(4, 3, 1, ceil_mode=True),
            nn.MaxPool1d(3, 2, 1, 2, return_indices=True),
            nn.AvgPool1d(4, 3, 2, ceil_mode=True),
            nn.AdaptiveAvgPool1d(4),
            nn.AdaptiveMaxPool1d(5, return_indices=True),
        ),
        LINE[0].round() - 5,
    ),
    "indices_of_nan_and_infinity": (
        lambda x: F.max_pool2d(x, 3, 2, 1, return_indices=True)[1],
        IMAGE.masked_fill(IMAGE > 1.2, math.nan).masked_fill(IMAGE < 1, -math.inf),
    ),
    "pooling_of_integers": (lambda x: F.max_pool2d(x, 3, 2, 1), (IMAGE * 9 - 40).long()),
    "unpooling": (unpooled, IMAGE, VOLUME),
    "nearest_images": (resizings("nearest", "nearest-exact", "area"), IMAGE),
    "nearest_large_images": (resizings("nearest", "nearest-exact"), floats(1, 1, 7, 130)),
    "nearest_volumes": (resizings("nearest", "nearest-exact"), VOLUME),
    "linear_lines": (resizings("linear", "nearest"), LINE),
    "linear_volumes": (resizings("trilinear"), VOLUME),
    "smooth_images": (resizings("bilinear", "bicubic"), IMAGE),
    "aligned_images": (resizings("bilinear", "bicubic", align_corners=True), IMAGE),
    "antialiased_images": (resizings("bilinear", "bicubic", "lanczos", antialias=True), IMAGE),
    "aligned_antialiased_images": (resizings("bicubic", antialias=True, align_corners=True), IMAGE),
    "sampled_images": (samplings("bilinear", "nearest", "bicubic"), IMAGE, floats(2, 5, 6, 2) * 1.5),
    "sampled_volumes": (samplings("bilinear", "nearest"), VOLUME[:, :, :1], floats(2, 3, 2, 4, 3) * 1.5),
    "affine_grids": (
        lambda theta: (
            F.affine_grid(theta[:, :2, :3], [2, 1, 5, 4], align_corners=False),
            F.affine_grid(theta, [2, 1, 3, 5, 4], align_corners=True),
        ),
        floats(2, 3, 4),
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_matches_torch(name, judge):
    judge.check(*CASES[name])


def dynamic(*axes):
    return (dict.fromkeys(axes, Dim.DYNAMIC),)


class Resize(nn.Module):
    def __init__(self, size=None, **options):
        super().__init__()
        self.size = size
        self.options = options

    def forward(self, x):
        return F.interpolate(x, self.size and self.size(*x.shape[2:]), **self.options)


DYNAMIC_LAYERS = {
    "convolution": Each(
        nn.Conv2d(4, 3, 3, 1, 1),
        nn.Conv2d(4, 3, 3, 2, 1),
        nn.Conv2d(4, 3, 1, 2),
        nn.Conv2d(4, 4, (5, 2), (3, 2), (2, 0), groups=4),
        nn.Conv2d(4, 3, 4, padding="same"),
        nn.ConvTranspose2d(4, 3, 3, 2, 1, 1),
        nn.ConvTranspose2d(4, 3, 4, 2, 1),
        nn.ConvTranspose2d(4, 4, 3, 2, 1, groups=2, dilation=2),
        nn.Sequential(nn.Unflatten(1, (1, 4)), nn.Conv3d(1, 2, 3, 2, 1)),
    ),
    "pooling": Each(
        nn.MaxPool2d(3, 2, 1),
        nn.MaxPool2d(3, 2, ceil_mode=True),
        nn.MaxPool2d(3, 2, 1, return_indices=True),
        nn.AvgPool2d(2),
        nn.AvgPool2d(3, 2, 1),
        nn.AvgPool2d(3, 2, 1, count_include_pad=False),
        nn.AvgPool2d(3, 2, ceil_mode=True),
        nn.AdaptiveAvgPool2d(1),
        nn.AdaptiveAvgPool2d((3, 5)),
        nn.AdaptiveMaxPool2d((2, 3)),
    ),
    "norm": Each(nn.BatchNorm2d(4), nn.GroupNorm(2, 4), nn.InstanceNorm2d(4, affine=True)),
    "resizing": Each(
        Resize(scale_factor=2),
        Resize(scale_factor=2, mode="bilinear"),
        Resize(scale_factor=0.75, mode="bilinear"),
        Resize(scale_factor=1.5),
        Resize(lambda h, w: (h + 3, w // 2), mode="bilinear", align_corners=True),
        Resize(lambda h, w: (2 * h, 5), mode="bicubic"),
        Resize(lambda h, w: (4, 5), mode="bilinear", antialias=True),
    ),
}


@pytest.mark.parametrize("name", DYNAMIC_LAYERS)
def test_takes_any_batch_height_and_width(name, judge):
    others = [(floats(n, 4, h, w) - 3,) for n, h, w in [(1, 10, 13), (3, 11, 12), (2, 12, 9), (1, 7, 8)]]
    judge.check(
        DYNAMIC_LAYERS[name], floats(2, 4, 13, 10), dynamic_shapes=dynamic(0, 2, 3), more_inputs=others
    )


def test_padding_that_is_same_needs_no_operator(judge):
    layers = Each(
        nn.Sequential(nn.ZeroPad2d((0, 1, 0, 1)), nn.Conv2d(4, 3, 3, 2)),
        nn.Conv2d(4, 3, 4, padding="same"),
        nn.ConvTranspose2d(4, 3, 4, 2, 1),
        nn.AvgPool2d(3, 1, 1, count_include_pad=False),
    )
    operators = judge.check(layers, floats(1, 4, 8, 8)).operators
    assert set(operators) == {"TRANSPOSE", "CONV_2D", "TRANSPOSE_CONV", "AVERAGE_POOL_2D"}


def test_max_pool_pads_with_zeros_only_after_a_rectifier(judge):
    operators = judge.check(lambda x: [F.max_pool2d(y, 3, 2, 1) for y in (x.relu(), x)], IMAGE - 1).operators
    assert (operators["PAD"], operators["PADV2"]) == (1, 1)


def test_a_ceil_mode_that_export_specialises_gets_fixed_sizes(judge):
    """Torch drops the last window of this pooling for odd sizes only."""
    conversion = judge.convert(nn.MaxPool2d(2, 2, 1, ceil_mode=True), IMAGE, dynamic_shapes=({3: Dim.AUTO},))
    assert not conversion.has_dynamic_inputs
    assert any("holds only for some inputs" in warning for warning in conversion.warnings)
