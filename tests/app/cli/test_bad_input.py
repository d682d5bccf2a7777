"""Bad input gets one line on standard error, exit code 2, and leaves nothing behind."""

import random
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pytest
import torch

from tests.support.product import BINARY, FEATURES, fxsleuth

CNN = FEATURES / "torch-2.14/cnn.pt2"
COMMANDS = {
    "inspect": [],
    "run": ["-o", "out.npz"],
    "convert": ["-o", "out.tflite", "--stages", "stages"],
    "check": [],
    "minify": ["-o", "out"],
}


def write_zip(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("notes.txt", "not a model")


BAD_FILES = {
    "missing": lambda path: None,
    "empty": lambda path: path.touch(),
    "folder": lambda path: path.mkdir(),
    "truncated": lambda path: path.write_bytes(CNN.read_bytes()[:5000]),
    "noise": lambda path: path.write_bytes(random.Random(0).randbytes(5000)),
    "other_zip": write_zip,
    "state_dict": lambda path: torch.save({"weight": torch.ones(2)}, path),
    "tflite": lambda path: fxsleuth("convert", CNN, "-o", path),
}


@pytest.fixture
def refusal(tmp_path):
    """Runs a command in tmp_path that must be refused, and returns the line that says why."""

    def run(*arguments, **options):
        before = set(tmp_path.rglob("*"))
        done = fxsleuth(*arguments, expect=2, cwd=tmp_path, **options)
        assert done.stdout == ""
        assert set(tmp_path.rglob("*")) == before
        (line,) = done.stderr.splitlines()
        assert line.startswith("fxsleuth: ")
        assert "internal error" not in line
        return line

    return run


@pytest.mark.parametrize("kind", BAD_FILES)
def test_bad_model(kind, refusal, tmp_path):
    BAD_FILES[kind](tmp_path / "bad.pt2")
    for command, options in COMMANDS.items():
        if (kind, command) != ("tflite", "inspect"):  # That one reads artifacts.
            assert "bad.pt2" in refusal(command, "bad.pt2", *options)
    refusal("check", "bad.pt2", "--json")


def test_a_file_name_cannot_add_a_line(refusal):
    assert "\x1b" not in refusal("inspect", "two\nlines\x1b[2J.pt2")


@pytest.mark.parametrize(
    "arguments",
    [
        ["run", "-o"],
        ["convert", "-o"],
        ["convert", "-o", "out.tflite", "--stages"],
        ["minify", "-o"],
    ],
    ids=" ".join,
)
def test_unwritable_output(arguments, refusal, tmp_path):
    (tmp_path / "file").touch()
    for output in ["file/out", "/proc/out"]:
        assert output in refusal(arguments[0], CNN, *arguments[1:], output)


@pytest.mark.parametrize("command", ["run", "convert"])
def test_the_model_is_not_overwritten(command, refusal, tmp_path):
    model = shutil.copy(CNN, tmp_path / "model.pt2")
    assert "input" in refusal(command, model, "-o", "model.pt2")
    assert model.read_bytes() == CNN.read_bytes()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["check"], "MODEL"),
        (["run", CNN], "--output"),
        (["run", CNN, "-o", ""], "empty"),
        (["chekc", CNN], "chekc"),
        (["check", CNN, "--fast"], "--fast"),
        (["check", CNN, "-c", "nope"], "builtin"),
        (["convert", CNN, "-o", "out", "-c", "nope"], "builtin"),
        (["minify", CNN, "-o", "out", "-c", "nope"], "builtin"),
        ([CNN, "-c", "nope"], "builtin"),
        (["check", CNN, "--precision", "int4"], "fp32|fp16"),
        (["check", CNN, "--rtol", "-1"], "--rtol"),
        (["check", CNN, "--atol", "nan"], "--atol"),
        (["check", CNN, "--timeout", "0"], "--timeout"),
        (["check", CNN, "--timeout", "5m"], "--timeout"),
        (["check", CNN, "--method", "decode"], "decode"),
        (["check", CNN, "--inputs", "missing.npz"], "missing.npz"),
        (["check", CNN, "--python", "/no/python"], "/no/python"),
        (["check", CNN, "--python", "/bin/false"], "/bin/false"),
        (["minify", CNN, "-o", "out", "--predicate", "slow"], "mismatch"),
        (["minify", CNN, "-o", "out", "--script", "false {}", "--predicate", "run"], "--script"),
        (["minify", CNN, "-o", "out", "--pin", "conv2"], "--pin: the model has no node or module conv2"),
        (["check", CNN, "--script", "true {}"], "--within"),
        (["--precision", "fp16", "inspect", CNN], "--precision"),
    ],
)
def test_bad_usage(arguments, cause, refusal):
    assert cause in refusal(*arguments)


def test_inputs_of_the_wrong_shape(refusal, tmp_path):
    np.savez(tmp_path / "in.npz", np.ones(3, np.float32))
    assert "in.npz" in refusal("check", CNN, "--inputs", "in.npz")


def test_inputs_that_pytorch_rejects_are_not_the_converters_failure(refusal, tmp_path):
    program = torch.export.export(torch.nn.Embedding(4, 2), (torch.tensor([1, 2]),))
    torch.export.save(program, tmp_path / "table.pt2")
    np.savez(tmp_path / "in.npz", np.array([1, 99]))
    assert "out of range" in refusal("check", "table.pt2", "--inputs", "in.npz")


def test_a_python_without_litert_is_not_the_converters_failure(refusal, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    assert "ai_edge_litert" in refusal("check", CNN, "--python", "bare/bin/python")


def test_no_temporary_folder(refusal):
    assert "TMPDIR" in refusal("check", CNN, env={"TMPDIR": "/no/such/folder"})


def test_full_standard_output():
    with open("/dev/full", "w") as full:
        done = subprocess.run([BINARY, "inspect", CNN], stdout=full, stderr=subprocess.PIPE, check=False)
    assert done.returncode == 2
    assert b"standard output" in done.stderr


def test_minify_does_not_replace_the_repro_that_it_reads(refusal, tmp_path):
    fxsleuth("minify", CNN, "-o", tmp_path, "--predicate", "op=conv2d", "--no-replay")
    repro = tmp_path / "culprit-1/repro.pt2"
    assert "an input of this command" in refusal("minify", repro, "-o", tmp_path, "--script", "true {}")
    assert repro.exists()
