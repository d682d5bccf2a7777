"""The predicates that look for a property, and --match. PyTorch and LiteRT judge what they find."""

import shlex
import sys

import pytest
import torch
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from tests.support.product import BINARY, ROOT, fxsleuth, fxsleuth_json
from tests.support.programs import export, operators_in, save

ZETA = ROOT / "resources/examples/zeta_net.pt2"
QUICKLY = ["--jobs", "1", "--no-shrink", "--no-replay"]
X = torch.linspace(-1, 1, 24).reshape(2, 3, 4)


def minify(model, folder, *options, expect=0):
    return fxsleuth_json("minify", model, "-o", folder / "out", *QUICKLY, *options, expect=expect)


def nodes_in(result):
    return [culprit["nodes"] for culprit in result["culprits"]]


def repro_in(folder):
    return folder / "out/culprit-1/repro.pt2"


@pytest.fixture(scope="module")
def chain(tmp_path_factory):
    program = export(lambda x: (x.sin() + 1).relu().permute(2, 0, 1).cos() * 2, X)
    return save(program, tmp_path_factory.mktemp("chain"))


@pytest.mark.parametrize("name", ["aten.add.Tensor", "add.Tensor", "ADD", "aten::add"])
def test_op_takes_any_spelling_and_goes_straight_to_the_node(name, chain, tmp_path):
    done = fxsleuth("minify", chain, "-o", tmp_path / "out", *QUICKLY, "--predicate", f"op={name}")
    assert operators_in(torch.export.load(repro_in(tmp_path))) == {"aten.add.Tensor"}
    (second,) = (line for line in done.stderr.splitlines() if line.startswith("trial 2 "))
    assert "1 node, same failure" in second


@pytest.mark.parametrize(
    ("name", "nearest"),
    [("rleu", "aten.relu.default"), ("perm", "aten.permute.default"), ("add.Scalar", "aten.add.Tensor")],
)
def test_op_suggests_the_nearest_operators(name, nearest, chain, tmp_path):
    note = minify(chain, tmp_path, "--predicate", f"op={name}", expect=1)["note"]
    assert f"no operator {name}; nearest by name: {nearest}" in note


@pytest.mark.parametrize("name", ["aten", "Tensor"])
def test_a_namespace_or_an_overload_is_no_operator(name, chain, tmp_path):
    assert not nodes_in(minify(chain, tmp_path, "--predicate", f"op={name}", expect=1))


def test_op_looks_into_control_flow(tmp_path):
    def branching(x):
        return torch.cond(x.sum() > 0, lambda y: y.sin(), lambda y: y.tanh(), (x + 1,)).relu()

    result = minify(save(export(branching, X), tmp_path), tmp_path, "--predicate", "op=tanh")
    assert nodes_in(result) == [["cond"]]
    assert "aten.tanh.default" in operators_in(torch.export.load(repro_in(tmp_path)))


def test_op_does_not_count_the_clone_that_a_cut_adds(tmp_path):
    model = save(export(lambda x: x.clone().add_(1).sin(), X), tmp_path)
    assert nodes_in(minify(model, tmp_path, "--predicate", "op=clone", "--all")) == [["clone"]]


def litert_operators(model, folder):
    fxsleuth("convert", model, "-o", folder / "model.tflite")
    plain = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    interpreter = Interpreter(str(folder / "model.tflite"), experimental_op_resolver_type=plain)
    return [operator["op_name"] for operator in interpreter._get_ops_details()]


def test_emits_finds_the_node_behind_an_operator_that_the_converter_inserted(tmp_path):
    layers = torch.nn.Sequential(torch.nn.Tanh(), torch.nn.Conv2d(2, 2, 3), torch.nn.Sigmoid())
    model = save(export(layers, X[None]), tmp_path)
    assert nodes_in(minify(model, tmp_path, "--predicate", "emits=TRANSPOSE")) == [["conv2d"]]
    assert "TRANSPOSE" in litert_operators(repro_in(tmp_path), tmp_path)


def test_emits_goes_by_the_artifact_and_not_by_the_graph(chain, tmp_path):
    assert "RELU" not in litert_operators(chain, tmp_path)  # It is fused.
    note = minify(chain, tmp_path, "--predicate", "emits=relu", expect=1)["note"]
    assert "the artifact has no operator relu" in note
    assert "tfl." in note


def test_emits_does_not_take_a_failed_conversion_for_its_own(tmp_path):
    note = minify(ZETA, tmp_path, "--predicate", "emits=ADD", expect=1)["note"]
    assert "no artifact" in note
    assert "special_zeta" in note


def test_emits_in_onnx(chain, tmp_path):
    assert nodes_in(minify(chain, tmp_path, "-c", "onnx", "--predicate", "emits=Transpose")) == [["permute"]]


@pytest.mark.parametrize("predicate", ["emits=ADD", "undelegated"])
def test_an_artifact_that_cannot_be_read_is_an_error(predicate, chain, tmp_path):
    pipeline = tmp_path / "pipeline.py"
    pipeline.write_text("def convert(program):\n    return b'a format of its own'\n")
    options = ["-c", pipeline, "--python", sys.executable, "--predicate", predicate]
    assert "use --script" in fxsleuth("minify", chain, "-o", tmp_path / "out", *options, expect=2).stderr


def test_each_undelegated_operator_is_a_culprit_of_its_own(tmp_path):
    model = save(export(lambda x: (x.cumsum(1) * x).erf(), X), tmp_path)
    result = minify(model, tmp_path, "-c", "executorch-xnnpack", "--predicate", "undelegated", "--all")
    assert nodes_in(result) == [["cumsum"], ["erf"]]
    assert [culprit["message"] for culprit in result["culprits"]] == [
        "aten.cumsum.out misses the delegate",
        "aten.erf.out misses the delegate",
    ]


def test_match_chooses_among_failures(tmp_path):
    model = save(export(lambda x: torch.special.bessel_j0(torch.special.zeta(x + 3, 1.0).sin()), X), tmp_path)
    result = minify(model, tmp_path, "--predicate", "convert", "--match", r"lowering of \S*(?i:BESSEL)")
    assert nodes_in(result) == [["special_bessel_j0"]]


def test_match_reads_a_long_log_that_is_not_utf8(chain, tmp_path):
    flood = r"printf '\377\nstart\n'; head -c 100000 /dev/zero | tr '\0' x; echo"
    script = f"{flood}; {shlex.quote(str(BINARY))} inspect {{}}; echo the same complaint >&2; false"
    result = minify(chain, tmp_path, "--script", script, "--match", r"^start\n(x|y)++$(?s:.*)aten\.relu")
    assert nodes_in(result) == [["relu"]]


def test_a_failure_that_does_not_match_is_nothing_to_minify(tmp_path):
    note = minify(ZETA, tmp_path, "--match", "out of memory", expect=1)["note"]
    assert "matches 'out of memory'" in note
    assert "special_zeta" in note


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--predicate op", "op=aten.add.Tensor"),
        ("--predicate emits=", "emits=TRANSPOSE"),
        ("--predicate run=add", "undelegated"),
        ("--predicate script", "undelegated"),
        ("--predicate undelegated", "executorch-xnnpack"),
        ("--predicate op=add -c onnx", "--converter has no effect"),
        ("--predicate emits=ADD --rtol 1", "--rtol has no effect"),
        ("--match add(", "missing closing parenthesis"),
        ("--jobs 0", "--jobs"),
        ("--jobs 1.5", "--jobs"),
        ("--input-sets 99999999999", "--input-sets"),
        ("--script {} --input-sets 2", "--input-sets"),
        ("--budget 0", "--budget"),
        ("--budget 5d", "--budget"),
        ("--budget 2.5", "--budget"),
        ("--budget nans", "--budget"),
        ("--budget 5 --budget 6", "trials twice"),
        ("--budget 5s --budget 9 --budget 6m", "time twice"),
    ],
)
def test_bad_options_are_refused_in_one_line(options, cause, tmp_path):
    done = fxsleuth("minify", ZETA, "-o", tmp_path / "out", *options.split(), expect=2)
    (line,) = done.stderr.splitlines()
    assert cause in line
    assert not (tmp_path / "out").exists()
