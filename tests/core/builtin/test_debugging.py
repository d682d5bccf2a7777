"""--disable-pass, --stop-after, the ladder of stages, and what happens after a refusal."""

import pytest
import torch
from torch.export import Dim

from tests.support.product import FEATURES, fxsleuth, fxsleuth_json
from tests.support.programs import export, save

CNN = FEATURES / "torch-2.14/cnn.pt2"


@pytest.mark.parametrize(
    ("options", "fault"),
    [
        (["--disable-pass", "lower"], "cannot leave out the required pass lower"),
        (["--disable-pass", "fold"], "--disable-pass knows no pass fold"),
        (["--stop-after", "fold"], "--stop-after knows no pass fold"),
    ],
)
def test_a_wrong_pass_is_a_usage_error(tmp_path, options, fault):
    error = fxsleuth("convert", CNN, "-o", tmp_path / "model.tflite", *options, expect=2).stderr
    assert fault in error
    assert "fold-constants, " in error
    assert list(tmp_path.iterdir()) == []


def test_a_disabled_pass_does_not_run(judge):
    arguments = [lambda x: (x + x.flip(0)).relu(), torch.randn(3)]
    assert "RELU" not in judge.check(*arguments).operators
    assert "RELU" in judge.check(*arguments, disabled_passes=["fuse-activations"]).operators


def test_a_conversion_stops_with_text_or_with_an_artifact(tmp_path):
    fxsleuth(
        "convert", CNN, "-o", tmp_path / "stage.txt", "--stop-after", "choose-layouts", "--stages", tmp_path
    )
    assert "nhwc.convolution" in (tmp_path / "stage.txt").read_text()
    assert max(tmp_path.glob("[0-9]*.txt")).name.endswith("choose-layouts.txt")

    fxsleuth("convert", CNN, "-o", tmp_path / "stage.tflite", "--stop-after", "lower")
    assert "tfl.RELU" in fxsleuth("inspect", tmp_path / "stage.tflite").stdout


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("cnn", ["choose-layouts", "--channels-last-io"]),
        ("buffer_mutation", ["decompose"]),
        ("nested_and_keyword_inputs", ["inline-regions"]),
    ],
)
def test_check_judges_an_early_stage(name, options):
    verdict = fxsleuth_json("check", FEATURES / f"torch-2.14/{name}.pt2", "--stop-after", *options)
    assert {output["difference"] for output in verdict["outputs"]} == {"none"}


def test_check_names_the_first_pass_that_changes_the_numbers(tmp_path):
    model = torch.nn.Sequential(torch.nn.Conv2d(2, 2, 1), torch.nn.BatchNorm2d(2), torch.nn.ReLU()).eval()
    torch.nn.init.constant_(model[0].weight, 1e5)
    path = save(export(model, torch.rand(1, 2, 3, 3)), tmp_path)
    verdict = fxsleuth_json("check", path, "--precision", "fp16", expect=1)
    assert verdict["rung"] == "store-float16"
    right = [step["name"] for step in verdict["ladder"] if step["failure"] is None]
    assert {"decompose", "fold-batch-norm", "choose-layouts", "lower", "fuse-activations"} <= set(right)
    assert "quantise-weights" not in right, "it changed nothing"
    fxsleuth("check", path, "--precision", "fp16", "--stop-after", "fuse-activations", "--input-sets", 1)


def test_the_refusals_of_all_passes_are_listed_in_order(judge):
    def function(x):
        y = torch.special.zeta(x, x)
        y.unfold(0, 2, 1).neg_()
        return torch.special.bessel_j0(y)

    sizes = ({0: Dim.AUTO},)
    conversion = judge.refuses(function, torch.rand(4), reason="shows an element twice", dynamic_shapes=sizes)
    assert conversion.failure["nodes"] == ["special_zeta", "neg_", "special_bessel_j0"]
    assert conversion.warnings == [], "no artifact has the fixed sizes"


def test_an_output_that_litert_cannot_copy_is_refused(judge):
    judge.refuses(lambda z: z, torch.ones(2, dtype=torch.complex128), reason="cannot be returned")


def test_sizes_are_fixed_if_dynamic_ones_are_refused(tmp_path):
    def function(x):
        y = x.clone()
        y.diagonal().zero_()
        return y

    path = save(export(function, torch.rand(3, 8), dynamic_shapes=(({1: Dim("n", min=4)},),)), tmp_path)
    result = fxsleuth_json("convert", path, "-o", tmp_path / "model.tflite", "--stages", tmp_path / "stages")
    assert "the sizes are fixed to the example's, because of node zero_" in result["warnings"][-1]
    assert len(list(tmp_path.glob("stages/*-inline-regions.txt"))) == 1
    fxsleuth("check", path, "--input-sets", 1)
