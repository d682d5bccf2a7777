"""Small programs, as exported and in core ATen, converted and compared with PyTorch on LiteRT."""

import pytest
import torch
from torch import nn

from tests.core.builtin.operator_cases import CASES, floats
from tests.support.product import FEATURES, fxsleuth
from tests.support.programs import export, save


@pytest.mark.parametrize("core", [False, True], ids=["exported", "core"])
@pytest.mark.parametrize("name", CASES)
def test_matches_the_reference(name, core, judge):
    judge.check(*CASES[name], core=core)


@pytest.mark.parametrize("model", sorted(FEATURES.glob("torch-2.14/*.pt2")), ids=lambda model: model.stem)
def test_feature_program_matches(model):
    fxsleuth("check", model)


def test_an_empty_tensor_keeps_the_batch_dynamic(judge):
    judge.check(
        lambda x: (torch.cat([x[:, :0], x], 1), x.new_zeros(x.shape[0], 0)),
        floats(3, 2),
        dynamic_shapes=({0: torch.export.Dim.DYNAMIC},),
        more_inputs=[(floats(5, 2),)],
    )


def test_a_huge_expansion_is_not_stored(judge):
    conversion = judge.check(lambda x: x + torch.arange(2000.0).expand(2000, 2000), floats(1))
    assert conversion.path.stat().st_size < 20_000


def test_float16_overflow_warns_and_converts(tmp_path):
    layers = nn.Sequential(nn.Linear(4, 4), nn.Linear(4, 4))
    layers[1].weight.data[0, 0] = 1e6
    model = save(export(layers, floats(1, 4)), tmp_path)
    warnings = fxsleuth("convert", model, "--precision", "fp16", "-o", tmp_path / "out.tflite").stderr
    assert "1.weight of node linear_1" in warnings
    assert "0.weight" not in warnings
    fxsleuth("check", model)
    fxsleuth("check", model, "--precision", "fp16", expect=1)
