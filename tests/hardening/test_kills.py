"""SIGKILL before each change to the output folder, one after another."""

import itertools
import os
import shutil
import signal
import subprocess

import pytest

from tests.hardening.places import CNN, QUICK, TWO_FAULTS, ZETA, contents
from tests.support.product import BINARY, FEATURES, fxsleuth

OTHER = FEATURES / "torch-2.14/attention.pt2"


def killed_runs(command, folder, *, step=1, **variables):
    """Yields after each kill. Each run starts from the folder as it is now, and the last ends well."""
    start, counter = folder.with_name("start"), folder.with_name("counter")
    shutil.copytree(folder, start)
    environment = {
        **os.environ,
        **variables,
        "LD_PRELOAD": str(BINARY.with_name("file_system_shim.so")),
        "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
        "SHIM_FOLDER": str(folder),
        "SHIM_COUNTER": str(counter),
    }
    for moment in itertools.count(1, step):
        counter.write_text("")
        done = subprocess.run(
            [BINARY, *map(str, command)],
            env={**environment, "SHIM_KILL_AT": str(moment)},
            capture_output=True,
            start_new_session=True,
        )
        if done.returncode != -signal.SIGKILL:
            assert done.returncode == 0, done.stderr
            assert moment > 1
            return
        yield
        shutil.rmtree(folder)
        shutil.copytree(start, folder)


def visible(files):
    return {name: content for name, content in files.items() if not name.startswith(".")}


def under(name, files):
    return {path: content for path, content in files.items() if path.startswith(name)}


@pytest.mark.parametrize("has_notes", [False, True])
def test_a_killed_export_leaves_one_whole_result(has_notes, tmp_path):
    out, mended = tmp_path / "out", tmp_path / "mended"
    hunt = ["minify", ZETA, "-o", out, "--script", f"[ -e {mended} ] && exit 0; {TWO_FAULTS}", *QUICK]
    short_hunt = [*hunt, "--budget", 1]

    def result():
        return contents(out, "hunt.jsonl")

    fxsleuth(*hunt, "--all")
    if has_notes:
        (out / "culprit-1/notes.txt").write_text("mine")
    earlier = result()
    assert "culprit-2/repro.zip" in earlier
    shutil.copytree(out, tmp_path / "earlier")
    fxsleuth(*short_hunt)
    later = result()
    shutil.move(out / "hunt.jsonl", tmp_path / "earlier/hunt.jsonl")
    shutil.rmtree(out)
    shutil.move(tmp_path / "earlier", out)

    outcomes = set()
    for _ in killed_runs(short_hunt, out):
        left = visible(result())
        if "result.json" in left:
            assert left in (earlier, later)
        for name in ["culprit-2"] if has_notes else ["culprit-1", "culprit-2"]:
            assert under(name, left) in (under(name, earlier), under(name, later), {})

        # This one exports nothing, so it shows what the kill left.
        mended.touch()
        fxsleuth(*short_hunt, "--resume", expect=1)
        mended.unlink()
        assert result() in (earlier, later)
        outcomes.add(("result.json" in left, result() == later))
        fxsleuth(*short_hunt, "--resume")
        assert result() == later
    assert outcomes == {(True, False), (True, True), (False, True)}


@pytest.mark.parametrize("variables", [{}, {"SHIM_NO_TMPFILE": "1"}], ids=["local", "as on NFS"])
@pytest.mark.parametrize("command", ["convert", "run"])
def test_a_killed_write_leaves_the_earlier_file(command, variables, tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    (out / "file").write_text("earlier")
    has_littered = False
    for _ in killed_runs([command, CNN, "-o", out / "file"], out, **variables):
        assert visible(contents(out)) == {"file": b"earlier"}
        if len(contents(out)) > 1:
            has_littered = True
            fxsleuth(command, CNN, "-o", out / "file")
            assert list(contents(out)) == ["file"]
    assert has_littered
    assert list(contents(out)) == ["file"]
    assert (out / "file").read_bytes() != b"earlier"


def test_a_kill_does_not_mix_the_stages_of_two_conversions(tmp_path):
    out = tmp_path / "out"
    options = ["-o", tmp_path / "model.tflite", "--stages", out]
    fxsleuth("convert", CNN, *options)
    later = contents(out)
    fxsleuth("convert", OTHER, *options)
    earlier = contents(out)
    for _ in killed_runs(["convert", CNN, *options], out, step=len(later) // 2):
        left = visible(contents(out)).items()
        assert left <= earlier.items() or left <= later.items()
    assert contents(out) == later
