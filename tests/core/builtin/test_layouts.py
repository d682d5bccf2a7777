"""The choice of layouts, judged by the transposes that it leaves and by PyTorch's results."""

import random

import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch.export import Dim

from fxsleuth.workers.litert_file import items_of, open_model


def conv(inputs, outputs, size=3, **options):
    return nn.Conv2d(inputs, outputs, size, padding=size // 2, **options)


class Branches(nn.Module):
    """Each kind of operator that can follow a convolution into NHWC."""

    def __init__(self):
        super().__init__()
        self.first, self.gate, self.last = conv(3, 8), conv(8, 8, 1), conv(16, 4)
        self.register_buffer("rows", torch.randn(6, 1))

    def forward(self, x):
        x = self.first(F.pad(x, (1, 0, 0, 0))).relu()
        x = x * self.gate(x.mean((2, 3), keepdim=True)).sigmoid() + self.rows
        x = torch.cat([x[:, 4:], x[:, :4].cumsum(2), x.softmax(1)], 1)
        shuffled = x.unflatten(1, (2, 8)).transpose(1, 2).flatten(1, 2)
        return self.last(shuffled).amax(3)


class ConvNextBlock(nn.Module):
    def __init__(self):
        super().__init__()
        self.spatial = conv(6, 6, groups=6)
        self.mix = nn.Sequential(nn.LayerNorm(6), nn.Linear(6, 12), nn.GELU(), nn.Linear(12, 6))
        self.scale = nn.Parameter(torch.randn(6, 1, 1))

    def forward(self, x):
        return x + self.scale * self.mix(self.spatial(x).permute(0, 2, 3, 1)).permute(0, 3, 1, 2)


class PatchEmbedding(nn.Conv2d):
    def forward(self, x):
        return super().forward(x).flatten(2).transpose(1, 2)


class Fork(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.ModuleList(conv(3, 2) for _ in range(3))

    def forward(self, x):
        return sum(layer(x * (i + 2)) for i, layer in enumerate(self.layers)).mean((2, 3))


def classifier():
    return nn.Sequential(conv(3, 4), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten(), nn.Linear(36, 5))


@pytest.mark.parametrize(
    ("make", "shape", "transposes", "with_channels_last_io"),
    [
        (lambda: nn.Sequential(conv(3, 4), nn.ReLU(), conv(4, 5), nn.ReLU()), (2, 3, 6, 7), 2, 0),
        (classifier, (2, 3, 6, 7), 1, 0),
        (lambda: nn.Sequential(ConvNextBlock(), ConvNextBlock()), (2, 6, 4, 5), 2, 0),
        (lambda: PatchEmbedding(3, 8, 2, stride=2), (2, 3, 6, 8), 1, 0),
        (Fork, (2, 3, 6, 7), 1, 0),
        (lambda: nn.Sequential(nn.Conv1d(3, 4, 3), nn.GELU(), nn.Conv1d(4, 5, 3)), (2, 3, 9), 2, 2),
    ],
    ids=["plain", "classifier", "convnext", "patches", "fork", "one-dimensional"],
)
def test_transposes_stay_at_the_ends(judge, make, shape, transposes, with_channels_last_io):
    model, x = make(), torch.randn(shape)
    operators = judge.check(model, x).operators
    assert (operators["TRANSPOSE"], operators["RELU"]) == (transposes, 0)
    assert judge.check(model, x, channels_last_io=True).operators["TRANSPOSE"] == with_channels_last_io


def test_operators_follow_with_dynamic_sizes(judge):
    shapes = ({0: Dim.DYNAMIC, 3: Dim.DYNAMIC},)
    more = [(torch.randn(1, 3, 6, 9),)]
    conversion = judge.check(Branches(), torch.randn(2, 3, 6, 4), dynamic_shapes=shapes, more_inputs=more)
    # At each end, and for the shuffle.
    assert conversion.operators["TRANSPOSE"] == 3


def test_channels_last_io_covers_every_image(judge):
    def function(x, y, _unused):
        return x, x * y, x.permute(0, 3, 1, 2), torch.ones(2, 3, 4, 5), x.sum(1)

    inputs = torch.randn(2, 3, 4, 5), torch.randn(3, 1, 5), torch.randn(1, 2, 3, 4)
    graph = open_model(judge.check(function, *inputs, channels_last_io=True).path).Subgraphs(0)
    shapes = [items_of(graph.Tensors(i), "Shape") for i in items_of(graph, "Inputs")]
    assert shapes == [[2, 4, 5, 3], [3, 1, 5], [1, 3, 4, 2]]


def random_steps(seed):
    """Operators on tensors of four equal axes, so that any of them can follow any other."""
    draw = random.Random(seed)
    weight = torch.randn(4, 4, 3, 3) / 6

    def step():
        axis, order = draw.randrange(4), draw.sample(range(4), 4)
        constant = torch.randn([draw.choice([1, 4]) for _ in range(draw.randint(1, 4))])
        return draw.choice(
            [
                lambda x, _: F.conv2d(x, weight, padding=1),
                lambda x, _: F.max_pool2d(x, 3, 1, 1),
                lambda x, _: x.permute(order),
                lambda x, y: x + y,
                lambda x, _: (x * constant).tanh(),
                lambda x, y: x - y.mean(axis),
                lambda x, y: x * y.amax(axis, keepdim=True).expand_as(x).sigmoid(),
                lambda x, y: torch.cat([x.narrow(axis, 1, 3), y.narrow(axis, 0, 1)], axis),
                lambda x, _: x.softmax(axis),
                lambda x, _: F.pad(x, (1, -1, 0, 0, -1, 1)),
                lambda x, _: x.unflatten(axis, (2, 2)).cumsum(axis).flatten(axis, axis + 1),
                lambda x, _: x.flatten(axis % 3, axis % 3 + 1).cumsum(axis % 3).view(4, 4, 4, 4) / 4,
            ]
        )

    return [(step(), draw.randint(1, 2), draw.randint(1, 5)) for _ in range(24)]


@pytest.mark.parametrize("seed", range(4))
def test_random_graphs_keep_their_results(judge, seed):
    steps = random_steps(seed)

    def function(x):
        values = [x] * 5
        for step, first, second in steps:
            values.append(step(values[-first], values[-second]))
        return values[-1], values[-2], values[len(values) // 2]

    judge.check(function, torch.randn(4, 4, 4, 4), channels_last_io=seed % 2 == 1)
