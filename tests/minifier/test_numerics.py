"""Wrong numbers under the default tolerances: planted faults are traced, and rounding is not."""

import importlib
import sys
from pathlib import Path

import pytest
import torch
from torch import nn

from tests.support.product import FEATURES, fxsleuth, fxsleuth_json
from tests.support.programs import export, save

PIPELINE = ["-c", Path(__file__).with_name("miscompiling_pipeline.py"), "--python", sys.executable]
CNN = FEATURES / "torch-2.14/cnn.pt2"


class Snap(nn.Module):
    def forward(self, x):
        operators, grid = torch.ops.quantized_decomposed, (0.02, 0, -128, 127, torch.int8)
        return operators.dequantize_per_tensor(operators.quantize_per_tensor(x, *grid), *grid)


def network(folder, between):
    importlib.import_module("torch.ao.quantization.fx._decomposed")
    torch.manual_seed(0)
    layers = []
    for _ in range(4):
        layers += [nn.Conv2d(8, 8, 3, padding=1), nn.ReLU(inplace=True), between()]
        nn.init.kaiming_normal_(layers[-3].weight)
    return save(export(nn.Sequential(*layers), torch.randn(1, 8, 8, 8)), folder)


def assert_traced(model, fault, node, folder):
    options = [*PIPELINE, "--option", f"{fault}={node}"]
    numerics = fxsleuth_json("check", model, *options, "--per-node", expect=1)["numerics"]
    assert (numerics["cause"], numerics["suspects"], numerics["conversions"]) == ("operator", [node], 1)
    [wrong] = [row for row in numerics["nodes"] if row["verdict"] == "wrong"]
    assert wrong["node"] == node
    assert numerics["nodes"][-1]["inherited"]["largest_absolute"] > 0
    return wrong, fxsleuth_json("minify", model, *options, "-o", folder / "repro")["culprits"]


def test_an_error_of_one_percent_is_traced_to_its_layer(tmp_path):
    wrong, [culprit] = assert_traced(network(tmp_path, nn.Identity), "inflate", "conv2d_1", tmp_path)
    assert wrong["own"]["sqnr"] == pytest.approx(40, abs=0.01)
    assert culprit["nodes"] == ["conv2d_1"]


def test_a_wrong_int8_scale_is_traced_to_its_node(tmp_path):
    _, [culprit] = assert_traced(network(tmp_path, Snap), "rescale", "quantize_per_tensor_1", tmp_path)
    assert culprit["nodes"] == ["quantize_per_tensor_1", "dequantize_per_tensor_1"]


def test_half_precision_builds_up_and_its_contributors_are_ranked(tmp_path):
    model = network(tmp_path, nn.Identity)
    verdict = fxsleuth_json("check", model, "--precision", "fp16", "--rtol", "1e-4", "--per-node", expect=1)
    numerics = verdict["numerics"]
    shares = {row["node"]: row["share"] for row in numerics["nodes"]}
    assert numerics["cause"] == "build-up"
    assert numerics["suspects"][:4] == sorted(shares, key=shares.get, reverse=True)[:4]
    assert all(name.startswith("conv2d") for name in numerics["suspects"][:4])


def test_a_passing_model_gets_its_table_too():
    text = fxsleuth("check", CNN, "--per-node").stdout
    assert "also passed on seeded inputs 2, seeded inputs 3" in text
    assert [line.split()[-1] for line in text.splitlines() if line.startswith("conv2d ")] == ["right"]
    assert "No node is wrong by itself" in text


def test_sizes_that_the_artifact_has_fixed_are_skipped():
    model = FEATURES / "torch-2.14/dynamic_batch_and_size.pt2"
    verdict = fxsleuth_json("check", model, "--input-sets", 2, "--fixed-sizes")
    fixed = "the artifact takes only other sizes"
    assert [inputs["skipped"] for inputs in verdict["other_inputs"]] == [None, fixed, fixed]


@pytest.mark.parametrize(
    "option", [["-c", "all"], ["--artifact", FEATURES / "../artifacts/quantised.tflite"]]
)
def test_per_node_needs_one_converter(option):
    assert "--per-node converts" in fxsleuth("check", CNN, "--per-node", *option, expect=2).stderr
