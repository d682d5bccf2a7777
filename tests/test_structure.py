"""Holds the includes and the imports to the rules of docs/architecture.md."""

import ast
import graphlib
import os
import re
from collections import defaultdict
from pathlib import PurePath

import pytest

from tests.support.product import ROOT

PYTHON = "resources/python"
LIBTORCH_HEADER = re.compile(r"(ATen|c10|caffe2|torch)/")
#: Only fxsleuth-worker links these.
WORKER_FOLDERS = {"core/torch", "core/builtin", "core/worker"}
#: Its folders define operators through each other: a scatter sorts, and a sort gathers.
OPERATOR_FAMILIES = "core/builtin/operators"


def folders_in_order(root):
    section = (root / "docs/architecture.md").read_text().split("## Folders\n")[1].split("\n## ")[0]
    return re.findall(r"`(.+?)`", " ".join(re.findall(r"^\|(.+?)\|", section, re.MULTILINE)))


def includes_in(root):
    """What each source and header includes."""
    return {
        str(path.relative_to(root)): re.findall(
            r'^\s*#\s*include ["<](.+?)[">]', path.read_text(), re.MULTILINE
        )
        for top in ("app", "core", "minifier", "viewers")
        for path in sorted((root / top).rglob("*"))
        if path.suffix in (".cpp", ".h")
    }


def imports_in(root):
    """The package's modules that each of them imports, inside functions too."""
    paths = {}
    for path in sorted((root / PYTHON / "fxsleuth").rglob("*.py")):
        paths[".".join(path.relative_to(root / PYTHON).with_suffix("").parts).removesuffix(".__init__")] = (
            path
        )
    imports = {module: [] for module in paths}
    for module, path in paths.items():
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                imports[module] += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                package = path.relative_to(root / PYTHON).parts[: -node.level] if node.level else ()
                source = ".".join(filter(None, [*package, node.module]))
                names = (f"{source}.{alias.name}" for alias in node.names)
                imports[module] += [name if name in paths else source for name in names]
    return imports


def cycles_in(uses):
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        return [f"a cycle joins {', '.join(sorted(set(error.args[1])))}"]
    return []


def uses_between_neighbours(includes):
    """For each folder, those beside it that it or its sub-folders use."""
    uses = defaultdict(set)
    for file, headers in includes.items():
        for header in filter(includes.__contains__, headers):
            user, used = PurePath(file).parent.parts, PurePath(header).parent.parts
            shared = len(os.path.commonprefix([user, used]))
            if shared < min(len(user), len(used)) and "/".join(user[:shared]) != OPERATOR_FAMILIES:
                uses["/".join(user[: shared + 1])].add("/".join(used[: shared + 1]))
    return uses


def may_use(user, used, order):
    if used in WORKER_FOLDERS and user not in WORKER_FOLDERS:
        return False
    return order.index(used) <= order.index(user) and (user, used) != ("viewers", "minifier")


def breaches_in(root):
    order, includes = folders_in_order(root), includes_in(root)
    folders = {file: next((f for f in order if file.startswith(f"{f}/")), None) for file in includes}

    def brings_libtorch(header, seen=()):
        inner = (name for name in includes.get(header, []) if name not in seen)
        return LIBTORCH_HEADER.match(header) or any(brings_libtorch(name, (*seen, name)) for name in inner)

    breaches = []
    for file, folder in folders.items():
        if folder is None:
            breaches.append(f"{file} is in no folder of the table")
            continue
        for header in includes[file]:
            used = folders.get(header)
            if header.startswith("tests/") or (used and not may_use(folder, used, order)):
                breaches.append(f"{file} may not use {header}")
            elif folder != "core/torch" and used in (None, "core/torch") and brings_libtorch(header):
                breaches.append(f"{file} gets LibTorch through {header}")
    breaches = breaches or cycles_in(uses_between_neighbours(includes))
    return breaches + cycles_in(includes) + cycles_in(imports_in(root))


def test_the_project_keeps_the_rules():
    assert "core/graph/graph.h" in includes_in(ROOT)["core/graph/graph.cpp"]
    assert "fxsleuth.errors" in imports_in(ROOT)["fxsleuth.binary"]
    assert breaches_in(ROOT) == []


SOUND_TREE = {
    "docs/architecture.md": "## Folders\n| `core/low` | Not `viewers` |\n| `core/torch` | |\n"
    "| `core/builtin` | |\n| `minifier`, `viewers` | |\n",
    "core/low/a.h": "#include <vector>",
    "core/low/b.h": '#include "core/low/a.h"',
    "core/torch/bridge.h": "#include <ATen/ATen.h>",
    "core/torch/plain.h": '#include "core/low/b.h"',
    "core/builtin/pass.cpp": '#include "core/torch/plain.h"',
    "minifier/hunt.h": '#include "core/low/b.h"',
    "minifier/cut/cut.h": "",
    "minifier/search/search.h": '#include "minifier/cut/cut.h"',
    f"{PYTHON}/fxsleuth/__init__.py": "from fxsleuth.b import save",
    f"{PYTHON}/fxsleuth/a.py": "import torch",
    f"{PYTHON}/fxsleuth/b.py": "from fxsleuth import a",
}
PYTHON_CYCLE = "a cycle joins fxsleuth.a, fxsleuth.b"


@pytest.mark.parametrize(
    ("file", "text", "breach"),
    [
        ("core/low/c.cpp", '#include "minifier/hunt.h"', "core/low/c.cpp may not use minifier/hunt.h"),
        ("viewers/v.cpp", '#include "minifier/hunt.h"', "viewers/v.cpp may not use minifier/hunt.h"),
        ("viewers/v.cpp", '#include "core/torch/plain.h"', "viewers/v.cpp may not use core/torch/plain.h"),
        ("viewers/v.cpp", '#include "tests/data.h"', "viewers/v.cpp may not use tests/data.h"),
        ("core/new/n.cpp", "", "core/new/n.cpp is in no folder of the table"),
        ("core/low/a.h", '#include "core/low/b.h"', "a cycle joins core/low/a.h, core/low/b.h"),
        (
            "minifier/cut/inner/part.cpp",
            '#include "minifier/search/search.h"',
            "a cycle joins minifier/cut, minifier/search",
        ),
        ("viewers/v.cpp", "#include <c10/Half.h>", "viewers/v.cpp gets LibTorch through c10/Half.h"),
        (
            "core/builtin/pass.cpp",
            '#include "core/torch/bridge.h"',
            "core/builtin/pass.cpp gets LibTorch through core/torch/bridge.h",
        ),
        (f"{PYTHON}/fxsleuth/a.py", "def late():\n    import fxsleuth.b", PYTHON_CYCLE),
        (f"{PYTHON}/fxsleuth/a.py", "from .b import save", PYTHON_CYCLE),
        (f"{PYTHON}/fxsleuth/b.py", "from fxsleuth import save", "a cycle joins fxsleuth, fxsleuth.b"),
    ],
)
def test_each_rule_can_be_broken(file, text, breach, tmp_path):
    def write(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(content)

    write(SOUND_TREE)
    assert breaches_in(tmp_path) == []
    write({file: text})
    assert breaches_in(tmp_path) == [breach]
