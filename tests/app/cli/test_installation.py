"""The program as `cmake --install` leaves it, away from the checkout and with no display."""

import configparser
import json
import shlex
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.support.product import BINARY


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("my programs")
    subprocess.run(["cmake", "--install", BINARY.parents[1], "--prefix", folder], check=True)
    return folder


def run(prefix, *arguments):
    command = [prefix / "bin/fxsleuth", *arguments]
    return subprocess.run(command, cwd=prefix, env={}, stdout=subprocess.PIPE, text=True, check=True).stdout


def test_minifies_checks_and_draws(prefix, tmp_path):
    example = prefix / "share/fxsleuth/examples/zeta_net.pt2"
    assert not (prefix / "share/fxsleuth").is_symlink()
    [culprit] = json.loads(run(prefix, "minify", example, "-o", tmp_path, "--json"))["culprits"]
    assert (culprit["nodes"], culprit["replay"]["status"]) == (["special_zeta"], "reproduced")
    assert json.loads(run(prefix, "check", example, "--within", "conv2d", "--json"))["passed"]
    run(prefix, example, "--screenshot", tmp_path / "window.png")
    assert (tmp_path / "window.png").read_bytes().startswith(b"\x89PNG")


def test_the_desktop_entry_opens_our_file_types(prefix):
    parser = configparser.ConfigParser(interpolation=None)
    parser.read(prefix / "share/applications/fxsleuth.desktop")
    entry = parser["Desktop Entry"]
    assert shlex.split(entry["Exec"]) == [str(prefix / "bin/fxsleuth"), "%f"]
    assert Path(entry["Icon"]).is_file()
    types = ElementTree.parse(prefix / "share/mime/packages/fxsleuth.xml").getroot()
    patterns = {kind.get("type"): kind.find("{*}glob").get("pattern") for kind in types}
    assert [patterns[name] for name in entry["MimeType"].split(";")[:-1]] == ["*.pt2", "*.fxsleuth"]


def test_version_says_what_an_installation_lacks(prefix, tmp_path):
    (tmp_path / "bin").mkdir()
    shutil.copy(prefix / "bin/fxsleuth", tmp_path / "bin")
    lines = dict(line.split(maxsplit=1) for line in run(tmp_path, "--version").splitlines())
    lacking = {
        name for name, text in lines.items() if text.startswith("unavailable") and str(tmp_path) in text
    }
    assert lacking == {"LibTorch", "LiteRT", "Graphviz"}
