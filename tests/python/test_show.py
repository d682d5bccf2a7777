import tempfile
import time

import pytest
import torch

import fxsleuth
from tests.support.product import BINARY, ROOT


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setenv("FXSLEUTH", str(BINARY))
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    return folder


def assert_cleaned(scratch):
    for _ in range(600):
        if not list(scratch.glob("fxsleuth-*")):
            return
        time.sleep(0.1)
    pytest.fail("the temporary model was left behind")


def test_shows_a_model(tmp_path, scratch):
    picture = tmp_path / "window.png"
    fxsleuth.show(
        torch.nn.Linear(2, 2), (torch.ones(2),), converter="builtin", flags=["--screenshot", picture]
    )
    assert picture.read_bytes().startswith(b"\x89PNG")
    assert_cleaned(scratch)


def test_the_file_lasts_as_long_as_a_window_that_does_not_block(scratch):
    window = fxsleuth.show(torch.nn.ReLU(), (torch.ones(2),), block=False)
    try:
        torch.export.load(window.args[-1])
        assert window.poll() is None
    finally:
        window.kill()
        window.wait()
    assert_cleaned(scratch)


def test_the_programs_complaint_is_raised():
    with pytest.raises(fxsleuth.Error, match="nonesuch"):
        fxsleuth.show(ROOT / "resources/examples/zeta_net.pt2", converter="nonesuch")


def test_a_wrong_variable_is_not_passed_over(monkeypatch):
    monkeypatch.setenv("FXSLEUTH", "/no/such/program")
    with pytest.raises(fxsleuth.Error, match="FXSLEUTH is '/no/such/program'"):
        fxsleuth.find_binary()
