"""Operators that LibTorch lacks, through --load-library and --import."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

from tests.core.reference import user_operators as user
from tests.support.product import BINARY, FEATURES, ROOT, fxsleuth
from tests.support.programs import assert_matches, export, operators_in, run, save

LIBRARY = BINARY.resolve().parents[1] / "tests/libsample_operators.so"
IMPORT = ["--import", user.__file__, "--python", sys.executable]
X = torch.arange(24.0).reshape(4, 6) / 10


def uses_python(x):
    state = x.cos()
    user.accumulate(state[1], x[0])
    user.accumulate(state[:, 1:3], x[:, :2], 3)
    other = x + 1
    total = user.drain([state, other.T])
    return user.blend([state, other], None, [0.5, 2.0], "sin", dtype=torch.bfloat16), state * total, other


def stretched(x):
    torch.ops.load_library(LIBRARY)
    return torch.ops.sample.stretch(x.cos(), 3.0).sin()


@pytest.mark.parametrize("form", ["user.drain.default", "auto_functionalized", "auto_functionalized_v2"])
def test_python_operators(form, tmp_path):
    program = export(uses_python, X)
    if form.startswith("auto"):
        with torch._export.config.patch(enable_auto_functionalized_v2_for_export=form.endswith("v2")):
            program = program.run_decompositions()
    assert form in operators_in(program)
    assert_matches(run(save(program, tmp_path), *IMPORT), uses_python(X))


def test_torchvision_in_the_python_on_the_path(tmp_path):
    script = """
import numpy, torch, torchvision
class Detector(torch.nn.Module):
    def forward(self, image, boxes, scores):
        kept = torchvision.ops.nms(boxes, scores, 0.3)
        return kept, torchvision.ops.roi_align(image, [boxes], 2, 0.5)[kept]
torch.manual_seed(0)
corners = torch.rand(12, 2) * 8
inputs = torch.rand(1, 2, 8, 8), torch.cat([corners, corners + 6], 1), torch.rand(12)
torch.export.save(torch.export.export(Detector(), inputs), "model.pt2")
numpy.savez("expected.npz", *Detector()(*inputs))
"""
    programs = ROOT / "build/corpus-env/bin"
    subprocess.run([programs / "python", "-c", script], cwd=tmp_path, check=True)
    environment = {**os.environ, "PATH": f"{programs}:{os.environ['PATH']}"}
    fxsleuth("run", "model.pt2", "-o", "out.npz", "--import", "torchvision", cwd=tmp_path, env=environment)
    expected = [torch.from_numpy(array) for array in np.load(tmp_path / "expected.npz").values()]
    assert_matches(np.load(tmp_path / "out.npz").values(), expected)


def test_a_library(tmp_path):
    expected = stretched(X)
    model = save(export(stretched, X), tmp_path)
    assert_matches(run(model, "--load-library", LIBRARY), expected)
    assert "sample.stretch.default" in fxsleuth("inspect", model).stdout
    (line,) = fxsleuth("run", model, "-o", tmp_path / "no.npz", expect=2).stderr.splitlines()
    assert all(word in line for word in ["sample.stretch.default", "--load-library", "--import"])


def test_a_custom_object_opens_but_does_not_run(tmp_path):
    torch.ops.load_library(LIBRARY)

    @torch._library.register_fake_class("sample::Gain")
    class FakeGain:
        @classmethod
        def __obj_unflatten__(cls, fields):
            return cls()

        def apply(self, x):
            return x.clone()

    class Amplifier(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.gain = torch.classes.sample.Gain(2.0)

        def forward(self, x):
            return self.gain.apply(x)

    model = save(export(Amplifier(), X), tmp_path)
    assert "call_torchbind" in fxsleuth("inspect", model).stdout
    assert "gain is a custom object" in fxsleuth("run", model, "-o", tmp_path / "out.npz", expect=2).stderr


def test_the_minifier_records_through_both_and_the_repro_names_them(tmp_path):
    def function(x):
        state = stretched(x)
        user.accumulate(state[1], x[0])
        return torch.special.bessel_j0(state).abs()

    model = save(export(function, X), tmp_path)
    library = ["--load-library", os.path.relpath(LIBRARY, tmp_path)]
    script = f"! {BINARY.resolve()} inspect {{}} | grep -q bessel_j0"
    fxsleuth("minify", model, "-o", "out", "--no-shrink", "--script", script, *library, *IMPORT, cwd=tmp_path)
    (recorded,), _ = torch.export.load(tmp_path / "out/culprit-1/repro.pt2").example_inputs
    assert torch.equal(recorded, stretched(X) + 2 * X[0] * torch.tensor([[0], [1], [0], [0]]))

    fxsleuth("minify", model, "-o", "out2", *library, *IMPORT, cwd=tmp_path)
    (culprit,) = json.loads((tmp_path / "out2/result.json").read_text())["culprits"]
    repro = tmp_path / "out2" / culprit["dir"] / "repro.py"
    assert f'"--import", "{user.__file__}"' in repro.read_text()
    environment = {**os.environ, "FXSLEUTH": str(BINARY.resolve())}
    done = subprocess.run(
        [sys.executable, repro], env=environment, capture_output=True, text=True, check=False
    )
    assert "conversion failed" in done.stdout, done.stderr


@pytest.mark.parametrize(("crash", "cause"), [(False, "ValueError: not today"), (True, "SIGKILL")])
def test_an_operator_that_fails_is_named(crash, cause, tmp_path):
    model = save(export(lambda x: user.fail(x, crash), X), tmp_path)
    (line,) = fxsleuth("run", model, "-o", tmp_path / "out.npz", *IMPORT, expect=2).stderr.splitlines()
    assert "user.fail.default" in line
    assert cause in line


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--load-library", "absent.so", "--load-library", LIBRARY], "no file absent.so"),
        (["--load-library", Path(__file__)], "cannot load"),
        (["--import", "absent.py"], "no file absent.py"),
        (["--import", "a/b"], "a module's name or a .py file"),
        (["--import", "absent", "--import", "json", "--python", sys.executable], "cannot import absent"),
        (["--import", "json", "--python", "/no/python"], "/no/python"),
    ],
)
def test_a_missing_source_is_an_error(options, cause, tmp_path):
    done = fxsleuth("run", FEATURES / "torch-2.14/cnn.pt2", "-o", "out.npz", *options, expect=2, cwd=tmp_path)
    (line,) = done.stderr.splitlines()
    assert cause in line
    assert not list(tmp_path.iterdir())
