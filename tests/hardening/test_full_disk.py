"""A disk that is full or read-only is an error, never a verdict, and costs nothing that was there."""

import json
import os
import signal
import sys

import pytest

from tests.app.cli.test_interruption import wait_until
from tests.hardening.places import CNN, MEGABYTE, QUICK, TWO_FAULTS, ZETA, Disk, contents
from tests.support.product import CORPUS, ROOT, fxsleuth_json

RESNET = CORPUS / "resnet18.pt2"
PAGE = 4096


@pytest.fixture
def disk(tmp_path):
    with Disk(tmp_path / "disk", 40 * MEGABYTE) as disk:
        yield disk


def assert_names(error, folder, remedy="free some space"):
    assert f" {folder}" in error
    assert remedy in error
    assert "fxsleuth-tmp" not in error
    assert ".fxsleuth-" not in error


def pages_of(files):
    return sum(-(-len(content) // PAGE) for content in files.values() if content)


def culprits_in(folder):
    return json.loads((folder / "result.json").read_text())["culprits"]


WRITERS = {
    "convert": lambda model, folder: ["convert", model, "-o", folder / "model.tflite"],
    "run": lambda model, folder: ["run", model, "-o", folder / "outputs.npz"],
    "stages": lambda model, folder: ["convert", model, "-o", "/dev/null", "--stages", folder],
    "minify": lambda model, folder: ["minify", model, "-o", folder, "--script", "exit 1; {}", "--budget", 1],
}


@pytest.mark.parametrize("writer", WRITERS)
def test_a_full_output_folder_keeps_the_earlier_files(writer, disk):
    command = WRITERS[writer](CNN, disk.path)
    disk.fxsleuth(*command)
    earlier = contents(disk.view, "hunt.jsonl")
    needed = pages_of(earlier)
    # An output of the same size needs as much again, since the earlier one stays until then.
    for pages in {0, needed // 2, needed - 1}:
        disk.leave_free(pages * PAGE)
        assert_names(disk.refusal(*command), disk.path)
        assert contents(disk.view, "hunt.jsonl", "ballast") == earlier


def test_a_read_only_folder_is_refused_before_any_work(disk):
    disk.fxsleuth(*WRITERS["minify"](CNN, disk.path))
    earlier = contents(disk.view)
    disk.make_read_only()
    for command in WRITERS.values():
        done = disk.fxsleuth(*command(CNN, disk.path), expect=2)
        [error] = done.stderr.splitlines()
        assert_names(error, disk.path, "choose")
        assert "Read-only file system" in error
    assert_names(disk.refusal("check", CNN, TMPDIR=disk.path), disk.path, "set TMPDIR")
    assert contents(disk.view) == earlier


@pytest.mark.parametrize("free", [0, 20 * MEGABYTE])
@pytest.mark.parametrize("command", ["check", "minify"])
def test_a_full_temporary_folder_is_no_verdict(command, free, disk, tmp_path):
    """The artifact and the recorded values of this model are each larger than that."""
    options = ["-o", tmp_path / "out", "--predicate", "op=linear"] if command == "minify" else []
    disk.leave_free(free)
    assert_names(disk.refusal(command, RESNET, *options, TMPDIR=disk.path), disk.path, "set TMPDIR")
    assert contents(disk.view, "ballast") == {}
    assert set(contents(tmp_path / "out")) <= {"hunt.jsonl"}


@pytest.mark.parametrize("writer", ["run", "stages"])
def test_a_worker_that_cannot_write_is_not_blamed(writer, disk, tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    disk.leave_free(0)
    assert_names(disk.refusal(*WRITERS[writer](CNN, out), TMPDIR=disk.path), disk.path, "set TMPDIR")
    assert contents(out) == {}


@pytest.mark.parametrize(
    "trouble",
    [
        "cat /dev/zero >$TMPDIR/ballast 2>/dev/null; exit 0",
        "cat /dev/zero >$TMPDIR/ballast 2>/dev/null; exit 3",
        "cat /dev/zero >$TMPDIR/ballast; rm $TMPDIR/ballast; exit 3",
    ],
    ids=["silent pass", "silent failure", "tidy failure"],
)
def test_a_script_that_fills_the_disk_leaves_no_verdict(trouble, disk, tmp_path):
    trials, out = tmp_path / "trials", tmp_path / "out"
    script = f"echo >>{trials}; if [ $(wc -l <{trials}) = 4 ]; then {trouble}; fi; {TWO_FAULTS}"
    command = ["minify", ZETA, "-o", out, "--script", script, *QUICK]
    error = disk.refusal(*command, TMPDIR=disk.path)
    assert_names(error, disk.path)
    assert "--resume" in error
    assert set(contents(out)) == {"hunt.jsonl"}
    assert (out / "hunt.jsonl").read_text().count('"candidate"') == 2

    disk.free_all()
    result = json.loads(disk.fxsleuth(*command, "--resume", "--json", TMPDIR=disk.path).stdout)
    assert [culprit["ops"] for culprit in result["culprits"]] == [["aten.special_zeta.other_scalar"]]
    assert (result["resumed_trials"], result["flaky"]) == (2, False)


def test_match_can_ask_for_a_complaint_of_space(tmp_path):
    script = "grep -qa aten.linear {} || exit 0; echo 'npu: No space left on device' >&2; exit 1"
    result = fxsleuth_json("minify", ZETA, "-o", tmp_path, "--script", script, "--match", "npu: No", *QUICK)
    assert result["culprits"][0]["nodes"] == ["linear"]


def test_an_anonymous_hunt_outlasts_a_full_output_folder(disk):
    script = f"seq 300; {TWO_FAULTS}"
    command = ["minify", ZETA, "-o", disk.path, "--script", script, "--anonymize", "--resume", *QUICK]
    disk.leave_free(PAGE)
    assert_names(disk.refusal(*command), disk.path)
    journal = (disk.view / "hunt.jsonl").read_text()
    assert journal.endswith("\n")

    # There is room for the journal's file, and not for all those of the export.
    disk.free_all()
    disk.run("mount", "-o", "remount,nr_inodes=6", disk.path)
    assert_names(disk.refusal(*command), disk.path)
    assert set(contents(disk.view)) == {"hunt.jsonl"}
    verdicts = (disk.view / "hunt.jsonl").read_text().count('"candidate"')
    assert verdicts > journal.count('"candidate"')

    disk.run("mount", "-o", "remount,nr_inodes=100", disk.path)
    assert json.loads(disk.fxsleuth(*command, "--json").stdout)["resumed_trials"] == verdicts
    assert sorted(path.name for path in disk.view.iterdir()) == ["culprit-1", "result.json"]


PIPELINE = """
import os, subprocess

def convert(program):
    subprocess.run('cat /dev/zero >"$TMPDIR/ballast" 2>/dev/null', shell=True)
    os.abort()
"""


def test_a_converter_that_crashes_on_a_full_disk_is_not_blamed(disk, tmp_path):
    (tmp_path / "pipeline.py").write_text(PIPELINE)
    converter = ["-c", tmp_path / "pipeline.py", "--python", sys.executable]
    assert_names(disk.refusal("check", CNN, *converter, TMPDIR=disk.path), disk.path, "set TMPDIR")
    assert contents(disk.view) == {}


SAVER = """
import os, pathlib, signal, sys, torch, fxsleuth

folder = pathlib.Path(sys.argv[1])
program = torch.export.export(torch.nn.Linear(1000, 1000), (torch.ones(1000),))
try:
    fxsleuth.save(program, path=folder / "model.pt2")
except OSError as error:
    print(error, os.listdir(folder), sep="\\n", flush=True)
(folder / "ballast").unlink()
os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL)
fxsleuth.save(program, path=folder / "model.pt2")
"""


def test_save_keeps_the_earlier_file_through_a_full_disk_and_a_kill(disk):
    (disk.view / "model.pt2").write_text("earlier")
    disk.leave_free(MEGABYTE)
    python = {"PYTHONPATH": ROOT / "resources/python", "PYTHONDONTWRITEBYTECODE": 1}
    done = disk.run(sys.executable, "-c", SAVER, disk.path, expect=-signal.SIGKILL, **python)
    error, listing = done.stdout.splitlines()
    assert_names(error, disk.path)
    assert ".fxsleuth" not in listing
    wait_until(lambda: os.listdir(disk.view) == ["model.pt2"])
    assert (disk.view / "model.pt2").read_text() == "earlier"
