"""Each command on good input, judged by PyTorch and by LiteRT."""

import collections
import json
import os
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
from ai_edge_litert.interpreter import Interpreter

from tests.support.product import BINARY, FEATURES, ROOT, fxsleuth, fxsleuth_json

CNN = FEATURES / "torch-2.14/cnn.pt2"
ZETA = ROOT / "resources/examples/zeta_net.pt2"
COMMANDS = ["inspect", "run", "convert", "check", "minify"]


@pytest.fixture(scope="module")
def cnn():
    return torch.export.load(CNN)


def test_version_names_the_libraries():
    first, *lines, compiled = fxsleuth("--version").stdout.splitlines()
    assert re.fullmatch(r"fxsleuth \d+\.\d+\.\d+", first)
    reported = dict(part.split()[:2] for part in [*lines, *compiled.removeprefix("Compiled with").split(",")])
    pins = dict(re.findall(r"- ([\w-]+)=+([\d.]+)", (ROOT / "environment.yml").read_text()))
    packages = {"LibTorch": "pytorch-cpu", "LiteRT": "ai-edge-litert", "Qt": "qt6-main"}
    assert reported == {name: pins[packages.get(name, name.lower())] for name in reported}
    assert reported.keys() >= {*packages, "Graphviz", "flatbuffers"}


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples_and_the_manual_has_every_option(command):
    assert command in fxsleuth("--help").stdout
    text = fxsleuth(command, "--help").stdout
    assert f"\n  fxsleuth {command} model.pt2" in text
    manual = (ROOT / "docs/command-line.md").read_text()
    assert [option for option in re.findall(r"--[a-z-]+", text) if option not in manual] == []


@pytest.mark.parametrize(
    "command", ["", "search", "converters", "converters install", "converters operators"]
)
def test_the_other_helps_have_examples(command):
    assert f"Examples:\n  fxsleuth {command}" in fxsleuth(*command.split(), "--help").stdout


def test_the_front_does_not_load_libtorch():
    libraries = subprocess.run(["ldd", BINARY], capture_output=True, text=True, check=True).stdout
    assert "libc.so" in libraries
    assert "libtorch" not in libraries


def test_inspect_agrees_with_pytorch(cnn):
    calls = [node for node in cnn.graph.nodes if node.op == "call_function"]
    result = fxsleuth_json("inspect", CNN)
    assert result["version"] == 1
    assert result["operators"] == collections.Counter(str(node.target) for node in calls)
    assert [entry["name"] for entry in result["inputs"]] == list(cnn.graph_signature.user_inputs)
    assert [entry["name"] for entry in result["outputs"]] == list(cnn.graph_signature.user_outputs)
    assert result["inputs"][0]["shape"] == list(cnn.example_inputs[0][0].shape)
    assert result["weight_bytes"] == sum(weight.nbytes for weight in cnn.state_dict.values())
    text = fxsleuth("inspect", CNN).stdout
    assert [node.name for node in calls if f"%{node.name}:" not in text] == []


def test_run_takes_other_inputs(cnn, tmp_path):
    image = torch.rand_like(cnn.example_inputs[0][0])
    np.savez(tmp_path / "in.npz", image.numpy())
    result = fxsleuth_json("run", CNN, "--inputs", "in.npz", "-o", "out.npz", cwd=tmp_path)
    expected = cnn.module()(image).detach().numpy()
    np.testing.assert_allclose(np.load(tmp_path / "out.npz")["output_0"], expected, atol=1e-6)
    assert result["outputs"] == [{"name": "output_0", "dtype": "float32", "shape": list(expected.shape)}]


def test_convert_writes_an_artifact_that_litert_runs(cnn, tmp_path):
    artifact = tmp_path / "cnn.tflite"
    assert fxsleuth("convert", CNN, "-o", artifact).stdout.startswith("builtin: ")
    interpreter = Interpreter(model_path=str(artifact))
    interpreter.allocate_tensors()
    interpreter.set_tensor(interpreter.get_input_details()[0]["index"], cnn.example_inputs[0][0].numpy())
    interpreter.invoke()
    actual = interpreter.get_tensor(interpreter.get_output_details()[0]["index"])
    np.testing.assert_allclose(actual, np.load(CNN.with_suffix(".npz"))["output_0"], atol=1e-5)


def test_a_failed_conversion_leaves_its_own_stages_and_the_old_artifact(tmp_path):
    options = ["-o", "out.tflite", "--stages", "stages"]
    passed = fxsleuth_json("convert", CNN, *options, cwd=tmp_path)
    last_stage = tmp_path / passed["stages"][-1]["file"]
    assert "tfl.CONV_2D" in last_stage.read_text()
    kept = shutil.copy(last_stage, tmp_path / "stages/99-mine.txt")
    artifact = (tmp_path / "out.tflite").read_bytes()

    failed = fxsleuth_json("convert", ZETA, *options, cwd=tmp_path, expect=1)
    assert (failed["converter"], failed["passed"], failed["file"]) == ("builtin", False, None)
    assert failed["failure"]["nodes"] == ["special_zeta"]
    assert 0 < len(failed["stages"]) < len(passed["stages"])
    assert set((tmp_path / "stages").iterdir()) == {kept, *(tmp_path / s["file"] for s in failed["stages"])}
    assert (tmp_path / "out.tflite").read_bytes() == artifact


def test_check_passes_and_reports_the_error():
    result = fxsleuth_json("check", CNN)
    (output,) = result["outputs"]
    assert (result["converter"], result["passed"], result["failure"]) == ("builtin", True, None)
    assert output["largest_expected"] == pytest.approx(
        abs(np.load(CNN.with_suffix(".npz"))["output_0"]).max()
    )
    assert output["largest_error"] < 1e-5


def test_check_names_the_stage_the_node_and_the_source_line():
    failure = fxsleuth_json("check", ZETA, expect=1)["failure"]
    text = fxsleuth("check", ZETA, expect=1).stdout
    assert text.startswith(f"builtin: conversion failed in {failure['stage']}: ")
    assert "special_zeta" in text
    assert "zeta_net.py:" in text


def test_fp16_widens_the_default_tolerance_but_not_a_given_one():
    assert fxsleuth("check", CNN, "--precision", "fp16").stdout.startswith("builtin: passed")
    failure = fxsleuth_json("check", CNN, "--precision", "fp16", "--rtol", "1e-7", expect=1)["failure"]
    assert (failure["kind"], failure["stage"], failure["type"]) == ("mismatch", "compare", "magnitude")
    fxsleuth("check", CNN, "--precision", "fp16", "--rtol", "1e-7", "--atol", "1")


def test_a_timeout_is_a_verdict():
    assert fxsleuth_json("check", CNN, "--timeout", "1e-9", expect=1)["failure"]["type"] == "timeout"


def test_the_runtime_imports_nothing_from_the_working_folder(tmp_path):
    (tmp_path / "numpy.py").write_text("raise SystemExit('imported from the working folder')")
    fxsleuth("check", CNN, cwd=tmp_path, env={**os.environ, "PYTHONPATH": str(tmp_path)})
    fxsleuth("check", CNN, "--python", sys.executable, cwd=tmp_path)


def test_a_path_need_not_be_utf8(tmp_path):
    model = shutil.copy(CNN, tmp_path / os.fsdecode(b"caf\xe9 \xc3\xa9.pt2"))
    assert fxsleuth_json("check", model)["passed"]


def test_minify_prints_the_result_and_its_progress_apart(tmp_path):
    done = fxsleuth("minify", ZETA, "-o", tmp_path, "--no-shrink", "--json")
    result = json.loads(done.stdout)
    assert result == json.loads((tmp_path / "result.json").read_text())
    assert len(re.findall(r"^trial \d+", done.stderr, re.MULTILINE)) == result["trials"]
    text = fxsleuth("minify", ZETA, "-o", tmp_path).stdout
    assert text.startswith("builtin: reduced ")
    assert "special_zeta" in text


def test_check_takes_only_the_nodes_within():
    assert fxsleuth_json("check", ZETA, "--within", "stem")["passed"]
    failure = fxsleuth_json("check", ZETA, "--within", "stem", "--within", "sigmoid..mul", expect=1)[
        "failure"
    ]
    assert failure["nodes"] == ["special_zeta"]
    trial = fxsleuth_json("check", ZETA, "--within", "sigmoid..mul", "--predicate", "op=sigmoid", expect=1)
    assert trial["nodes"] == ["sigmoid", "add_2", "special_zeta", "mul"]


def test_minify_stays_within_nodes_and_keeps_the_pinned(tmp_path):
    minify = ["minify", ZETA, "-o", tmp_path, "--no-shrink", "--no-replay"]
    assert "the selection (2 nodes) passes" in fxsleuth(*minify, "--within", "stem", expect=1).stdout
    fxsleuth(*minify, "--within", "add_2..mul", "--pin", "sigmoid")
    repro = torch.export.load(tmp_path / "culprit-1/repro.pt2")
    names = [node.name for node in repro.graph.nodes if node.op == "call_function"]
    assert names == ["sigmoid", "special_zeta"]


def test_minify_says_no_to_a_model_that_passes(tmp_path):
    assert fxsleuth("minify", CNN, "-o", tmp_path, expect=1).stdout.startswith("builtin")
    assert not (tmp_path / "culprit-1").exists()


@pytest.mark.parametrize(
    "name", ["tied_and_strided_weights", "awkward_names", "dynamic_batch_and_size", "loop"]
)
def test_capturing_stages_does_not_change_the_verdict(name, tmp_path):
    command = [BINARY, "convert", FEATURES / f"torch-2.14/{name}.pt2", "-o", tmp_path / "out", "--json"]
    plain, captured = (
        json.loads(subprocess.run(command + extra, stdout=subprocess.PIPE, check=False).stdout)
        for extra in ([], ["--stages", tmp_path])
    )
    assert captured["stages"]
    assert {**captured, "stages": []} == plain


def test_convert_writes_to_a_descriptor_of_the_caller(tmp_path):
    artifact = tmp_path / "model.tflite"
    script = '"$0" convert "$1" -o /dev/fd/7 7>&1 >/dev/null | cat >"$2"'
    subprocess.run(["sh", "-c", script, BINARY, FEATURES / "torch-2.14/cnn.pt2", artifact], check=True)
    assert artifact.read_bytes()[4:8] == b"TFL3"
