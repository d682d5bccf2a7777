"""Small programs, as exported and in core ATen, converted and compared with LibTorch on LiteRT."""

import pytest
import torch
from torch import nn

from tests.core.builtin.operator_cases import CASES, floats
from tests.support.product import FEATURES, fxsleuth


class Function(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, *inputs):
        return self.function(*inputs)


def save(function, inputs, path, core=False, **options):
    module = function if isinstance(function, nn.Module) else Function(function)
    program = torch.export.export(module.eval(), tuple(inputs), **options)
    torch.export.save(program.run_decompositions() if core else program, path)
    return path


@pytest.mark.parametrize("core", [False, True], ids=["exported", "core"])
@pytest.mark.parametrize("name", CASES)
def test_matches_the_reference(name, core, tmp_path):
    function, *inputs = CASES[name]
    fxsleuth("check", save(function, inputs, tmp_path / "model.pt2", core))


@pytest.mark.parametrize(
    "name",
    [
        "attention",
        "awkward_names",
        "cnn",
        "dynamic_batch_and_size",
        "nested_and_keyword_inputs",
        "no_grad_region",
        "symbolic_arithmetic",
        "tied_and_strided_weights",
        "write_through_view",
    ],
)
def test_feature_program_matches(name):
    fxsleuth("check", FEATURES / f"torch-2.14/{name}.pt2")


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("branch", "control flow"),
        ("loop", "control flow"),
        ("buffer_mutation", "writes to a buffer"),
        ("buffer_mutation_functional", "buffer mutation"),
        ("input_mutation_functional", "input mutation"),
        ("data_dependent_size", "depends on the data"),
    ],
)
def test_refuses_what_it_would_get_wrong(name, reason, tmp_path):
    done = fxsleuth("convert", FEATURES / f"torch-2.14/{name}.pt2", "-o", tmp_path / "out.tflite", expect=1)
    assert reason in done.stdout + done.stderr
    assert not list(tmp_path.iterdir())


def test_a_huge_expansion_is_not_stored(tmp_path):
    model = save(lambda x: x + torch.arange(2000.0).expand(2000, 2000), [floats(1)], tmp_path / "model.pt2")
    fxsleuth("convert", model, "-o", tmp_path / "out.tflite")
    assert (tmp_path / "out.tflite").stat().st_size < 20_000


def test_float16_overflow_warns_and_converts(tmp_path):
    layers = nn.Sequential(nn.Linear(4, 4), nn.Linear(4, 4))
    layers[1].weight.data[0, 0] = 1e6
    model = save(layers, [floats(1, 4)], tmp_path / "model.pt2")
    warnings = fxsleuth("convert", model, "--precision", "fp16", "-o", tmp_path / "out.tflite").stderr
    assert "1.weight of node linear_1" in warnings
    assert "0.weight" not in warnings
    fxsleuth("check", model)
    fxsleuth("check", model, "--precision", "fp16", expect=1)
