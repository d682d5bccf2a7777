"""The file that the built-in converter writes, and how it reaches its runtime."""

import pytest
import torch
from torch import nn
from torch.export import Dim

from tests.support.judge_session import OPERATOR_NAMES, items_of, open_model
from tests.support.product import FEATURES, fxsleuth

CNN = FEATURES / "torch-2.14/cnn.pt2"


def test_versions_follow_from_types_and_options(judge):
    class Layers(nn.Module):
        def __init__(self):
            super().__init__()
            self.convolutions = nn.ModuleList(
                nn.Conv2d(4, 4, 2, groups=groups, dilation=dilation)
                for groups in (1, 2, 4)
                for dilation in (1, 2)
            )

        def forward(self, x, counts):
            return [layer(x) for layer in self.convolutions], x * x.exp(), counts * counts.flip(0)

    conversion = judge.check(Layers(), torch.randn(1, 4, 5, 5), torch.arange(3))
    codes = items_of(open_model(conversion.path), "OperatorCodes")
    assert {(OPERATOR_NAMES[code.BuiltinCode()], code.Version()) for code in codes} >= {
        ("CONV_2D", 1),
        ("CONV_2D", 6),
        ("DEPTHWISE_CONV_2D", 1),
        ("DEPTHWISE_CONV_2D", 2),
        ("MUL", 1),
        ("MUL", 5),
    }


def test_a_dynamic_axis_is_1_in_the_shape_and_open_in_the_signature(judge):
    conversion = judge.check(torch.exp, torch.randn(5, 3), dynamic_shapes=({0: Dim.DYNAMIC},))
    tensors = items_of(open_model(conversion.path).Subgraphs(0), "Tensors")
    assert {(*items_of(t, "Shape"), *items_of(t, "ShapeSignature")) for t in tensors} == {(1, 3, -1, 3)}


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_half_precision_inputs_and_outputs(judge, dtype):
    conversion = judge.convert(lambda x: x + x, torch.randn(4).to(dtype))
    fxsleuth("check", conversion.model, "--input-sets", "1")


@pytest.mark.parametrize(("converter", "suffix"), [("builtin", ".tflite"), ("builtin-circle", ".circle")])
def test_a_channels_last_file_is_checked_without_naming_its_layout(judge, tmp_path, converter, suffix):
    model = judge.convert(nn.Conv2d(3, 4, 2), torch.randn(1, 3, 5, 6)).model
    artifact = tmp_path / f"model{suffix}"
    fxsleuth("convert", model, "-c", converter, "--channels-last-io", "-o", artifact)
    assert "f32[1, 5, 6, 3]" in fxsleuth("inspect", artifact).stdout
    fxsleuth("check", model, "--artifact", artifact, "--input-sets", "1")


def test_its_options_are_an_error_with_another_converter():
    done = fxsleuth("check", CNN, "-c", "tico", "--composites", expect=2)
    assert "--composites is for the built-in converter" in done.stderr
