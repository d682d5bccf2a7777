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
