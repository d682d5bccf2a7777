"""TICO itself, and onert."""

from pathlib import Path

import pytest
import torch
import torch.ao.quantization.fx._decomposed

from tests.support.converters import assert_minifies, case_name, cases_of
from tests.support.product import CORPUS, FEATURES, fxsleuth, fxsleuth_json
from tests.support.programs import export, save
from tests.support.provenance import judge
from tests.support.taps import TappedConversion

RESNET = CORPUS / "resnet18.pt2"
CNN = FEATURES / "torch-2.13/cnn.pt2"


@pytest.fixture(scope="module")
def resnet(tmp_path_factory):
    return TappedConversion(RESNET, "tico", tmp_path_factory.mktemp("resnet") / "model.circle")


def test_resnet18_passes():
    fxsleuth("check", RESNET, "-c", "tico")


def test_the_stages_are_the_passes_on_fx_and_then_on_circle(resnet):
    names = [stage["name"] for stage in resnet.stages]
    expected = ["loaded", "decomposed", "DecomposeBatchNorm", "serialised", "FuseCompositeOpsPass", "circle"]
    assert [name for name in dict.fromkeys(names) if name in expected] == expected
    assert "circle.CONV_2D(" in Path(resnet.stages[names.index("serialised")]["file"]).read_text()


def test_resnet18_links_to_the_right_nodes(resnet):
    verdict = judge(resnet.reference, resnet.operators)
    print("resnet18 tico", verdict)
    assert verdict.judged > 40
    assert verdict.share >= 0.95, verdict


def test_minilm_links_to_the_right_nodes(tmp_path):
    minilm = TappedConversion(CORPUS / "minilm.pt2", "tico", tmp_path / "model.circle")
    verdict = judge(minilm.reference, minilm.operators)
    print("minilm tico", verdict)
    assert verdict.judged > 100
    assert verdict.share >= 0.95, verdict


def test_an_artifact_of_another_model_is_refused(resnet):
    done = fxsleuth("check", CNN, "-c", "tico", "--artifact", resnet.artifact, expect=2)
    assert "[1, 3, 224, 224] in the artifact" in done.stderr


def test_onert_takes_and_returns_every_kind_of_value(tmp_path):
    def function(rows, scalar, integers, flags, unused):
        return rows.relu().reshape(-1), rows.shape[0], scalar * 2, integers + 1, flags.logical_not(), rows > 0

    inputs = torch.randn(4, 3), torch.tensor(1.5), torch.arange(3), torch.randn(3) > 0, torch.ones(2)
    sizes = (({0: torch.export.Dim("rows", min=2)}, None, None, None, None),)
    model = save(export(function, *inputs, dynamic_shapes=sizes), tmp_path)
    assert len(fxsleuth_json("check", model, "-c", "tico")["outputs"]) == 5


def test_quantised_ports_of_an_artifact_that_the_user_brings(tmp_path):
    def rounded(tensor):
        grid = 0.05, 128, 0, 255, torch.uint8
        operators = torch.ops.quantized_decomposed
        return operators.dequantize_per_tensor(operators.quantize_per_tensor(tensor, *grid), *grid)

    inputs = torch.linspace(-2, 2, 12).reshape(4, 3), torch.linspace(1, -0.5, 12).reshape(4, 3)
    model = save(export(lambda a, b: rounded(rounded(a) + rounded(b)), *inputs), tmp_path)
    artifact = tmp_path / "model.bin"
    options = "--option", "circle_optimize=False", "--stages", tmp_path / "stages"
    stages = fxsleuth_json("convert", model, "-c", "tico", "-o", artifact, *options)["stages"]
    assert "serialised" not in [stage["name"] for stage in stages]
    assert "u8[4, 3]" in Path(stages[-1]["file"]).read_text()
    fxsleuth("check", model, "-c", "tico", "--artifact", artifact, "--rtol", "0", "--atol", "1e-5")


@pytest.mark.parametrize("case", cases_of("tico"), ids=case_name)
def test_a_real_failure_minifies(case, tmp_path):
    assert_minifies(case, tmp_path)
    if case["model"] == "row_maximum":
        assert "GRAPH MODULE: aten.amax.default" in (tmp_path / "culprit-1/report.md").read_text()
