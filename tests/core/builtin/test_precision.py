"""--precision int8-dynamic, and how check judges it."""

import json

import pytest
import torch
from ai_edge_litert import schema_py_generated as schema
from torch import nn
from torch.export import Dim

from tests.support.judge_session import items_of, open_model
from tests.support.product import fxsleuth

INT8 = {"precision": "int8-dynamic", "rtol": 0.03}


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def weight_bytes(module):
    return sum(4 * weight.numel() for weight in module.parameters())


def test_every_kind_of_convolution_stores_int8(judge):
    layers = nn.Sequential(
        nn.Conv2d(16, 128, 3, padding=1),
        nn.ReLU(),
        nn.Conv2d(128, 128, 5, padding=2, groups=128),
        nn.Conv2d(128, 64, 3, groups=2),
        nn.ConvTranspose2d(64, 32, 4, stride=2),
    )
    layers[0].weight.data[3] = 0
    conversion = judge.check(layers, torch.randn(2, 16, 8, 8), **INT8)
    assert conversion.path.stat().st_size < 0.32 * weight_bytes(layers)


def test_a_tied_table_is_stored_once(judge):
    layers = nn.Sequential(nn.Embedding(300, 256), nn.Linear(256, 300, bias=False))
    layers[1].weight = layers[0].weight
    sizes = {"dynamic_shapes": ({1: Dim.DYNAMIC},), "more_inputs": [(torch.randint(300, (2, 9)),)]}
    conversion = judge.check(layers, torch.randint(300, (2, 5)), **sizes, **INT8)
    assert "EMBEDDING_LOOKUP" in conversion.operators
    assert conversion.path.stat().st_size < 0.32 * weight_bytes(layers)


def test_a_weight_that_is_not_finite_stays_float(judge):
    layers = nn.Sequential(nn.Linear(64, 64), nn.Linear(64, 64))
    layers[1].weight.data[0, 0] = torch.nan
    [warning] = judge.check(layers, torch.randn(2, 64), xnnpack=False, **INT8).warnings
    assert "1.weight of node linear_1 is not finite" in warning


@pytest.fixture(scope="module")
def deep(judge):
    """It gathers more error than the tolerance alone allows."""
    torch.manual_seed(0)
    layers = [nn.Linear(96, 96, bias=False) for _ in range(24)]
    for layer in layers:
        nn.init.orthogonal_(layer.weight)
    return judge.convert(nn.Sequential(*layers), torch.randn(16, 96), precision="int8-dynamic")


def test_check_excuses_what_eight_bits_explain(deep):
    done = fxsleuth("check", deep.model, "--precision", "int8-dynamic", "--per-node", "--json")
    verdict = json.loads(done.stdout)
    assert verdict["outputs"][0]["excuse"] == "quantisation"
    assert "wrong" not in {node["verdict"] for node in verdict["numerics"]["nodes"]}


def test_check_fails_one_wrong_scale(deep, tmp_path):
    artifact = tmp_path / "wrong.tflite"
    tensors = items_of(open_model(deep.path).Subgraphs(0), "Tensors")
    scales = next(t for t in tensors if t.Type() == schema.TensorType.INT8).Quantization().ScaleAsNumpy()
    artifact.write_bytes(deep.path.read_bytes().replace(scales.tobytes(), (scales * 1.05).tobytes()))
    done = fxsleuth("check", deep.model, "--precision", "int8-dynamic", "--artifact", artifact, expect=1)
    assert "out of tolerance" in done.stdout + done.stderr
