"""The manual's commands work, print what it shows, and its links lead somewhere."""

import os
import re
import shutil
import subprocess

import pytest

from tests.docs.pages import BLOCK, PAGES, first_missing, steps_of
from tests.docs.stand_ins import furnish
from tests.support.product import BINARY, ROOT

# These build, install or test fxsleuth itself. The package's recipe and tests/app/cli/test_installation.py
# try the installed program, and tests/python/test_package.py tries pip.
NOT_RUN = re.compile(r"(\w+=\w+ )*(\./dev (?!run)|micromamba |xdg-|pip install )")
OPENS_A_WINDOW = re.compile(r"^fxsleuth( \w+\.\w+)? *(#.*)?$")


def name(page):
    return str(page.relative_to(ROOT))


def runnable(page):
    return [step for step in steps_of(page.read_text()) if not NOT_RUN.match(step.command)]


@pytest.fixture(scope="module")
def furnished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reader")
    furnish(folder)
    return folder


@pytest.mark.parametrize("page", list(filter(runnable, PAGES)), ids=name)
def test_commands(page, furnished, tmp_path):
    folder = shutil.copytree(furnished, tmp_path / "reader", symlinks=True)
    path = f"{BINARY.parent}:{ROOT}/build/corpus-env/bin:{os.environ['PATH']}"
    for step in runnable(page):
        command = OPENS_A_WINDOW.sub(
            r"fxsleuth\1 --screenshot w.png", step.command.replace("./dev run", "fxsleuth")
        )
        done = subprocess.run(
            ["bash", "-c", command],
            cwd=folder,
            env={**os.environ, "PATH": path, "HOME": str(folder)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        may_say_no = step.shown or re.match("fxsleuth (minify|check)", command)
        assert done.returncode in ((0, 1) if may_say_no else (0,)), f"{command}\n{done.stdout}"
        assert first_missing(step.shown, done.stdout) is None, f"{command}\n{done.stdout}"


def test_outdated_output_is_noticed():
    output = "trial 1: 70 nodes, 2.5 s\nculprit: add\n"
    assert first_missing(["trial 1: ..., 11.25 s", "...", "culprit: add"], output) is None
    assert first_missing(["trial 1: 71 nodes, 2.5 s"], output) is not None
    assert first_missing(["culprit: add", "trial ..."], output) == "trial ..."


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_lead_somewhere_and_every_page_is_linked():
    broken, linked = [], {PAGES[0]}
    for page in PAGES:
        prose = re.sub("`[^`]*`", "code", BLOCK.sub("", page.read_text()))
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = (page.parent / path).resolve() if path else page
            linked.add(target)
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{name(page)}: {path}#{anchor}")
    assert broken == []
    assert {*PAGES, *(ROOT / "docs/images").iterdir()} - linked == set()
