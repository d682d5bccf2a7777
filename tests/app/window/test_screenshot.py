"""The window as a program: no environment, no display."""

import struct

import pytest

from tests.support.product import ROOT, fxsleuth

EXAMPLE = ROOT / "resources/examples/zeta_net.pt2"


@pytest.mark.parametrize("model", [[], [EXAMPLE]], ids=["first screen", "example"])
def test_saves_a_picture_without_a_display(tmp_path, model):
    done = fxsleuth(*model, "--screenshot", tmp_path / "window.png", env={"LANG": "C.UTF-8"})
    picture = (tmp_path / "window.png").read_bytes()
    assert picture.startswith(b"\x89PNG")
    assert struct.unpack(">II", picture[16:24]) == (1440, 900)
    assert done.stderr == ""


def test_a_picture_of_a_session_neither_reads_nor_writes_preferences(tmp_path):
    preferences = tmp_path / "config/fxsleuth/window.json"
    preferences.parent.mkdir(parents=True)
    preferences.write_text("damaged, so reading it would set it aside")
    env = {"LANG": "C.UTF-8", "XDG_CONFIG_HOME": str(tmp_path / "config"), "QT_SCALE_FACTOR": "2"}
    session = ROOT / "tests/data/sessions/version-1.fxsleuth"
    fxsleuth(session, "--screenshot", tmp_path / "window.png", "--size", "1366x768", env=env)
    assert struct.unpack(">II", (tmp_path / "window.png").read_bytes()[16:24]) == (2732, 1536)
    assert [path for path in (tmp_path / "config").rglob("*") if path.is_file()] == [preferences]
    assert preferences.read_text().startswith("damaged")


@pytest.mark.parametrize(
    "options", [["-c", "builtin-circle"], ["--rtol", "0.5"], ["--method", "forward"], ["--inputs", "in.npz"]]
)
def test_options_that_a_session_would_ignore_are_refused(tmp_path, options):
    session = ROOT / "tests/data/sessions/version-1.fxsleuth"
    done = fxsleuth(session, *options, "--screenshot", tmp_path / "window.png", expect=2)
    assert "is a session" in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_a_bad_model_leaves_no_picture(tmp_path):
    done = fxsleuth(tmp_path / "missing.pt2", "--screenshot", tmp_path / "window.png", expect=2)
    [line] = done.stderr.splitlines()
    assert "missing.pt2" in line
    assert list(tmp_path.iterdir()) == []


def test_an_unwritable_picture_is_named(tmp_path):
    done = fxsleuth(EXAMPLE, "--screenshot", tmp_path / "missing/window.png", expect=2)
    [line] = done.stderr.splitlines()
    assert "window.png" in line


def test_no_display_is_explained():
    [line] = fxsleuth(EXAMPLE, expect=2, env={}).stderr.splitlines()
    assert "no display" in line
    assert "--screenshot" in line
