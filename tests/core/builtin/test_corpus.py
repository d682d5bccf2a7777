"""Real models, run by LiteRT directly and compared with what eager PyTorch gave."""

import io
import zipfile

import numpy as np
import pytest
import torch
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter
from torch.utils import _pytree as pytree

from tests.support.product import CORPUS, fxsleuth


def example_inputs(model):
    with zipfile.ZipFile(model) as archive:
        entry = next(name for name in archive.namelist() if "sample_inputs" in name)
        return pytree.tree_leaves(torch.load(io.BytesIO(archive.read(entry))))


def relative_error(name, form, artifact, *options):
    model = CORPUS / f"{name}{form}.pt2"
    fxsleuth("convert", model, "-o", artifact, *options)
    interpreter = Interpreter(model_path=str(artifact))
    signature = interpreter.get_signature_list()["serving_default"]
    inputs = [slot["name"] for slot in interpreter.get_input_details()]
    assert sorted(signature["inputs"]) == sorted(inputs)
    results = interpreter.get_signature_runner()(
        **{key: value.numpy() for key, value in zip(inputs, example_inputs(model), strict=True)}
    )
    outputs = [results[slot["name"]] for slot in interpreter.get_output_details()]
    errors = []
    for actual, expected in zip(outputs, torch.load(CORPUS / f"{name}.expected.pt"), strict=True):
        assert actual.shape == expected.shape
        errors.append(np.abs(actual - expected.numpy()).max() / expected.abs().max().item())
    return np.max(errors)


@pytest.mark.parametrize("form", ["", ".core"], ids=["exported", "core"])
@pytest.mark.parametrize("name", ["resnet18", "mobilenet_v2", "minilm"])
def test_matches_pytorch(name, form, tmp_path):
    assert relative_error(name, form, tmp_path / "model.tflite") < 1e-3


def test_float16_halves_the_file(tmp_path):
    artifact = tmp_path / "model.tflite"
    assert relative_error("resnet18", "", artifact, "--precision", "fp16") < 1e-2
    assert artifact.stat().st_size < 0.51 * (CORPUS / "resnet18.pt2").stat().st_size


@pytest.mark.parametrize("name", ["resnet18", "mobilenet_v2.core"])
def test_a_plain_cnn_has_one_transpose_and_no_norm_or_activation_left(name, tmp_path):
    fxsleuth("convert", CORPUS / f"{name}.pt2", "-o", tmp_path / "model.tflite")
    model = schema.Model.GetRootAs((tmp_path / "model.tflite").read_bytes())
    graph = model.Subgraphs(0)
    codes = [
        model.OperatorCodes(graph.Operators(i).OpcodeIndex()).BuiltinCode()
        for i in range(graph.OperatorsLength())
    ]
    known = schema.BuiltinOperator
    assert codes.count(known.TRANSPOSE) == 1
    assert not {known.MUL, known.RELU, known.RELU6} & set(codes)
