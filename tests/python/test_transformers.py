"""Language models with no wrapper, saved in a Python with transformers and used in one without."""

import importlib.util
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
import torch
from torch.utils import _pytree as pytree

from tests.support.product import ROOT, fxsleuth

SAVED_BY_US = ["llama_decode", "gpt2_decode", "llama_prefill", "llama_layer", "program"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    assert importlib.util.find_spec("transformers") is None
    folder = tmp_path_factory.mktemp("transformers")
    script = Path(__file__).with_name("save_transformers.py")
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "resources/python")}
    subprocess.run([ROOT / "build/corpus-env/bin/python", script, folder], env=environment, check=True)
    return folder


def assert_matches(outputs, expected_path):
    for actual, expected in zip(outputs, np.load(expected_path).values(), strict=True):
        np.testing.assert_allclose(actual, expected, rtol=1e-4, atol=1e-6, strict=True)


def run_in_torch(program):
    args, kwargs = program.example_inputs
    return [tensor.detach().numpy() for tensor in pytree.tree_leaves(program.module()(*args, **kwargs))]


@pytest.mark.parametrize("name", [*SAVED_BY_US, "torch_save"])
def test_run_matches_pytorch(folder, tmp_path, name):
    fxsleuth("run", folder / f"{name}.pt2", "-o", tmp_path / "out.npz")
    assert_matches(np.load(tmp_path / "out.npz").values(), folder / f"{name}.npz")


@pytest.mark.parametrize("name", SAVED_BY_US)
def test_file_loads_without_transformers(folder, name):
    assert_matches(run_in_torch(torch.export.load(folder / f"{name}.pt2")), folder / f"{name}.npz")


def test_names_are_the_models_own(folder):
    text = fxsleuth("inspect", folder / "llama_decode.pt2").stdout
    assert "past_key_values_layers_1_values" in text
    program = torch.export.load(folder / "llama_decode.pt2")
    assert "model.layers.0.mlp.up_proj.weight" in program.state_dict
    silu = next(node for node in program.graph.nodes if node.name == "silu")
    assert [path for path, _ in silu.meta["nn_module_stack"].values()][:3] == ["", "model", "model.layers.0"]


@pytest.mark.parametrize("name", ["llama_decode", "torch_save"])
def test_subgraph_loads_without_transformers(folder, tmp_path, name):
    script = "! grep -q aten.silu.default {}"
    fxsleuth("minify", folder / f"{name}.pt2", "-o", tmp_path / "cut", "--no-shrink", "--script", script)
    program = torch.export.load(tmp_path / "cut/culprit-1/repro.pt2")
    operators = [node.target for node in program.graph.nodes if node.op == "call_function"]
    assert operators == [torch.ops.aten.silu.default]
    (x,) = pytree.tree_leaves(program.example_inputs)
    np.testing.assert_allclose(run_in_torch(program)[0], torch.nn.functional.silu(x).detach())
