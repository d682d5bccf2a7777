"""find_culprits and search_model, and the command behind them."""

import json
import os
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest
import torch

import fxsleuth
from fxsleuth.module_code import definitions_of
from tests.support import product
from tests.support.function_module import Function
from tests.support.programs import export

aten = torch.ops.aten
ZETA = product.ROOT / "resources/examples/zeta_net.pt2"
X = torch.linspace(1, 2, 6).reshape(2, 3)
Y = torch.linspace(-3, 3, 6).reshape(2, 3)


@pytest.fixture(autouse=True)
def _program(monkeypatch):
    monkeypatch.setenv("FXSLEUTH", str(product.BINARY))


def targets(module):
    return [node.target for node in module.graph.nodes if node.op == "call_function"]


def containing(*operators):
    return lambda module, _: set(operators) <= set(targets(module))


def searches():
    """The running children of this process that are `fxsleuth search`."""
    children = Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()
    return [pid for pid in children if b"\0search\0" in Path(f"/proc/{pid}/cmdline").read_bytes()]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_search_model_yields_each_subtraction():
    model = Function(lambda x, y: (x - 1 + (y + 1)) - (y + 1) * (x * y))
    results = list(fxsleuth.search_model(containing(aten.sub.Tensor), model, (X, Y)))
    assert [targets(result) for result in results] == [[aten.sub.Tensor]] * 2
    outputs = {result.nodes[0]: result.graph_module(*result.inputs)[0] for result in results}
    torch.testing.assert_close(outputs, {"sub": X - 1, "sub_1": model(X, Y)})


def test_search_model_does_not_merge_twins():
    model = Function(lambda x: x.sin().cos().sin().cos().sin())
    results = fxsleuth.search_model(containing(aten.sin.default), model, X)
    assert sorted(result.nodes for result in results) == [["sin"], ["sin_1"], ["sin_2"]]


def test_search_model_yields_results_that_share_a_node():
    def takes_cosine_of_sine(module, _):
        calls = module.graph.find_nodes(op="call_function", target=aten.cos.default)
        return any(call.args[0].target == aten.sin.default for call in calls)

    model = Function(lambda x: ((sine := x.sin()).cos(), sine.cos()))
    results = fxsleuth.search_model(takes_cosine_of_sine, model, X)
    assert sorted(result.nodes for result in results) == [["sin", "cos"], ["sin", "cos_1"]]


def test_the_predicate_gets_flat_inputs_real_weights_and_real_values():
    class Nested(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.layer = torch.nn.Linear(3, 3)

        def forward(self, pair, power, *, shift):
            return {"out": (self.layer(pair[0] * pair[1]) ** power + shift).relu()}

    model = Nested()
    program = torch.export.export(model, ([X, Y], 2), {"shift": X + 1})
    wanted = model.layer(X * Y)

    def computes_the_layer(module, inputs):
        values = torch.fx.Interpreter(module.eval(), garbage_collect_values=False)
        values.run(*inputs)
        return any(n.target == aten.linear.default and torch.equal(v, wanted) for n, v in values.env.items())

    (result,) = fxsleuth.search_model(computes_the_layer, program)
    assert result.nodes == ["linear"]
    assert torch.equal(result.graph_module.layer.weight, model.layer.weight)
    assert {node.op for node in result.graph.nodes} == {"placeholder", "get_attr", "call_function", "output"}


def test_a_predicate_that_never_holds_yields_nothing():
    assert not list(fxsleuth.search_model(containing(aten.cos.default), torch.nn.ReLU(), X))


def test_the_predicates_exception_reaches_the_caller():
    error, calls = KeyError("mine"), []

    def fails_later(module, _):
        calls.append(module)
        if len(calls) == 2:
            raise error
        return True

    with pytest.raises(KeyError) as raised:
        list(fxsleuth.search_model(fails_later, Function(lambda x: x.sin().cos()), X))
    assert raised.value is error
    assert not searches()


def test_the_search_is_lazy_and_ends_with_its_generator(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    calls = []

    def has_sine(module, _):
        calls.append(module)
        return aten.sin.default in targets(module)

    program = export(lambda x: x.sin().cos().sin(), X)
    results = fxsleuth.search_model(has_sine, program)
    next(results)
    until_first = len(calls)
    next(results)
    assert len(calls) > until_first
    assert searches()
    assert list(tmp_path.glob("fxsleuth-*"))
    results.close()
    assert not searches()
    wait_until(lambda: not list(tmp_path.glob("fxsleuth-*")))


class TwoFaults(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = torch.nn.Linear(3, 3)
        self.offset = torch.nn.Parameter(torch.tensor([1.0, 2.0, float("inf")]))

    def forward(self, x):
        gate = torch.special.zeta(self.layer(x).abs() + 2, self.offset)
        return torch.special.bessel_j0(torch.special.bessel_j0(x.t()).t()) + gate


@pytest.fixture(scope="module")
def culprits():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FXSLEUTH", str(product.BINARY))
        return list(fxsleuth.find_culprits(TwoFaults(), (X,)))


def test_find_culprits_yields_each_fault_with_its_source(culprits):
    assert [targets(culprit) for culprit in culprits] == [
        [aten.special_zeta.default],
        [aten.special_bessel_j0.default],
    ]
    assert [culprit.kind for culprit in culprits] == ["convert"] * 2
    assert "no lowering of aten.special_zeta" in culprits[0].message
    (trace,) = culprits[0].stack_traces
    assert "gate = torch.special.zeta" in trace


def test_a_culprit_prints_as_code_that_computes_the_same(culprits, capsys):
    for culprit in culprits:
        assert culprit.print_readable() is None
        assert capsys.readouterr().out == f"{culprit}\n"
        names = {"torch": torch}
        exec(culprit.print_readable(print_output=False), names)
        torch.testing.assert_close(names["_args"], culprit.inputs, rtol=0, atol=0, check_stride=True)
        outputs = names["CulpritGraphModule"]()(*names["_args"])
        torch.testing.assert_close(outputs, culprit.graph_module(*culprit.inputs), equal_nan=True)


def test_a_culprits_code_fails_as_the_model_does(culprits, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(subprocess.CalledProcessError) as raised:
        exec(culprits[0].print_code(print_output=False), {})
    assert raised.value.returncode == 1
    assert "no lowering of aten.special_zeta" in capfd.readouterr().out


def test_code_covers_control_flow_sizes_and_large_tensors():
    class Table(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.rows = torch.nn.Sequential(torch.nn.Embedding(5, 20))

        def forward(self, indices):
            rows = self.rows(indices).clamp(max=float("inf")) + torch.ones(indices.shape[0] // 2).sum()
            return torch.cond(rows.sum() > 0, lambda y: y.sin(), lambda y: y.cos(), (rows,))

    indices = torch.arange(100) % 5
    program = torch.export.export(Table(), (indices,), dynamic_shapes=({0: torch.export.Dim.AUTO},))
    size = len(targets(program))
    (result,) = fxsleuth.search_model(lambda module, _: len(targets(module)) >= size, program)
    imports, code = definitions_of(result.graph_module, result.inputs)
    assert len(code) < 8000
    names = {}
    exec("\n".join([*imports, code]), names)
    assert names["CulpritGraphModule"]()(*names["_args"])[-1].shape == (100, 20)


PIPELINE = """
    import torch

    def convert(program):
        operators = {str(node.target) for node in program.graph.nodes}
        if {"aten.tan.default", "aten.exp.default"} <= operators:
            raise ValueError("no tangent beside an exponential")
        return " ".join(operators).encode()

    def run(artifact, inputs):
        if b"aten.cos" in artifact:
            raise RuntimeError("no kernel for a cosine")
        return [torch.zeros(2, 3)]
"""


def test_runtime_errors_count_on_request_and_wrong_numbers_never(tmp_path, capsys):
    pipeline = tmp_path / "pipeline.py"
    pipeline.write_text(textwrap.dedent(PIPELINE))
    model = Function(lambda x: x.tan().exp().cos().sin())
    with pytest.warns(UserWarning, match="needs 2 nodes"):
        converting = list(fxsleuth.find_culprits(model, (X,), 1, converter=pipeline))
    assert [culprit.nodes for culprit in converting] == [["tan", "exp"]]
    assert not capsys.readouterr().out

    running = fxsleuth.find_culprits(
        model, (X,), runtime_errors=True, converter=pipeline, enable_fx_minifier_logging=True
    )
    assert [(c.kind, c.nodes) for c in running] == [("convert", ["tan", "exp"]), ("run", ["cos"])]
    assert "trial 1 (whole model): 4 nodes" in capsys.readouterr().out


def test_bad_arguments_name_their_cause():
    with pytest.raises(fxsleuth.Error, match='no converter named "nope"'):
        next(fxsleuth.find_culprits(torch.nn.ReLU(), X, converter="nope"))
    with pytest.raises(ValueError, match="max_granularity"):
        next(fxsleuth.find_culprits(torch.nn.ReLU(), X, 0))
    with pytest.raises(TypeError, match="first argument is the predicate"):
        next(fxsleuth.search_model(torch.nn.ReLU(), containing(), X))
    with pytest.raises(fxsleuth.ExportError):
        next(fxsleuth.find_culprits(Function(lambda x: x if x.sum() > 0 else -x), X))
    assert not searches()


def test_switching_from_litert_torch_takes_one_import(tmp_path):
    script = """
        import torch
        from fxsleuth import find_culprits

        class Model(torch.nn.Module):
            def forward(self, x):
                return torch.add(x.sin(), x, alpha=2).relu()

        culprit = next(find_culprits(Model().eval(), (torch.rand(2, 3),)))
        try:
            exec(culprit.code, {})
        except Exception as error:
            print(culprit.nodes, "litert_torch.convert(" in culprit.code, "'alpha'" in str(error))
    """
    (tmp_path / "switch.py").write_text(textwrap.dedent(script))
    python = product.HOME / "environments/litert-torch/bin/python"
    environment = {
        **os.environ,
        "PYTHONPATH": str(product.ROOT / "resources/python"),
        "FXSLEUTH_HOME": "none",
    }
    done = subprocess.run(
        [python, "-B", "switch.py"], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert "['add'] True True" in done.stdout, done.stderr


@pytest.mark.parametrize(
    ("replies", "status", "cause"),
    [("", 130, "cancelled"), ("yes\n", 2, "not a JSON object"), ('{}\n{"holds": 1}\n', 2, "no verdict")],
)
def test_the_command_ends_on_a_missing_or_bad_reply(replies, status, cause):
    done = product.fxsleuth("search", ZETA, "--callback", input=replies, expect=status)
    assert json.loads(done.stdout.splitlines()[0]) == {"event": "ready", "version": 1}
    assert cause in done.stderr


def test_the_command_does_not_outlive_its_caller(tmp_path):
    pipeline = tmp_path / "pipeline.py"
    pipeline.write_text("import time\nopen('started', 'w').close()\ntime.sleep(600)\n")
    command = [product.BINARY, "search", ZETA, "-c", pipeline, "--python", sys.executable]
    with subprocess.Popen(command, cwd=tmp_path, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        wait_until((tmp_path / "started").exists)
        child.stdout.close()
        assert child.wait(60) == 130
