"""Our schema, compiled to Python by flatc, against the bindings that LiteRT ships."""

import inspect
import re
import runpy
import subprocess

import pytest
from ai_edge_litert import schema_py_generated as theirs

from tests.support.product import ROOT

SCHEMA = ROOT / "resources/schemas/tflite.fbs"


@pytest.fixture(scope="module")
def bindings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bindings")
    subprocess.run(["flatc", "--python", "--gen-onefile", "-o", folder, SCHEMA], check=True)
    return folder / "tflite_generated.py"


def fields(source):
    """Each field's name, with its type, slot and default, from the function that writes it."""
    return {
        name: rest
        for name, *rest in re.findall(
            r"def (\w+Add\w+)\(.*\s+builder\.Prepend(\w+)Slot\((\d+), .*, (\S+)\)", source
        )
    }


def test_fields_have_the_same_types_slots_and_defaults(bindings):
    ours = fields(bindings.read_text())
    assert "Conv2DOptionsAddDilationWFactor" in ours
    official = fields(inspect.getsource(theirs))
    assert ours == {name: official.get(name) for name in ours}


@pytest.mark.parametrize("enum", re.findall(r"^(?:enum|union) (\w+)", SCHEMA.read_text(), re.MULTILINE))
def test_enumerators_have_the_same_numbers(enum, bindings):
    ours = {name: value for name, value in vars(runpy.run_path(bindings)[enum]).items() if name[0] != "_"}
    assert ours
    assert ours == {name: getattr(getattr(theirs, enum), name) for name in ours}
