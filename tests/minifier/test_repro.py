"""repro.py, judged by PyTorch and by the real converters."""

import contextlib
import os
import runpy
import subprocess
import sys
import zipfile

import pytest
import torch

from tests.support.converters import python_of
from tests.support.product import BINARY, FEATURES, fxsleuth_json

PROGRAMS = FEATURES / "torch-2.14"

# Its artifact is a key to the program that it was given, which the tests then look at.
KEEPER = """
import copy

programs = []

def convert(program, **options):
    programs.append((copy.deepcopy(program), options))
    return b""

def run(artifact, inputs):
    program, options = programs[-1]
    outputs = [y * options.get("gain", 1) for y in copy.deepcopy(program).module()(*inputs)]
    if "moved" in options:
        outputs[0].view(-1)[: options["moved"]] += options["by"]
    return outputs
"""


def write_repro(model, folder, converter, kind, *options, form="readable"):
    subprocess.run(
        [BINARY.with_name("write_repro"), model, folder, converter, kind, form, *options], check=True
    )
    return folder / "culprit-1/repro.py"


@pytest.fixture
def keeper(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "keeper.py").write_text(KEEPER)
    yield tmp_path / "keeper.py"
    sys.modules.pop("keeper", None)


def calls_in(program):
    """Without the checks and the selections of results, which each export adds in its own way."""
    modules = program.graph_module.modules()
    names = [str(n.target) for module in modules for n in module.graph.nodes if n.op == "call_function"]
    return sorted(name for name in names if name.startswith("aten.") and "_assert" not in name)


def layout_of(tensor):
    return tensor.dtype, tensor.shape, tensor.stride(), tensor.storage_offset()


def input_bounds(program):
    values = {node.name: node.meta["val"] for node in program.graph.find_nodes(op="placeholder")}
    sizes = [
        size
        for name in program.graph_signature.user_inputs
        for size in getattr(values.get(name), "shape", ())
    ]
    return [
        size if isinstance(size, int) else size.node.shape_env.bound_sympy(size.node.expr).upper
        for size in sizes
    ]


@pytest.mark.parametrize("model", sorted(PROGRAMS.glob("*.pt2")), ids=lambda path: path.stem)
def test_the_converter_gets_the_program_that_was_saved(model, keeper, tmp_path):
    script = write_repro(model, tmp_path / "out", keeper, "mismatch")
    (script.parent / "repro.pt2").rename(tmp_path / "saved.pt2")
    repro = runpy.run_path(script)
    saved, (exported, _) = torch.export.load(tmp_path / "saved.pt2"), repro["pipeline"].programs[0]

    writes = ["aten.copy_.default"] if model.stem.endswith("functional") else []
    assert calls_in(exported) == sorted(calls_in(saved) + writes)
    assert input_bounds(exported) == input_bounds(saved)
    weights = [[*program.state_dict.values(), *program.constants.values()] for program in (exported, saved)]
    assert {layout_of(weight) for weight in weights[0]} == {layout_of(weight) for weight in weights[1]}
    outputs = [program.module()(*program.example_inputs[0]) for program in (exported, saved)]
    torch.testing.assert_close(*outputs, rtol=0, atol=0, equal_nan=True)


@pytest.mark.parametrize("form", ["readable", "loaded"])
def test_it_fails_beyond_the_tolerance_and_passes_within(form, keeper, tmp_path):
    options = ["name=it's", "sizes=[1, 2]", "not-a-name=007"]
    wrong = write_repro(PROGRAMS / "cnn.pt2", tmp_path / "wrong", keeper, "mismatch", "gain=1.01", form=form)
    right = write_repro(
        PROGRAMS / "cnn.pt2", tmp_path / "right", keeper, "mismatch", "gain=1.0001", *options, form=form
    )
    with pytest.raises(AssertionError, match="not close"):
        runpy.run_path(wrong)
    _, given = runpy.run_path(right)["pipeline"].programs[-1]
    assert given == {"gain": 1.0001, "name": "it's", "sizes": [1, 2], "not-a-name": "007"}


@pytest.mark.parametrize(("moved", "steps", "passes"), [(3, 1, True), (3, 2, False), (60, 1, False)])
def test_a_few_quantised_values_may_be_one_step_off(moved, steps, passes, keeper, tmp_path):
    options = [f"moved={moved}", f"by={0.05 * steps}"]
    script = write_repro(PROGRAMS / "quantised.pt2", tmp_path / "out", keeper, "mismatch", *options)
    with contextlib.nullcontext() if passes else pytest.raises(AssertionError, match="not close"):
        runpy.run_path(script)


def test_the_zip_is_enough(keeper, tmp_path):
    folder = write_repro(PROGRAMS / "cnn.pt2", tmp_path / "out", keeper, "run").parent
    with zipfile.ZipFile(folder / "repro.zip") as archive:
        archive.extractall(tmp_path / "unpacked")
    unpacked = {path.name: path.read_bytes() for path in (tmp_path / "unpacked").iterdir()}
    assert unpacked == {path.name: path.read_bytes() for path in folder.iterdir() if path.suffix != ".zip"}
    assert runpy.run_path(tmp_path / "unpacked/repro.py")["outputs"][0].shape == (1, 2)


@pytest.mark.parametrize(
    "options",
    [
        ["--predicate", "op=aten::linear"],
        ["--predicate", "emits=transpose"],
        ["--precision", "fp16", "--rtol", "1e-9"],
    ],
    ids=["op", "emits", "mismatch"],
)
def test_a_command_script_follows_the_file_beside_it(options, tmp_path):
    result = fxsleuth_json("minify", PROGRAMS / "cnn.pt2", "-o", tmp_path, "--no-shrink", *options)
    assert result["culprits"][0]["replay"]["status"] == "reproduced", result
    torch.export.save(
        torch.export.export(torch.nn.ReLU(), (torch.ones(2),)), tmp_path / "culprit-1/repro.pt2"
    )
    # With -S there is no torch to import.
    subprocess.run(
        [sys.executable, "-S", tmp_path / "culprit-1/repro.py"],
        env={**os.environ, "FXSLEUTH": str(BINARY)},
        check=True,
    )


def test_a_failure_that_needs_the_saved_program_is_exported_in_that_form(tmp_path):
    (tmp_path / "picky.py").write_text("""
def convert(program):
    if any(name.startswith("layers.") for name in program.state_dict):
        raise ValueError("cannot name a weight after its layer")
    return b""
""")
    options = [
        "-c",
        tmp_path / "picky.py",
        "--python",
        sys.executable,
        "--predicate",
        "convert",
        "--no-shrink",
    ]
    result = fxsleuth_json("minify", PROGRAMS / "awkward_names.pt2", "-o", tmp_path, "--jobs", 1, *options)
    assert result["culprits"][0]["replay"]["status"] == "reproduced", result
    assert "torch.export.load" in (tmp_path / "culprit-1/repro.py").read_text()
    assert 'File "repro.py"' in (tmp_path / "culprit-1/report.md").read_text()


@pytest.mark.parametrize(
    ("converter", "environment"),
    [
        ("litert-torch", "litert-torch"),
        ("executorch-xnnpack", "executorch"),
        ("tico", "tico"),
        ("onnx", "onnx"),
    ],
)
def test_it_exits_with_0_if_a_real_converter_is_right(converter, environment, tmp_path):
    script = write_repro(PROGRAMS / "cnn.pt2", tmp_path, converter, "mismatch")
    done = subprocess.run([python_of(environment), "-I", script], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


def test_a_loaded_program_with_a_derived_size_still_converts(tmp_path):
    script = write_repro(PROGRAMS / "dynamic_batch_and_size.pt2", tmp_path, "onnx", "mismatch", form="loaded")
    done = subprocess.run([python_of("onnx"), "-I", script], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
