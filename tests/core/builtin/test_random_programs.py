"""Seeded chains of layers and views, so that layout, simplification and fusion meet in every order."""

import random

import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch.export import Dim

STEPS = 14


def convolution(rng, x):
    channels, kernel = x.shape[1], rng.choice([1, 2, 3])
    groups = rng.choice([1, channels])
    kind = rng.choice([nn.Conv2d, nn.Conv2d, nn.ConvTranspose2d])
    stride = rng.choice([1, 2]) if x.shape[2] * x.shape[3] < 400 or kind is nn.Conv2d else 1
    outputs = groups * rng.choice([1, 2]) if groups > 1 else rng.randint(1, 4)
    return kind(
        channels, outputs, kernel, stride, rng.randint(0, kernel // 2), groups=groups, bias=rng.random() < 0.5
    )


def batch_norm(rng, x):
    layer = nn.BatchNorm2d(x.shape[1]).eval()
    for tensor in (layer.weight.data, layer.bias.data, layer.running_mean):
        tensor.normal_()
    return layer


def pooling(rng, x):
    kind = rng.choice([nn.MaxPool2d, nn.AvgPool2d])
    return kind(rng.choice([2, 3]), rng.choice([1, 2]), rng.randint(0, 1), ceil_mode=rng.random() < 0.5)


def over_channels(layer):
    return nn.Sequential(Step(lambda x: x.permute(0, 2, 3, 1)), layer, Step(lambda x: x.permute(0, 3, 1, 2)))


def unary(rng, x):
    axis, order = rng.randrange(4), rng.sample(range(4), 4)
    amounts = [rng.randint(0, 2) for _ in range(4)]
    scale = torch.randn([size if rng.random() < 0.5 else 1 for size in (x.shape[1], 1, 1)])
    steps = [
        F.relu,
        F.relu6,
        F.silu,
        F.gelu,
        torch.neg,
        lambda x: x * scale,
        lambda x: scale - x,
        lambda x: x + 0,
        lambda x: F.pad(x, amounts),
        lambda x: F.pad(x, amounts, value=-1.0),
        lambda x: x.flip(axis),
        lambda x: x.softmax(axis),
        lambda x: x - x.mean((2, 3), keepdim=True),
        lambda x: x * x.amax(axis).unsqueeze(axis).sigmoid(),
        lambda x: torch.cat([x, x.tanh()], 1).narrow(1, 1, x.shape[1]),
        lambda x: x.permute(order).cos().permute([order.index(i) for i in range(4)]),
        lambda x: x.transpose(2, 3),
        lambda x: x.flatten(2).transpose(1, 2).sin().transpose(1, 2).reshape(x.shape),
        lambda x: x @ x.transpose(2, 3).softmax(2) @ x,
    ]
    return Step(rng.choice(steps))


LAYERS = [
    convolution,
    convolution,
    batch_norm,
    pooling,
    unary,
    unary,
    unary,
    unary,
    lambda rng, x: over_channels(nn.Linear(x.shape[1], rng.randint(1, 4))),
]


class Step(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x):
        return self.function(x)


class RandomProgram(nn.Module):
    """Some layers add their input to their result, and some results are returned as well as used."""

    def __init__(self, seed, x):
        super().__init__()
        rng = random.Random(seed)
        self.layers, self.residual, self.returned = nn.ModuleList(), [], []
        while len(self.layers) < STEPS:
            layer = rng.choice(LAYERS)(rng, x)
            y = layer(x).detach()
            if min(y.shape[2:]) < 4:
                continue
            self.layers.append(layer)
            self.residual.append(isinstance(layer, nn.BatchNorm2d) and rng.random() < 0.5)
            self.returned.append(rng.random() < 0.2)
            x = y

    def forward(self, x):
        outputs = []
        for layer, is_residual, is_returned in zip(self.layers, self.residual, self.returned, strict=True):
            x = x + layer(x) if is_residual else layer(x)
            outputs += [x] * is_returned
        return *outputs, x


def check_program(judge, seed):
    torch.manual_seed(seed)
    x = torch.randn(2, 3, 12, 9)
    program = RandomProgram(seed, x)
    if seed % 2 == 0:
        return judge.check(program, x)
    more = [(torch.randn(1, 3, 12, 9),), (torch.randn(5, 3, 12, 9),)]
    return judge.check(program, x, dynamic_shapes=({0: Dim.DYNAMIC},), more_inputs=more)


@pytest.mark.parametrize("seed", range(24))
def test_a_random_program_matches(judge, seed):
    check_program(judge, seed)
