import os
import sys

import pytest

from tests.support.converters import OLD_EXECUTORCH_PYTHON
from tests.support.product import FEATURES, fxsleuth, fxsleuth_json

CNN = FEATURES / "torch-2.14/cnn.pt2"
NAMES = ["builtin", "builtin-circle", "litert-torch", "executorch", "executorch-xnnpack", "tico", "onnx"]


@pytest.fixture
def empty_home(tmp_path):
    return {**os.environ, "FXSLEUTH_HOME": str(tmp_path / "home")}


def states(*options, **more):
    return {state["name"]: state for state in fxsleuth_json("converters", *options, **more)["converters"]}


def test_every_converter_is_installed_and_listed_with_its_version():
    found = states()
    ready = [name for name, state in found.items() if state["ready"]]
    assert ready == NAMES
    assert found["tico"]["versions"]["tico"] == "0.3.0"
    assert "already installed" in fxsleuth("converters", "install", "tico").stdout


def test_the_users_python_is_surveyed_as_it_is():
    found = states("--python", OLD_EXECUTORCH_PYTHON)
    assert found["executorch"]["versions"]["executorch"] == "0.7.0"
    assert found["tico"]["missing"] == ["tico", "onert"]


def test_a_missing_converter_says_how_to_get_it(empty_home):
    assert states(env=empty_home)["onnx"]["remedy"] == "fxsleuth converters install onnx"
    assert (
        "fxsleuth converters install onnx"
        in fxsleuth("check", CNN, "-c", "onnx", expect=2, env=empty_home).stderr
    )
    [line] = fxsleuth("check", CNN, "-c", "tico", "--python", sys.executable, expect=2).stderr.splitlines()
    assert "-m pip install --upgrade tico onert" in line


def test_a_failed_installation_leaves_nothing(empty_home, tmp_path):
    manager = tmp_path / "micromamba"
    manager.write_text('#!/bin/sh\n/bin/mkdir -p "$5/bin"\necho "no route to the channel" >&2\nexit 1\n')
    manager.chmod(0o755)
    done = fxsleuth("converters", "install", "onnx", expect=2, env={**empty_home, "PATH": str(tmp_path)})
    assert "no route to the channel" in done.stderr
    assert not (tmp_path / "home/environments/onnx").exists()


def test_a_pass_on_the_default_converter_names_the_others(empty_home):
    assert fxsleuth_json("check", CNN)["other_converters"] == NAMES[1:]
    assert "-c all" in fxsleuth("check", CNN).stdout
    assert fxsleuth_json("check", CNN, env=empty_home)["other_converters"] == []


def test_check_all_gives_one_row_for_each_converter_and_leaves_nothing_at_home(tmp_path):
    env = {**os.environ, "HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path / ".cache")}
    rows = fxsleuth_json("check", CNN, "-c", "all", env=env)["results"]
    assert list(tmp_path.rglob("*")) == []
    assert [(row["converter"], row["passed"]) for row in rows] == [(name, True) for name in NAMES]


def test_an_artifact_is_compared_without_converting(tmp_path):
    artifact = tmp_path / "model.tflite"
    fxsleuth("convert", CNN, "-o", artifact)
    assert fxsleuth_json("check", CNN, "--artifact", artifact)["passed"]

    fxsleuth("convert", CNN, "-o", artifact, "--precision", "fp16")
    verdict = fxsleuth_json("check", CNN, "--artifact", artifact, "--rtol", "1e-7", "--atol", "0", expect=1)
    assert verdict["rung"] == "artifact without the delegate"

    artifact.write_bytes(artifact.read_bytes()[:300])
    assert "model.tflite" in fxsleuth("check", CNN, "--artifact", artifact, expect=2).stderr
