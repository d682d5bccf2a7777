"""Both ExecuTorch converters, against the real ExecuTorch."""

import subprocess
from pathlib import Path

import pytest
import torch
from torch.export.pt2_archive._package import package_pt2

from tests.support.converters import (
    CASES,
    OLD_EXECUTORCH_PYTHON,
    assert_minifies,
    case_name,
    cases_of,
    python_of,
)
from tests.support.product import CORPUS, FEATURES, ROOT, fxsleuth, fxsleuth_json
from tests.support.programs import export

CONVERTERS = ["executorch", "executorch-xnnpack"]


@pytest.mark.parametrize("converter", CONVERTERS)
def test_resnet18_passes(converter):
    assert "passed, with 1 output" in fxsleuth("check", CORPUS / "resnet18.pt2", "-c", converter).stdout


@pytest.mark.parametrize("case", cases_of(*CONVERTERS), ids=case_name)
def test_case_minifies(case, tmp_path):
    assert_minifies(case, tmp_path)


def test_check_blames_the_delegate():
    verdict = fxsleuth("check", CASES / "fractional_resize.pt2", "-c", "executorch-xnnpack", expect=1).stdout
    assert (
        "first broken rung: artifact; the one before it, artifact without the delegate, is right" in verdict
    )


def test_minifies_in_an_old_environment(tmp_path):
    options = ["-c", "executorch-xnnpack", "--python", OLD_EXECUTORCH_PYTHON, "-o", tmp_path]
    [culprit] = fxsleuth_json("minify", FEATURES / "torch-2.8/cnn.pt2", *options)["culprits"]
    assert (culprit["kind"], culprit["nodes"]) == ("convert", ["conv2d", "batch_norm"])
    load = "import sys, torch; print(torch.export.load(sys.argv[1]).graph)"
    command = [OLD_EXECUTORCH_PYTHON, "-I", "-c", load, tmp_path / "culprit-1/repro.pt2"]
    assert "aten.batch_norm" in subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_methods_convert_together_with_external_weights(tmp_path):
    torch.manual_seed(0)
    programs = {
        "prefill": export(torch.nn.Linear(8, 4), torch.randn(5, 8)),
        "decode": export(torch.nn.Sequential(torch.nn.Linear(8, 3), torch.nn.Softplus()), torch.randn(1, 8)),
    }
    model, artifact = tmp_path / "model.pt2", tmp_path / "out.pte"
    package_pt2(str(model), exported_programs=programs)
    options = ["-c", "executorch-xnnpack", "--option", "backend.external_constants=True"]
    fxsleuth("convert", model, *options, "-o", artifact)
    for weight in (programs["prefill"].state_dict["weight"], programs["decode"].state_dict["0.weight"]):
        assert weight.detach().numpy().tobytes() in artifact.with_suffix(".ptd").read_bytes()
        assert weight.detach().numpy().tobytes() not in artifact.read_bytes()
    assert "passed, with 2 outputs" in fxsleuth("check", model, "--artifact", artifact).stdout


def test_quantised_program_passes():
    model = FEATURES / "torch-2.14/quantised.pt2"
    assert "passed, with 1 output" in fxsleuth("check", model, "-c", "executorch-xnnpack").stdout


@pytest.mark.parametrize("python", [python_of("executorch"), OLD_EXECUTORCH_PYTHON], ids=["current", "old"])
def test_modules_in_their_environment(python):
    script = Path(__file__).with_name("executorch_module_checks.py")
    subprocess.run([python, "-I", "-B", script, ROOT / "resources/python"], check=True)
