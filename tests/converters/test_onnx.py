"""torch.onnx itself, and ONNX Runtime. Also shows that the judge of origins can fail."""

import dataclasses
from pathlib import Path

import pytest
import torch

from tests.support.converters import assert_minifies, case_name, cases_of
from tests.support.product import CORPUS, FEATURES, fxsleuth, fxsleuth_json
from tests.support.programs import export, save
from tests.support.provenance import judge
from tests.support.taps import TappedConversion

RESNET = CORPUS / "resnet18.pt2"
CNN = FEATURES / "torch-2.13/cnn.pt2"


@pytest.fixture(scope="module")
def resnet(tmp_path_factory):
    return TappedConversion(RESNET, "onnx", tmp_path_factory.mktemp("resnet") / "model.onnx")


def test_resnet18_passes():
    fxsleuth("check", RESNET, "-c", "onnx")


def test_the_stages_leave_no_mark_in_the_model(resnet):
    assert [stage["name"] for stage in resnet.stages] == ["loaded", "decomposed", "translated", "optimised"]
    assert b"fxsleuth" not in resnet.artifact.read_bytes().replace(b"/fxsleuth/", b"")


def test_resnet18_links_to_the_right_nodes(resnet):
    assert resnet.operators[0].origins == ["conv2d", "batch_norm"]
    assert "is inferred for 20 of 49 operators" in Path(resnet.stages[-1]["file"]).read_text()
    verdict = judge(resnet.reference, resnet.operators)
    print("resnet18 onnx", verdict)
    assert verdict.judged > 40
    assert verdict.share >= 0.95, verdict


def test_minilm_links_to_the_right_nodes(tmp_path):
    minilm = TappedConversion(CORPUS / "minilm.pt2", "onnx", tmp_path / "model.onnx")
    verdict = judge(minilm.reference, minilm.operators)
    print("minilm onnx", verdict)
    assert verdict.judged > 100
    assert verdict.share >= 0.95, verdict


@pytest.mark.parametrize(
    ("origins", "fault"),
    [
        ([], "no link"),
        (["conv2d"], "lacks batch_norm"),
        (["conv2d", "batch_norm", "relu_"], "relu_ not in its stretch"),
        (["conv2d_1", "batch_norm_1"], "conv2d_1, batch_norm_1 not in its stretch"),
    ],
)
def test_the_judge_finds_a_wrong_link(resnet, origins, fault):
    first, *others = resnet.operators
    [wrong] = judge(resnet.reference, [dataclasses.replace(first, origins=origins), *others]).wrong
    assert wrong.startswith(fault)


def test_the_runtime_takes_and_returns_every_kind_of_value(tmp_path):
    def function(rows, scalar, flags, short, waves, unused):
        return rows.reshape(-1), rows.shape[0], scalar * 2, flags.logical_not(), short.t(), waves * waves

    inputs = torch.randn(4, 3), torch.tensor(3), torch.randn(3) > 0, torch.randn(2, 3).bfloat16()
    inputs += torch.randn(3, dtype=torch.complex64), torch.ones(2)
    sizes = (({0: torch.export.Dim("rows", min=2)}, *[None] * 5),)
    model = save(export(function, *inputs, dynamic_shapes=sizes), tmp_path)
    assert len(fxsleuth_json("check", model, "-c", "onnx")["outputs"]) == 5


def test_a_size_that_is_derived_from_another_is_no_failure():
    fxsleuth("check", FEATURES / "torch-2.14/dynamic_batch_and_size.pt2", "-c", "onnx")


def test_options_and_an_artifact_with_a_data_file(tmp_path):
    model = save(export(torch.nn.Linear(64, 64).eval(), torch.randn(2, 64)), tmp_path)
    artifact = tmp_path / "renamed.onnx"
    options = "--option", "external_data=True", "--option", "optimize=False", "--option", "opset_version=21"
    options += "--stages", tmp_path / "stages"
    stages = fxsleuth_json("convert", model, "-c", "onnx", "-o", artifact, *options)["stages"]
    assert stages[-1]["name"] == "translated"
    assert b"\x0a\x00\x10\x15" in artifact.read_bytes()  # An OperatorSetIdProto: domain "", version 21.
    assert artifact.stat().st_size < 64 * 64 * 4
    assert (tmp_path / "renamed.onnx.data").exists()
    fxsleuth("check", model, "-c", "onnx", "--artifact", artifact)


def test_a_damaged_artifact_is_refused(resnet, tmp_path):
    damaged = tmp_path / "damaged.onnx"
    damaged.write_bytes(resnet.artifact.read_bytes()[:1000])
    assert "is damaged" in fxsleuth("check", CNN, "-c", "onnx", "--artifact", damaged, expect=2).stderr


@pytest.mark.parametrize("case", cases_of("onnx"), ids=case_name)
def test_a_real_failure_minifies(case, tmp_path):
    assert_minifies(case, tmp_path)
