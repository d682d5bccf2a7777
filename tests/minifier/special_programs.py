"""Programs with what tests/data/pt2 lacks."""

import torch
from torch._higher_order_ops.map import map as map_rows
from torch._higher_order_ops.scan import scan
from torch.export import Dim, export
from torch.export.experimental import _export_forward_backward

from tests.support.function_module import Function


def exported(function, *inputs, sizes=None):
    return export(Function(function), inputs, dynamic_shapes=sizes and (sizes,))


def mapped():
    def run(rows, y):
        return map_rows(lambda row, y: row.sin() + y, rows.cos(), y * 2).relu() + 1

    return exported(run, torch.randn(5, 3), torch.randn(3), sizes=({0: Dim("rows")}, None))


def scanned():
    def run(rows):
        total, steps = scan(lambda total, row: (total + row, total * row), rows[0] * 0, rows.tanh())
        return steps - total

    return exported(run, torch.randn(5, 3))


def autocast():
    def run(x, y):
        x = x + 1
        with torch.autocast("cpu", dtype=torch.bfloat16):
            product = x @ y
        return product.float().relu()

    return exported(run, torch.randn(5, 4), torch.randn(4, 4), sizes=({0: Dim("rows")}, None))


def dynamic_branch():
    def run(x):
        pairs = torch.cat([x, x.exp()])
        return torch.cond(x.sum() > 0, lambda z: z.sin(), lambda z: z.cos(), (pairs,)).flatten() * 2

    return exported(run, torch.randn(5, 3), sizes=({0: Dim("rows")},))


class Block(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.norm = torch.nn.LayerNorm(8)
        self.qkv = torch.nn.Linear(8, 24)
        self.out = torch.nn.Linear(8, 8)

    def forward(self, x):
        batch, length, _ = x.shape
        q, k, v = self.qkv(self.norm(x)).view(batch, length, 3, 2, 4).permute(2, 0, 3, 1, 4)
        positions = torch.arange(length)
        scores = (q @ k.transpose(-1, -2)).masked_fill(positions[:, None] < positions, -1e4)
        mixed = (scores.softmax(-1) @ v).transpose(1, 2).reshape(batch * length, 8)
        return x + self.out(mixed).relu_().view(batch, length, 8)


def transformer():
    return export(Block(), (torch.randn(3, 5, 8),), dynamic_shapes=({0: Dim.DYNAMIC, 1: Dim.DYNAMIC},))


def core_transformer():
    return transformer().run_decompositions()


def strided_convolutions():
    layers = [torch.nn.Conv1d(2, 2, 3, 2), torch.nn.ReLU(), torch.nn.Tanh(), torch.nn.Conv1d(2, 2, 3, 2)]
    model = torch.nn.Sequential(*layers, torch.nn.Flatten(), torch.nn.Sigmoid())
    return export(model, (torch.randn(1, 2, 41),), dynamic_shapes=({2: Dim.DYNAMIC},))


def integer_input():
    def run(x, count):
        return (x.repeat(count, 1) + torch.ones(count * 2, 3)).sin() * count

    return exported(run, torch.randn(2, 3), 4, sizes=(None, Dim.DYNAMIC))


def sizes_from_data():
    def run(x, count):
        found = x.nonzero().float()
        length = count.item()
        torch._check(length >= 0)
        return (found * 2).flatten().cos(), torch.ones(length * 2).cumsum(0) + x.sum()

    return exported(run, torch.randn(6), torch.tensor(3), sizes=({0: Dim("length")}, None))


def effects():
    def run(x):
        torch.ops.aten._print("first")
        y = x.sin()
        torch.ops.aten._print("second")
        torch.ops.aten._print("third")
        return y + x

    return exported(run, torch.randn(3)).run_decompositions()


class Regression(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.linear = torch.nn.Linear(3, 2)

    def forward(self, x):
        return self.linear(x).square().sum()


def joint():
    return _export_forward_backward(export(Regression(), (torch.randn(4, 3),)))


class TiedBuffers(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.whole = torch.nn.Buffer(torch.randn(4, 3))
        self.row = torch.nn.Buffer(self.whole[1])

    def forward(self, x):
        before = self.row * x
        self.whole.add_(x)
        return before + self.row


def tied_buffers():
    return export(TiedBuffers(), (torch.randn(3),))


PROGRAMS = [
    mapped,
    scanned,
    autocast,
    dynamic_branch,
    transformer,
    core_transformer,
    strided_convolutions,
    integer_input,
    sizes_from_data,
    effects,
    joint,
    tied_buffers,
]
