"""Each optimisation keeps PyTorch's results, removes what it should, and leaves what only looks alike."""

import math

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch.export import Dim

from fxsleuth.workers.litert_file import items_of, open_model


def norm(kind, channels):
    layer = kind(channels)
    for tensor in [layer.weight, layer.bias, layer.running_mean, layer.running_var]:
        nn.init.uniform_(tensor, 0.5, 2)
    return layer


@pytest.mark.parametrize(
    ("layer", "kind", "shape"),
    [
        (lambda: nn.Conv1d(4, 6, 3, bias=False), nn.BatchNorm1d, (2, 4, 6)),
        (lambda: nn.Conv2d(4, 6, 3, groups=2), nn.BatchNorm2d, (2, 4, 6, 6)),
        (lambda: nn.Conv3d(4, 6, 2), nn.BatchNorm3d, (2, 4, 3, 4, 5)),
        (lambda: nn.ConvTranspose2d(6, 6, 3, stride=2, padding=1), nn.BatchNorm2d, (2, 6, 3, 4)),
        (lambda: nn.Linear(4, 6), nn.BatchNorm1d, (2, 4)),
    ],
    ids=["1d", "grouped", "3d", "transposed", "linear"],
)
def test_a_norm_and_an_activation_go_into_the_layer(judge, layer, kind, shape):
    operators = judge.check(nn.Sequential(layer(), norm(kind, 6), nn.ReLU()), torch.randn(shape)).operators
    assert not {"MUL", "ADD", "RELU"} & set(operators)


def test_only_a_finite_constant_along_the_channels_is_folded(judge):
    weight, vector = torch.randn(4, 4), torch.randn(4)
    infinite = torch.tensor([1, math.inf, 2, 3])

    def function(*inputs):
        rows, shared, unbounded, subtracted, folded = (F.linear(x, weight) for x in inputs)
        kept = rows * vector[:, None], shared, shared * vector, unbounded * infinite, vector - subtracted
        return *kept, (folded.T - vector[:, None]) / vector[:, None]

    operators = judge.check(function, *torch.randn(5, 4, 4).unbind(), xnnpack=True).operators
    assert (operators["MUL"], operators["SUB"], operators["DIV"]) == (3, 1, 0)


def test_common_subexpressions_are_computed_once(judge):
    def function(x):
        return (x * 2).sin() + (x * 2).sin(), (x * 3).sin(), x.exp(), x.exp()

    operators = judge.check(function, torch.randn(3)).operators
    assert (operators["SIN"], operators["EXP"]) == (2, 1)


def test_only_exactly_neutral_arithmetic_goes(judge):
    def function(x):
        return (-(-(x * 1) / 1) - 0).sin(), x + 0, x * torch.ones(2, 1)

    x = torch.tensor([-0.0, 1.5])
    conversion = judge.check(function, x)
    assert conversion.operators == {"SIN": 1, "ADD": 1, "MUL": 1}
    assert not np.signbit(judge.run(conversion.path, [x.numpy()], xnnpack=False)[1][0])


def test_gelu_is_recognised_by_its_coefficients(judge):
    def gelu(x, cubic):
        return 0.5 * x * (1 + torch.tanh(math.sqrt(2 / math.pi) * (x + cubic * x**3)))

    def function(x, y, z):
        factored = z * 0.5 * (1 + torch.tanh(z * 0.7978845608 * (1 + 0.044715 * z * z)))
        return gelu(x, 0.044715), gelu(y, 0.045), factored

    operators = judge.check(function, *(3 * torch.randn(3, 50)).unbind()).operators
    assert (operators["GELU"], operators["TANH"]) == (2, 1)


def test_core_attention_guards_only_its_mask(judge):
    def function(query, key, value, mask):
        return F.scaled_dot_product_attention(query, key, value, mask, enable_gqa=True)

    def inputs(length):
        mask = torch.rand(length, length) > 0.3
        mask[1] = False
        return torch.randn(2, 6, length, 4), torch.randn(2, 2, length, 4), torch.randn(2, 2, length, 8), mask

    length = Dim("length")
    shapes = ({2: length}, {2: length}, {2: length}, {0: length, 1: length})
    conversion = judge.check(function, *inputs(5), core=True, dynamic_shapes=shapes, more_inputs=[inputs(3)])
    assert not {"EQUAL", "LOGICAL_NOT", "BROADCAST_TO", "TILE", "TRANSPOSE"} & set(conversion.operators)


def test_a_softmax_of_any_scores_keeps_its_guard(judge):
    scores = torch.randn(3, 4)
    scores[1] = -math.inf
    judge.check(lambda x: torch.ops.aten._safe_softmax(x, -1), scores, core=True)


def test_core_operators_are_as_lean_as_their_originals(judge):
    weight, bias = torch.randn(4, 4), torch.randn(4)

    def function(x):
        return F.hardsigmoid(F.hardswish(F.linear(x.roll(2, 1), weight, bias)))

    x = 3 * torch.randn(2, 5, 4)
    assert judge.check(function, x, core=True).operators == judge.check(function, x).operators


def test_padding_goes_into_a_convolution_only_by_litert_s_rule(judge):
    weight = torch.randn(2, 3, 3, 3)

    def function(x):
        same = F.conv2d(F.pad(x, (0, 1, 1, 1)), weight, stride=2)
        return same, F.conv2d(F.pad(x, (1, 0, 1, 1)), weight, stride=2, padding=2)

    assert judge.check(function, torch.randn(1, 3, 7, 8)).operators["PAD"] == 1


def test_large_depthwise_filters_are_split(judge):
    shapes = [(7, 7), (9, 4), (1, 31), (5, 5), (8, 8)]
    weights, bias = [torch.randn(3, 1, *shape) for shape in shapes], torch.randn(3)

    def function(x):
        return [F.conv2d(x, weight, bias, padding="same", groups=3).relu() for weight in weights]

    operators = judge.check(function, torch.randn(2, 3, 5, 20)).operators
    assert (operators["DEPTHWISE_CONV_2D"], operators["RELU"]) == (3 + 3 + 4 + 1 + 1, 0)


def test_transposed_operands_become_adjoints(judge):
    conversion = judge.check(lambda x, y: x.mT @ y.mT, torch.randn(2, 3, 4), torch.randn(2, 5, 3))
    assert conversion.operators == {"BATCH_MATMUL": 1}


def test_equal_constants_become_one_tensor(judge):
    weight = torch.randn(64, 64)
    copy, other = weight.T.contiguous().T, weight.clone()
    other[-1, -1] += 1

    conversion = judge.check(
        lambda x: F.linear(F.linear(F.linear(x, weight), copy), other), torch.randn(1, 64)
    )
    tensors = items_of(open_model(conversion.path).Subgraphs(0), "Tensors")
    assert [items_of(tensor, "Shape") for tensor in tensors].count([64, 64]) == 2
