"""cond, while_loop and the scans, as LiteRT's IF and WHILE."""

import pytest
import torch
from torch._higher_order_ops import associative_scan, scan, while_loop
from torch._higher_order_ops import map as map_rows
from torch.export import Dim

from tests.support.judge import arrays_in
from tests.support.product import FEATURES, fxsleuth, fxsleuth_json

ROWS = {0: Dim.DYNAMIC}


def positive(*shape):
    return torch.rand(*shape) + 0.1


def check(judge, subject, *input_sets, **options):
    """Eager control flow compiles itself anew for each call, so the exported program is the reference."""
    conversion = judge.convert(subject, *input_sets[0], **options)
    assert not conversion.failure
    assert conversion.has_dynamic_inputs == ("dynamic_shapes" in options), conversion.warnings
    reference = torch.export.load(conversion.model).module()
    for inputs in input_sets:
        with torch.no_grad():
            expected = arrays_in(reference(*inputs))
        assert judge.faults(conversion.path, arrays_in(inputs), expected) == []
    return conversion


class Nested(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = torch.nn.Conv2d(2, 2, 3, padding=1)
        self.linear = torch.nn.Linear(4, 4)

    def forward(self, x, steps):
        def step(i, y):
            return i + 1, torch.cond(y.mean() > 0, lambda y: self.conv(y).relu() - 1, self.linear, (y,)) + x

        return while_loop(lambda i, _: i < steps, step, (torch.tensor(0), x.clone()))


@pytest.mark.parametrize("name", ["branch", "loop"])
def test_the_saved_programs_pass(name):
    fxsleuth("check", FEATURES / f"torch-2.14/{name}.pt2")


def test_nested_bodies_keep_their_weights_constant(judge, tmp_path):
    runs = [(torch.randn(rows, 2, 4, 4), torch.tensor(steps)) for rows, steps in [(2, 3), (5, 0), (1, 4)]]
    conversion = check(judge, Nested(), *runs, dynamic_shapes=(ROWS, None))
    assert {name: conversion.operators[name] for name in ["WHILE", "IF", "CONV_2D"]} == {
        "WHILE": 1,
        "IF": 1,
        "CONV_2D": 1,
    }
    assert "RELU" not in conversion.operators

    options = ["-o", tmp_path / "model.tflite", "--stages", tmp_path]
    assert fxsleuth_json("convert", conversion.model, *options)["warnings"] == []
    [stage] = tmp_path.glob("*-lower.txt")
    assert 'f32[2, 3, 3, 2] = constant tensor "conv.weight"' in stage.read_text()
    for last in ["prepare-control-flow", "choose-layouts"]:
        fxsleuth("check", conversion.model, "--stop-after", last, "--input-sets", 1)


def test_bodies_that_return_constants_operands_and_other_sizes(judge):
    def function(x):
        is_positive = x.sum() > 0
        constant, same = torch.cond(
            is_positive, lambda x: (torch.ones(4, 3), x.clone()), lambda x: (x * 2, torch.zeros(4, 3)), (x,)
        )
        shorter = torch.cond(x[0, 0].relu().ceil().int(), lambda x: x[:2].clone(), torch.cos, (x,))
        swapped = while_loop(
            lambda i, *_: (i < 3).all(),
            lambda i, a, b, _: (i + 1, b.clone(), a.clone(), torch.ones(4, 3)),
            (torch.zeros(1), x.clone(), -x, x * 3),
        )
        return constant + 1, same, shorter + 1, swapped

    check(judge, function, (positive(4, 3),), (-positive(4, 3),))


def test_numbers_enter_and_leave_bodies(judge):
    def function(x, y):
        rows = y.shape[0]
        by_size = torch.cond(rows > 3, lambda x: x * rows, lambda x: x.new_ones(rows, 3).sum(0) + x, (x,))
        _, factor = torch.cond(x.sum() > 0, lambda x: (x * 2, 3), lambda x: (x.cos(), 2), (x,))
        count, total = while_loop(lambda i, _: i < rows, lambda i, total: (i + 1, total + i), (0, 1))
        return by_size, x * factor, x * total + count

    runs = [(positive(3), positive(4)), (-positive(3), positive(2)), (positive(3), positive(7))]
    conversion = check(judge, function, *runs, dynamic_shapes=(None, ROWS))
    fxsleuth("check", conversion.model, "--fixed-sizes", "--input-sets", 1)


def test_scans_become_loops(judge):
    def function(x, weight):
        return (
            scan(lambda carry, row: (carry * weight + row, (carry - row)[:2]), torch.zeros(3), x),
            map_rows(lambda row, weight: (row @ weight, row > 0), x, weight),
            associative_scan(lambda a, b: a * b, x, 0, combine_mode="pointwise"),
        )

    runs = [(torch.randn(rows, 3), torch.randn(3)) for rows in [4, 2, 9]]
    assert check(judge, function, *runs, dynamic_shapes=(ROWS, None)).operators["WHILE"] == 3


def test_each_fault_in_a_body_is_listed(judge):
    def function(x):
        branches = lambda x: torch.special.zeta(x, x), torch.special.bessel_j0
        return torch.cond(x.sum() > 0, *branches, (x,))

    failure = judge.refuses(function, positive(3), reason="aten.special_zeta").failure
    assert "aten.special_bessel_j0" in failure["message"]
    assert failure["nodes"] == ["cond"]


def test_autocast_rounds_what_it_would_in_pytorch(judge):
    def function(x, weight):
        with torch.autocast("cpu", dtype=torch.bfloat16):
            # Only the rounding of x makes this product zero.
            product = torch.nn.functional.linear(x, weight).relu()
            with torch.autocast("cpu", enabled=False):
                exact = x @ weight.T
            return product.float(), product.prod(), product + exact

    judge.check(function, torch.tensor([[1025.0, 1024.0], [3.0, 1.0]]), torch.tensor([[1.0, -1.0]]))
