"""Whole hunts through the command line, with PyTorch as the judge of what they export."""

import json
import os
import runpy
import shlex
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import torch
import torch.ao.quantization.fx._decomposed  # Defines the quantised operators.

from tests.minifier.special_programs import exported
from tests.support.product import BINARY, CORPUS, FEATURES, ROOT, fxsleuth, fxsleuth_json

FEATURE_PROGRAMS = sorted((FEATURES / "torch-2.14").glob("*.pt2"))


def minify(model, out, *options, expect=0):
    fxsleuth("minify", model, "-o", out, *options, expect=expect)
    return json.loads((out / "result.json").read_text())


def run_repro(folder, *arguments):
    return subprocess.run(
        [sys.executable, folder / "repro.py", *arguments],
        env={**os.environ, "FXSLEUTH": str(BINARY)},
        capture_output=True,
        text=True,
        check=False,
    )


def load_and_run(path):
    program = torch.export.load(path)
    args, kwargs = program.example_inputs
    with torch.no_grad():
        return program.module()(*args, **kwargs)


def node_names(path):
    with zipfile.ZipFile(path) as archive:
        entry = next(name for name in archive.namelist() if name.endswith("models/model.json"))
        return [node["name"] for node in json.loads(archive.read(entry))["graph_module"]["graph"]["nodes"]]


def rejecting(names, folder, keep_in=None):
    """A script that fails on a program with all these nodes, and can keep a copy of each program."""
    script = folder / "judge.py"
    script.write_text(f"""
import json, os, shutil, sys, zipfile
keep_in = {keep_in and str(keep_in)!r}
if keep_in:
    shutil.copy(sys.argv[1], os.path.join(keep_in, f"{{len(os.listdir(keep_in))}}.pt2"))
archive = zipfile.ZipFile(sys.argv[1])
graph = json.loads(archive.read(next(n for n in archive.namelist() if n.endswith("models/model.json"))))
if {set(names)!r} <= {{node["name"] for node in graph["graph_module"]["graph"]["nodes"]}}:
    sys.exit(f"error: cannot legalise {{sys.argv[1]}}")
""")
    return shlex.join([sys.executable, "-S", str(script)]) + " {}"


@pytest.fixture(scope="module")
def resnets(tmp_path_factory):
    folder = tmp_path_factory.mktemp("resnets")
    script = Path(__file__).with_name("make_faulty_resnets.py")
    subprocess.run([ROOT / "build/corpus-env/bin/python", script, folder], check=True)
    return folder


@pytest.mark.parametrize("form", ["pt2", "core.pt2"])
def test_an_operator_that_litert_lacks_is_found(resnets, tmp_path, form):
    result = minify(resnets / f"zeta.{form}", tmp_path)
    (culprit,) = result["culprits"]
    assert (result["version"], result["converter"]) == (1, "builtin")
    assert culprit["ops"] == ["aten.special_zeta.default"]
    assert result["search_trials"] == 1

    folder = tmp_path / culprit["dir"]
    assert torch.isfinite(load_and_run(folder / "repro.pt2")[0]).all()
    failure = fxsleuth_json("check", folder / "repro.pt2", expect=1)["failure"]
    assert (failure["stage"], failure["message"]) == (culprit["stage"], culprit["message"])
    assert "return torch.special.zeta(x + 2, x + 1)" in (folder / "report.md").read_text()
    repro = run_repro(folder, "--export")
    assert repro.returncode == 1
    assert "special_zeta" in repro.stdout


@pytest.mark.parametrize("form", ["pt2", "core.pt2"])
def test_a_weight_beyond_float16_is_found(resnets, tmp_path, form):
    model = resnets / f"large_weight.{form}"
    (culprit,) = minify(model, tmp_path, "--precision", "fp16", "--predicate", "mismatch")["culprits"]
    assert len(culprit["nodes"]) == 1

    repro = tmp_path / "culprit-1/repro.pt2"
    assert list(torch.export.load(repro).state_dict) == ["layer3.0.conv2.weight"]
    assert torch.isfinite(load_and_run(repro)[0]).all()
    failure = fxsleuth_json("check", repro, "--precision", "fp16", expect=1)["failure"]
    assert (failure["stage"], failure["type"]) == ("compare", "non-finite")
    fxsleuth("check", repro)
    shown = run_repro(repro.parent)
    assert shown.returncode == 1
    assert "NaN or infinite" in shown.stdout


def test_a_script_finds_nodes_far_apart_and_its_repro_passes_once_fixed(tmp_path):
    model = CORPUS / "resnet18.pt2"
    planted = ["relu__2", "conv2d_17"]
    result = minify(model, tmp_path / "out", "--script", rejecting(planted, tmp_path))
    assert result["converter"] == "script"
    assert result["culprits"][0]["nodes"] == planted
    assert result["search_trials"] <= 20

    assert "cannot legalise" in run_repro(tmp_path / "out/culprit-1").stderr
    rejecting(["nothing"], tmp_path)
    assert run_repro(tmp_path / "out/culprit-1").returncode == 0


@pytest.mark.parametrize("model", FEATURE_PROGRAMS, ids=lambda path: path.stem)
def test_every_candidate_runs_in_pytorch_and_repro_py_computes_the_same(model, tmp_path):
    kept = tmp_path / "kept"
    kept.mkdir()
    # With every node needed, the search tries prefixes, neighbourhoods and each single deletion.
    names = node_names(model)
    assert (
        minify(model, tmp_path, "--script", rejecting(names, tmp_path, kept))["culprits"][0]["nodes"] == names
    )
    for candidate in kept.iterdir():
        load_and_run(candidate)

    repro = runpy.run_path(tmp_path / "culprit-1/repro.py")
    if "Repro" in repro:
        expected = load_and_run(tmp_path / "culprit-1/repro.pt2")
        torch.testing.assert_close(repro["Repro"]()(*repro["inputs"]), expected, rtol=0, atol=0)
    else:
        assert model.stem in {
            "branch",
            "loop",
            "no_grad_region",
            "data_dependent_size",
            "dynamic_batch_and_size",
            "symbolic_arithmetic",
        }


def test_a_model_that_libtorch_cannot_run_is_an_error(tmp_path):
    model = tmp_path / "beyond.pt2"
    torch.export.save(exported(lambda x, index: x[index], torch.rand(3), torch.tensor([7])), model)
    done = fxsleuth("minify", model, "-o", tmp_path / "out", "--script", "false {}", expect=2)
    assert "LibTorch cannot run the model: node index" in done.stderr


def test_control_flow_is_one_node(tmp_path):
    minify(FEATURES / "torch-2.14/branch.pt2", tmp_path, "--script", rejecting(["cond"], tmp_path))
    assert node_names(tmp_path / "culprit-1/repro.pt2") == ["cond"]
    assert "cannot legalise" in run_repro(tmp_path / "culprit-1").stderr


def test_text_from_the_model_stays_text(tmp_path):
    class Model(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.register_buffer('a"]; raise SystemExit #', torch.rand(20))

        def forward(self, torch_):
            return torch_ * next(self.buffers()) + float("inf")

    model = tmp_path / 'it\'s """ ```.pt2'
    torch.export.save(torch.export.export(Model(), (torch.rand(20),)), model)
    result = minify(model, tmp_path / "out", "--script", rejecting(["mul", "add"], tmp_path))
    assert result["culprits"][0]["message"] == "error: cannot legalise repro.pt2"
    repro = runpy.run_path(tmp_path / "out/culprit-1/repro.py")
    assert repro["Repro"]()(*repro["inputs"])[0].isinf().all()


@pytest.mark.parametrize(("script", "note"), [("true {}", "succeeds"), ("exit 125 # {}", "125")])
def test_a_script_that_does_not_fail_leaves_no_culprit(tmp_path, script, note):
    result = minify(FEATURES / "torch-2.14/cnn.pt2", tmp_path, "--script", script, expect=1)
    assert result["culprits"] == []
    assert note in result["note"]


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("no-such-program {}", "cannot start"),
        ("false", "has no {}"),
        ("false {}", "fails on everything"),
        ("mktemp -u tXXXXXX >&2; false {}", "fails on everything"),
    ],
)
def test_a_script_that_cannot_work_is_an_error(tmp_path, script, cause):
    model = FEATURES / "torch-2.14/cnn.pt2"
    assert cause in fxsleuth("minify", model, "-o", tmp_path / "out", "--script", script, expect=2).stderr
    assert not (tmp_path / "out").exists()
