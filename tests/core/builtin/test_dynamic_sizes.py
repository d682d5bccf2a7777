"""One artifact serves every size that the program allows."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from ai_edge_litert.interpreter import Interpreter
from torch import nn
from torch.export import Dim

from tests.support.product import FEATURES, fxsleuth

ANY = Dim.DYNAMIC


def check_sizes(judge, subject, shapes, axes, **options):
    first, *others = [(torch.randn(shape),) for shape in shapes]
    dynamic_shapes = (dict.fromkeys(axes, ANY),)
    return judge.check(subject, *first, dynamic_shapes=dynamic_shapes, more_inputs=others, **options)


def arithmetic_on_sizes(x):
    rows, columns = x.shape
    return (
        x.reshape(columns, rows),
        x.reshape(-1),
        x.repeat(2, 3),
        x[1:, : columns // 2],
        x[-1],
        x.new_ones(rows + columns, 2 * rows),
        x * rows / columns**0.5,
        x + (rows > columns),
        x.sum(0) / torch.sym_max(rows, 5),
        F.pad(x, (0, -columns % 4)),
        torch.arange(rows * columns),
    )


def test_sizes_are_computed_when_the_model_runs(judge):
    check_sizes(judge, arithmetic_on_sizes, [(6, 9), (3, 4), (11, 7), (2, 2)], [0, 1])


def test_a_number_that_follows_from_sizes_has_64_bits(judge):
    def large(x):
        square = x.numel() * x.numel()
        return x.long() + square, torch.full((2,), square // 3 - x.shape[0] * 10**9)

    check_sizes(judge, large, [(2, 4), (20_000, 4)], [0])


def test_a_number_from_the_data_is_used_as_one(judge):
    def scaled(x, count):
        return x * x.max().item() + count.item(), torch.ones(count.item())

    def inputs(count):
        return torch.randn(3), torch.tensor(count)

    judge.check(scaled, *inputs(2), more_inputs=[inputs(5)])


class Pyramid(nn.Module):
    def __init__(self):
        super().__init__()
        self.down = nn.Sequential(
            nn.Conv2d(3, 4, 3, 2, 1), nn.BatchNorm2d(4), nn.ReLU(), nn.MaxPool2d(3, 2, 1)
        )
        self.head = nn.Conv2d(4, 2, 3, padding=1)

    def forward(self, x):
        x = self.down(x)
        return self.head(F.interpolate(x, scale_factor=2.0)), F.adaptive_avg_pool2d(x, 1).flatten(1)


@pytest.mark.parametrize("core", [False, True], ids=["exported", "core"])
def test_a_padded_network_takes_odd_and_even_images(judge, core):
    shapes = [(2, 3, 20, 24), (1, 3, 17, 18), (3, 3, 9, 31)]
    check_sizes(judge, Pyramid(), shapes, [0, 2, 3], core=core)


def test_a_transformer_takes_any_batch_and_length(judge):
    layer = nn.TransformerEncoderLayer(8, 2, 16, batch_first=True)
    check_sizes(judge, layer, [(2, 5, 8), (1, 1, 8), (3, 11, 8)], [0, 1])


def test_a_dynamic_axis_is_1_in_the_shape_and_minus_1_in_the_signature(judge):
    conversion = judge.convert_file(FEATURES / "torch-2.14/dynamic_batch_and_size.pt2")
    interpreter = Interpreter(str(conversion.path))
    assert interpreter.get_input_details()[0]["shape_signature"].tolist() == [-1, 3, -1, 8]
    assert interpreter.get_output_details()[0]["shape_signature"].tolist() == [-1, 2]
    for tensor in interpreter.get_tensor_details():
        assert tensor["shape"].tolist() == np.abs(tensor["shape_signature"]).tolist(), tensor["name"]


@pytest.mark.parametrize("name", ["dynamic_batch_and_size", "symbolic_arithmetic"])
def test_check_tries_three_sizes(name):
    report = fxsleuth("check", FEATURES / f"torch-2.14/{name}.pt2").stdout
    passed = next(line for line in report.splitlines() if "also passed" in line)
    assert "smallest sizes" in passed
    assert "largest sizes" in passed


def test_sizes_can_be_fixed_on_request(judge):
    conversion = check_sizes(judge, arithmetic_on_sizes, [(6, 9)], [0, 1], fixed_sizes=True)
    assert not conversion.has_dynamic_inputs
    assert "SHAPE" not in conversion.operators
    assert "takes only [6, 9]" in conversion.warnings[0]
