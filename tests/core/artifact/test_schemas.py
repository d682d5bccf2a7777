"""Our schemas against the bindings and schemas that LiteRT, Circle and ExecuTorch ship."""

import inspect
import re
import subprocess

import pytest
from ai_edge_litert import schema_py_generated

from tests.support.converters import packages_of
from tests.support.product import ROOT

SCHEMAS = ROOT / "resources/schemas"


def fields(source):
    """Each field's name, with its type, slot and default, from the function that writes it."""
    pattern = r"def (\w+Add\w+)\(.*\s+builder\.Prepend(\w+)Slot\((\d+), .*, (\S+)\)"
    return {name: rest for name, *rest in re.findall(pattern, source)}


def enumerators(source):
    classes = re.findall(r"^class (\w+)\(object\):\n((?:    \w+ = -?\d+\n)+)", source, re.MULTILINE)
    return {(enum, name): int(n) for enum, body in classes for name, n in re.findall(r"(\w+) = (\S+)", body)}


@pytest.fixture(scope="module")
def bindings(tmp_path_factory):
    """Ours, LiteRT's and Circle's, as Python source."""
    folder = tmp_path_factory.mktemp("bindings")
    options = ["--python", "--gen-onefile", "--gen-all", "-o", folder]
    subprocess.run(["flatc", *options, SCHEMAS / "tflite.fbs"], check=True)
    circle = sorted((packages_of("tico") / "circle_schema/v0_10").rglob("*.py"))
    return (
        (folder / "tflite_generated.py").read_text(),
        inspect.getsource(schema_py_generated),
        "\n".join(file.read_text() for file in circle),
    )


def test_fields_have_the_same_types_slots_and_defaults(bindings):
    ours, litert, circle = map(fields, bindings)
    assert ours == {name: (circle | litert).get(name) for name in ours}
    options = {name for name in litert | circle if re.match(r"\w+OptionsAdd", name)}
    # Circle has other names for these two.
    assert options - set(ours) == {"BatchMatMulOptionsAddAdjointLhs", "BatchMatMulOptionsAddAdjointRhs"}


def test_enumerators_have_the_same_numbers(bindings):
    ours, litert, circle = map(enumerators, bindings)
    assert ours.pop(("TensorType", "CIRCLE_UINT4")) == circle["TensorType", "UINT4"]
    assert ours == {key: (circle | litert).get(key) for key in ours}
    assert {key for key in litert | circle if key[0] in ("BuiltinOperator", "TensorType")} <= set(ours)


def declarations(*files):
    """Each table's fields as (name, type), and each enum's or union's members by number."""
    text = re.sub(r"//.*", "", "\n".join(file.read_text() for file in files))
    found = {}
    for kind, name, base, body in re.findall(
        r"(table|enum|union) (\w+)\s*(?::\s*(\w+))?\s*\{(.*?)\}", text, re.DOTALL
    ):
        if kind == "table":
            found[name] = (kind, None, re.findall(r"(\w+)\s*:\s*([\w.\[\]]+)[^;]*;", body))
            continue
        members, number = {}, -1 if kind == "enum" else 0
        for member, table, given in re.findall(r"(\w+)(?:\s*:\s*(\w+))?(?:\s*=\s*(\d+))?\s*(?:,|$)", body):
            number = int(given) if given else number + 1
            members[number] = (member, table or member)
        found[name] = (kind, base, members)
    return found


SPELLINGS = {"uint64": "ulong", "int64": "long", "uint32": "uint", "int32": "int", "uint8": "ubyte"}


def assert_same_layout(ours, our_type, theirs, their_type):
    """Returns how many fields it compared. Our names are our own, so it goes by position."""
    assert our_type.startswith("[") == their_type.startswith("["), (our_type, their_type)
    our_type, their_type = (name.strip("[]").split(".")[-1] for name in (our_type, their_type))
    our_kind, our_base, our_parts = ours.get(our_type, ("enum", our_type, None))
    their_kind, their_base, their_parts = theirs.get(their_type, ("enum", their_type, None))
    assert (our_kind, our_base) == (their_kind, SPELLINGS.get(their_base, their_base)), (our_type, their_type)
    if our_kind == "enum":
        return 1
    if our_kind == "union":
        assert set(our_parts) == set(their_parts), our_type
        pairs = [(our_parts[number][1], their_parts[number][1]) for number in our_parts]
    else:
        assert len(our_parts) <= len(their_parts), our_type
        pairs = [
            (a[1], b[1])
            for a, b in zip(our_parts, their_parts, strict=False)
            if not a[0].startswith("unused_")
        ]
    return sum(assert_same_layout(ours, a, theirs, b) for a, b in pairs)


@pytest.mark.parametrize(
    ("our_file", "our_root", "their_file", "their_root"),
    [
        ("pte.fbs", "Program", "schema/program.fbs", "Program"),
        ("pte.fbs", "WeightFile", "extension/flat_tensor/serialize/flat_tensor.fbs", "FlatTensor"),
        ("xnnpack.fbs", "Graph", "backends/xnnpack/serialization/schema.fbs", "XNNGraph"),
    ],
)
def test_executorch_tables_have_the_same_layout(our_file, our_root, their_file, their_root):
    package = packages_of("executorch") / "executorch"
    theirs = declarations(package / their_file, package / "schema/scalar_type.fbs")
    assert assert_same_layout(declarations(SCHEMAS / our_file), our_root, theirs, their_root) >= 5


def test_xnnpack_operators_and_options_have_the_same_names():
    ours = declarations(SCHEMAS / "xnnpack.fbs")
    theirs = declarations(packages_of("executorch") / "executorch/backends/xnnpack/serialization/schema.fbs")
    marked = set(re.findall(r"(\w+): uint \((?:operand|result)\)", (SCHEMAS / "xnnpack.fbs").read_text()))
    for number, (name, table) in theirs["XNodeUnion"][2].items():
        our_name, our_table = ours["Operation"][2][number]
        assert "XNN" + our_name == name
        assert [None if field in marked else field for field, _ in ours[our_table][2]] == [
            None if field.endswith("_id") else field for field, _ in theirs[table][2]
        ]
