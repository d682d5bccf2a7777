"""builtin-circle: what it writes runs on onert and matches, and what onert cannot run is refused."""

import os
import re
import sys

import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch.export import Dim

from tests.support.circle_judge import CircleSession
from tests.support.converters import python_of
from tests.support.judge import Judge
from tests.support.product import CORPUS, FEATURES, fxsleuth, fxsleuth_json

INF = float("inf")
CNN = FEATURES / "torch-2.14/cnn.pt2"


class CircleJudge(CircleSession, Judge):
    pass


@pytest.fixture(scope="module")
def circle():
    torch.manual_seed(0)
    with CircleJudge() as judge:
        yield judge


class Together(nn.Module):
    def __init__(self, *layers):
        super().__init__()
        self.layers = nn.ModuleList(layers)

    def forward(self, x):
        return [layer(x) for layer in self.layers]


def test_layers_that_onert_lacks(circle):
    layers = Together(
        nn.ConvTranspose2d(4, 3, 3, stride=2),
        nn.ConvTranspose2d(4, 3, (4, 2), stride=(2, 3), padding=(1, 0), bias=False),
        nn.ConvTranspose2d(4, 2, 3, stride=2, padding=1, output_padding=1),
        nn.Sequential(nn.Conv2d(4, 6, 3, groups=2), nn.ReLU()),
        nn.Conv2d(4, 8, 3, groups=4, stride=(2, 1)),
        nn.Conv2d(4, 4, 3, groups=4, dilation=2, padding=2),
        nn.Conv2d(4, 3, 3, dilation=2, padding=2),
        nn.Sequential(nn.Conv2d(4, 3, 1), nn.Hardtanh()),
        nn.PReLU(4),
        nn.Hardswish(),
        nn.Hardtanh(),
        nn.GELU("tanh"),
        nn.Upsample(scale_factor=2),
        nn.Upsample((9, 5), mode="nearest-exact"),
        nn.Upsample((9, 5), mode="bilinear"),
        nn.Upsample((9, 5), mode="bilinear", align_corners=True),
    )
    circle.check(layers, torch.randn(2, 4, 6, 7) * 3)


def test_more_than_four_axes(circle):
    def function(x, y):
        product = x @ y.mT
        return torch.maximum(x, y), x[:, 1:, :, 1:], F.pad(x, (1, 2, 0, 1)), x.amin((1, 3)), x / y, product

    circle.check(function, torch.randn(2, 3, 2, 4, 3), torch.randn(3, 1, 4, 3))


@pytest.mark.parametrize("dtype", [torch.int32, torch.int64])
def test_integers_keep_every_bit(circle, dtype):
    def function(x, index):
        moved = x.T, x[index], x.flip(1), x.repeat(2, 1), F.pad(x, (1, 1), value=2**30 + 1)
        chosen = torch.where(x > 0, x, x[:1]), torch.maximum(x, x[:1]), x.amax(1), x.amin(1)
        return *moved, *chosen, x.sum(1), x.cumsum(1), (x > 0).T, torch.cat([x > 0, x < 0])

    limits = torch.iinfo(dtype)
    x = torch.randint(limits.min, limits.max, (3, 5), dtype=dtype)
    x[0, :2] = torch.tensor([limits.min, limits.max])
    circle.check(function, x, torch.tensor([2, 0]))


def test_infinite_quotients_and_outputs_that_are_read_again(circle):
    def function(x, y):
        mean = y.mean()
        return x / y, x / 2, x.ceil(), mean, ((y - mean).exp().sum() * 3).sqrt()

    circle.check(function, torch.tensor([1, -1, INF, 0, 2.5]), torch.tensor([0, 0, 2, 0, 4.0]))


def test_extremes_that_are_infinite(circle):
    x = torch.tensor([-INF, INF, torch.finfo().min, 1]).reshape(4, 1, 1).repeat(1, 3, 2)
    circle.check(lambda x: (x.amax(1), x.amin(1)), x)


def test_constant_on_the_left_of_a_product(circle):
    left = torch.randn(2, 3, 4)
    circle.check(lambda x: torch.bmm(left, x), torch.randn(2, 4, 5))


def test_scatter(circle):
    def function(x, index, rows):
        return x.index_add(0, index, rows), x.index_reduce(0, index, rows, "amax")

    circle.check(function, torch.randn(4, 3), torch.tensor([2, 0, 2]), torch.randn(3, 3))


def test_quantised_model_convolves_in_int8(tmp_path):
    model, artifact = FEATURES / "torch-2.14/quantised.pt2", tmp_path / "model.circle"
    fxsleuth("convert", model, "-c", "builtin-circle", "-o", artifact)
    assert re.search(r"i8\[.*circle.CONV_2D", fxsleuth("inspect", artifact).stdout)
    fxsleuth("check", model, "-c", "builtin-circle")


def test_int8_weights_stay_small(circle):
    layer = nn.Linear(128, 128)
    conversion = circle.check(layer, torch.randn(2, 128), precision="int8-dynamic", atol=0.03)
    assert conversion.path.stat().st_size < layer.weight.nbytes / 3


def test_dynamic_sizes(circle):
    network = nn.Sequential(
        nn.Conv2d(3, 4, 3, stride=2, padding=1),
        nn.ReLU(),
        nn.AdaptiveAvgPool2d(1),
        nn.Flatten(),
        nn.Linear(4, 2),
    )
    more = [(torch.randn(1, 3, 8, 8),), (torch.randn(5, 3, 8, 8),)]
    circle.check(network, torch.randn(2, 3, 8, 8), dynamic_shapes=({0: Dim.DYNAMIC},), more_inputs=more)


def test_a_slice_with_dynamic_bounds_fixes_the_sizes(circle):
    x = torch.randn(5, 4)
    conversion = circle.convert(lambda x: x.roll(1, 0), x, dynamic_shapes=({0: Dim.AUTO},))
    assert "bounds that are not constant" in conversion.warnings[-1]


def test_a_size_that_depends_on_the_data_is_refused(circle):
    def branches(x):
        return torch.cond(x.sum() > 0, lambda x: x[:2] * 2, lambda x: torch.cat([x, x]), (x,))

    circle.refuses(branches, torch.randn(4), reason="depends on the data")


def test_refusal_lists_all_that_onert_lacks(circle):
    conversion = circle.refuses(lambda x: (x.atan2(x + 1), x.double()), torch.randn(3), reason="has no ATAN2")
    assert "does not compute with float64" in conversion.failure["message"]


def test_an_empty_result_is_refused(circle):
    circle.refuses(lambda x: x[:0], torch.randn(3, 2), reason="empty constant")


@pytest.mark.parametrize("name", ["branch", "loop", "input_mutation_functional", "symbolic_arithmetic"])
def test_feature_matches(name):
    fxsleuth("check", FEATURES / f"torch-2.14/{name}.pt2", "-c", "builtin-circle")


@pytest.mark.parametrize("model", ["resnet18", "mobilenet_v2", "minilm"])
def test_corpus_model_matches(model):
    assert (
        fxsleuth_json("check", CORPUS / f"{model}.pt2", "-c", "builtin-circle", "--input-sets", "1")[
            "failure"
        ]
        is None
    )


def test_only_running_needs_the_runtime(tmp_path):
    artifact, without = tmp_path / "cnn.circle", os.environ | {"FXSLEUTH_HOME": str(tmp_path)}
    fxsleuth("convert", CNN, "-c", "builtin-circle", "-o", artifact, env=without)
    check = ["check", CNN, "-c", "builtin-circle", "--artifact", artifact]
    assert "fxsleuth converters install tico" in fxsleuth(*check, expect=2, env=without).stderr
    assert "pip install --upgrade onert" in fxsleuth(*check, "--python", sys.executable, expect=2).stderr
    fxsleuth(*check, "--python", python_of("tico"), env=without)


def test_minify_finds_what_onert_lacks_and_its_repro_keeps_the_options(circle, tmp_path):
    model = circle.convert(lambda x: x.exp().atan2(x).relu(), torch.randn(3)).model
    options = ["-c", "builtin-circle", "--channels-last-io", "--disable-pass", "simplify"]
    [culprit] = fxsleuth_json("minify", model, *options, "-o", tmp_path)["culprits"]
    assert (culprit["nodes"], culprit["replay"]["status"]) == (["atan2"], "reproduced")
    script = (tmp_path / "culprit-1/repro.py").read_text()
    assert '"builtin-circle", "--channels-last-io", "--disable-pass", "simplify"' in script
