"""Real models: `check` passes them, and their artifacts are lean."""

import pytest

from tests.support.product import CORPUS, fxsleuth


# Between them, these meet every optimisation that the larger models do.
@pytest.mark.parametrize("name", ["mobilenet_v3_small.core", "minilm", "llama_8.core"])
def test_passes_check(name):
    fxsleuth("check", CORPUS / f"{name}.pt2")


def test_float16_halves_the_file(judge):
    model = CORPUS / "resnet18.pt2"
    fxsleuth("check", model, "--precision", "fp16")
    whole, half = (judge.convert_file(model, precision=name).path.stat().st_size for name in ["fp32", "fp16"])
    assert half < 0.51 * whole


@pytest.mark.parametrize("name", ["resnet18", "mobilenet_v2.core"])
def test_a_plain_cnn_has_one_transpose_and_no_norm_or_activation_left(judge, name):
    operators = judge.convert_file(CORPUS / f"{name}.pt2").operators
    assert operators["TRANSPOSE"] == 1
    assert not {"MUL", "RELU", "RELU6"} & set(operators)
    assert judge.convert_file(CORPUS / f"{name}.pt2", channels_last_io=True).operators["TRANSPOSE"] == 0


@pytest.mark.parametrize("name", ["lraspp", "vit_tiny", "llama_8"])
def test_core_aten_gives_the_same_operators(judge, name):
    exported, core = (judge.convert_file(CORPUS / f"{name}{form}.pt2").operators for form in ["", ".core"])
    assert core == exported
