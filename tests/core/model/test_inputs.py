"""Inputs from an .npz, seeded inputs, and programs that lack what a run needs."""

import numpy as np
import pytest
import torch

from tests.support.product import fxsleuth, fxsleuth_json
from tests.support.programs import assert_matches, export, run, save


class Scale(torch.nn.Module):
    def forward(self, x, factor, mode):
        return getattr(x, mode)() * factor[:, None]


@pytest.fixture(scope="module")
def scale(tmp_path_factory):
    batch = torch.export.Dim("batch", min=3, max=8)
    inputs = torch.ones(4, 2), torch.ones(4, dtype=torch.bfloat16), "cos"
    program = export(Scale(), *inputs, dynamic_shapes=({0: batch}, {0: batch}, None))
    return save(program, tmp_path_factory.mktemp("scale"))


def floats(*shape):
    return np.random.default_rng(0).random(shape, np.float32)


@pytest.mark.parametrize("names", [("x", "factor"), ("input_0", "input_1"), ("arr_0", "arr_1")])
def test_arrays_go_by_name_or_position(names, scale, tmp_path):
    x, factor = floats(5, 2), floats(5)
    np.savez(tmp_path / "in.npz", **{names[1]: factor, names[0]: np.asfortranarray(x)})
    expected = Scale()(torch.from_numpy(x), torch.from_numpy(factor).bfloat16(), "cos")
    assert_matches(run(scale, "--inputs", tmp_path / "in.npz"), expected)


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"x": floats(4, 2), "factr": floats(4)}, "no array named factor (it has factr)"),
        ({"x": floats(4, 2)}, "no array named factor"),
        ({"x": floats(4, 2), "factor": floats(4), "more": floats(1)}, "more is none of the inputs"),
        ({"x": floats(4, 3), "factor": floats(4)}, "the input x is f32[4, 3]"),
        ({"x": np.ones((4, 2)), "factor": floats(4)}, "the input x is f64[4, 2]"),
        ({"x": floats(9, 2), "factor": floats(9)}, "axis 0 of the input x is 9"),
        ({"x": floats(2, 2), "factor": floats(2)}, "axis 0 of the input x is 2"),
        ({"x": floats(4, 2), "factor": floats(5)}, "axis 0 of the input factor is 5"),
    ],
)
def test_a_wrong_array_is_named(arrays, cause, scale, tmp_path):
    np.savez(tmp_path / "in.npz", **arrays)
    done = fxsleuth("run", scale, "--inputs", "in.npz", "-o", "out.npz", expect=2, cwd=tmp_path)
    (line,) = done.stderr.splitlines()
    assert cause in line


def save_bare(program, folder):
    program.example_inputs = None
    return save(program, folder)


class Tokens(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.words = torch.nn.Embedding(11, 4)
        self.places = torch.nn.Embedding(50, 4)

    def forward(self, ids, position_ids, shifted, mask, divisor, count):
        hidden = self.words(ids.view(-1)).view(*ids.shape, 4) + self.places(position_ids)
        hidden = (hidden + self.words(shifted + 9)) * mask[..., None] * (ids // divisor)[..., None] * count
        return hidden, ids, position_ids, shifted, mask, divisor


def test_seeded_inputs_suit_ids_masks_and_dynamic_sizes(tmp_path):
    module = Tokens()
    sizes = {1: 2 * torch.export.Dim("half", min=3, max=25)}
    inputs = [torch.ones(3, 40, dtype=torch.int64) for _ in range(5)]
    program = export(module, *inputs, 7, dynamic_shapes=[sizes] * 5 + [torch.export.Dim.DYNAMIC])
    model = save_bare(program, tmp_path)
    hidden, ids, positions, _, mask, _ = outputs = run(model)
    assert set(ids.flat) == set(range(11))
    assert (positions == np.arange(40)).all()
    assert mask.all()
    assert_matches(outputs, module(*map(torch.from_numpy, outputs[1:]), 7))
    np.testing.assert_array_equal(run(model)[0], hidden)


def test_seeded_inputs_of_every_kind_of_number(tmp_path):
    dtypes = [torch.float16, torch.bfloat16, torch.float64, torch.float8_e4m3fn, torch.complex64, torch.bool]
    inputs = [torch.ones(200).to(dtype) for dtype in dtypes]
    *numbers, flags = run(save_bare(export(lambda *xs: [x.clone() for x in xs], *inputs), tmp_path))
    for values in [*numbers[:-1], numbers[-1].real, numbers[-1].imag]:
        assert -1 <= values.min() < -0.8 < 0.8 < values.max() <= 1
    assert 50 < flags.sum() < 150


def test_every_process_gets_the_same_seeded_inputs(tmp_path):
    image = torch.ones(1, 3, 8, 8).contiguous(memory_format=torch.channels_last)
    model = save_bare(export(torch.nn.Conv2d(3, 2, 3), image), tmp_path)
    (warning,) = fxsleuth("check", model).stderr.splitlines()
    assert "seeded" in warning
    assert "--inputs" in warning
    assert not fxsleuth_json("inspect", model)["has_example_inputs"]
    assert fxsleuth("inspect", model).stderr == ""


def test_inputs_that_cannot_be_made_are_asked_for(tmp_path):
    model = save_bare(export(torch.nn.ReLU(), torch.ones(1).expand(1 << 20, 1 << 20)), tmp_path)
    for command in [["run", "-o", "out.npz"], ["check"], ["minify", "-o", "out"]]:
        (line,) = fxsleuth(*command, model, expect=2, cwd=tmp_path).stderr.splitlines()
        assert "none can be made" in line
        assert "--inputs" in line


def test_without_weights_it_opens_but_does_not_run(tmp_path):
    with torch.device("meta"):
        model = save(export(torch.nn.Linear(3, 2), torch.ones(1, 3)), tmp_path)
    assert "aten.linear" in fxsleuth("inspect", model).stdout
    for command in [["run", "-o", "out.npz"], ["check"], ["minify", "-o", "out"]]:
        line = fxsleuth(*command, model, expect=2, cwd=tmp_path).stderr.splitlines()[-1]
        assert "no plain data for the parameter weight" in line
