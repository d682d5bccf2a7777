import collections
import dataclasses
import enum
import threading

import numpy as np
import pytest
import torch
from torch import nn
from torch.export import Dim
from torch.utils import _pytree as pytree

import fxsleuth
from fxsleuth.composites import restore_composite_attributes
from tests.support import product

Pair = collections.namedtuple("Pair", "low high")


class Mode(enum.IntEnum):
    DOUBLE = 2


@dataclasses.dataclass(slots=True)
class Result:
    total: torch.Tensor
    pair: Pair


class Cache:
    def __init__(self):
        self.rows = [torch.randn(3, 4), torch.randn(3, 4)]
        self.owner = self
        self.lock = threading.Lock()


class Step(nn.Module):
    def __init__(self):
        super().__init__()
        self.linear = nn.Linear(4, 4)
        self.offset = torch.randn(4)

    def forward(self, pair, cache, mode=Mode.DOUBLE):
        cache.owner.rows[0] = torch.cat([cache.rows[0], self.linear(pair.low) + self.offset])
        return Result(cache.rows[1].sum(0) * mode.value, Pair(pair.high, pair.low + 1))


class Function(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, *inputs, **named):
        return self.function(*inputs, **named)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "my modèle.pt2"


def step_arguments():
    return Pair(torch.randn(1, 4), torch.randn(1, 4)), Cache()


def assert_runs_to(path, expected):
    """Both in torch and in fxsleuth."""
    program = torch.export.load(path)
    args, kwargs = program.example_inputs
    torch.testing.assert_close(pytree.tree_leaves(program.module()(*args, **kwargs)), expected)
    product.fxsleuth("run", path, "-o", path.with_suffix(".npz"))
    outputs = [torch.from_numpy(array) for array in np.load(path.with_suffix(".npz")).values()]
    torch.testing.assert_close(outputs, expected)
    return program


def test_objects_become_named_tensors_and_updates_become_outputs(path):
    model, (pair, cache) = Step(), step_arguments()
    assert fxsleuth.save(model, (pair, cache), {"mode": Mode.DOUBLE}, path=path) == path
    assert cache.rows[0].shape == (3, 4)
    result = model(pair, cache)
    program = assert_runs_to(path, [result.total, *result.pair, cache.rows[0]])
    assert program.graph_signature.user_inputs == ("pair_low", "pair_high", "cache_rows_0", "cache_rows_1")
    assert set(program.state_dict) == {"linear.weight", "linear.bias"}


@pytest.mark.parametrize("form", ["every tensor", "by name", "in order", "collection"])
def test_dynamic_shapes_reach_into_objects(path, form):
    pair, cache = step_arguments()
    rows = {0: Dim("rows", max=99)}
    collection = torch.export.ShapesCollection()
    collection[cache.rows[0]] = collection[cache.rows[1]] = rows
    shapes = {
        "every tensor": {"cache": rows},
        "by name": {"cache": {"rows_0": rows, "rows_1": rows}},
        "in order": (None, [rows, rows]),
        "collection": collection,
    }[form]
    fxsleuth.save(Step(), (pair, cache), path=path, dynamic_shapes=shapes)
    longer = {"rows_0": torch.ones(7, 4), "rows_1": torch.ones(7, 4)}
    _, updates = torch.export.load(path).module()(pair._asdict(), longer)
    assert updates["cache_rows_0"].shape == (8, 4)


def test_dynamic_shapes_of_variadic_arguments_are_as_in_torch(path):
    size = {0: Dim("size")}
    shapes = {"inputs": (size,), "named": {"y": size}}
    model = Function(lambda x, y: x + y)
    fxsleuth.save(model, (torch.ones(3),), {"y": torch.ones(3)}, path=path, dynamic_shapes=shapes)
    assert torch.export.load(path).module()(torch.ones(5), y=torch.ones(5)).tolist() == [2] * 5


def test_misspelt_dynamic_shapes_are_refused(path):
    with pytest.raises(fxsleuth.Error, match=r"dynamic_shapes\['cache'\].*rows_0"):
        fxsleuth.save(Step(), step_arguments(), path=path, dynamic_shapes={"cache": {"row": None}})


def test_program_with_unserialisable_types(path):
    model = Function(lambda pair, scale: Pair(pair.low * scale, pair.high))
    pair = Pair(torch.randn(2), torch.randn(2))
    program = torch.export.export(model, (pair,), {"scale": torch.ones(2)})
    with pytest.raises(Exception, match="namedtuple"):
        torch.export.save(program, path)
    fxsleuth.save(program, path=path)
    assert_runs_to(path, list(pair))
    fxsleuth.save(program, (pair,), {"scale": torch.zeros(2)}, path=path)
    assert_runs_to(path, [torch.zeros(2), pair.high])
    assert isinstance(program.module()(pair, scale=torch.ones(2)), Pair)
    with pytest.raises(fxsleuth.Error, match="do not fit the program"):
        fxsleuth.save(program, (pair,), path=path)
    with pytest.raises(fxsleuth.Error, match="do not fit the program"):
        fxsleuth.save(program, (pair,), {"scale": torch.zeros(3)}, path=path)


@pytest.mark.parametrize("kind", ["hooks", "strict", "graph module"])
def test_kinds_of_model(path, kind):
    model, x = nn.Sequential(nn.Linear(3, 3), nn.Tanh()), torch.randn(2, 3)
    if kind == "hooks":
        model.register_forward_pre_hook(lambda _, args: args[0] + 1)
        model.register_forward_hook(lambda _, args, output: output * 2)
    elif kind == "graph module":
        model = torch.fx.symbolic_trace(model)
    fxsleuth.save(model, x, path=path, strict=kind == "strict")
    assert_runs_to(path, [model(x)])


def test_module_paths_are_those_of_a_plain_export(path):
    def paths(program):
        nodes = [node for node in program.graph.nodes if node.op == "call_function"]
        return [[path for path, _ in node.meta["nn_module_stack"].values()] for node in nodes]

    relu, args = nn.ReLU(), (torch.ones(2),)
    model = nn.Sequential(nn.Sequential(nn.Linear(2, 2), relu), nn.Sequential(relu))
    fxsleuth.save(model, args, path=path)
    assert paths(torch.export.load(path)) == paths(torch.export.export(model, args, strict=False))


class Counting(nn.Module):
    def __init__(self, last):
        super().__init__()
        self.layers = nn.ModuleList([nn.BatchNorm1d(3), nn.Dropout(), nn.Sequential(nn.ReLU(), last)])
        self.calls = 0

    def forward(self, x):
        self.calls += 1
        x.add_(1)
        for layer in self.layers:
            x = layer(x)
        return x


def branch_on_data(x):
    return x if x.sum() > 0 else -x


def test_export_failure_names_the_innermost_module_and_changes_nothing(path):
    model, x = Counting(Function(branch_on_data)), torch.ones(2, 3)
    path.write_text("kept")
    random_state = torch.get_rng_state()
    with (
        pytest.warns(UserWarning, match="training mode"),
        pytest.raises(fxsleuth.ExportError, match=r"'layers.2.1' \(Function\) does not export") as failure,
    ):
        fxsleuth.save(model, (x,), path=path)
    assert failure.value.module_path == "layers.2.1"
    assert "DataDependent" in type(failure.value.__cause__).__name__
    assert path.read_text() == "kept"
    assert model.training
    assert model.calls == 0
    assert model.layers[0].num_batches_tracked == 0
    assert not any(module._forward_pre_hooks or module._forward_hooks for module in model.modules())
    assert x.equal(torch.ones(2, 3))
    assert torch.get_rng_state().equal(random_state)


def test_export_failure_in_the_models_own_forward(path):
    model = Function(lambda x: branch_on_data(model.inner(x)))
    model.inner = nn.ReLU()
    with pytest.raises(fxsleuth.ExportError, match=r"the model \(Function\) does not export"):
        fxsleuth.save(model, (torch.ones(2),), path=path)


def test_wrong_inputs_are_not_blamed_on_export(path):
    with pytest.raises(fxsleuth.ExportError, match=r"'1' \(Linear\) fails on these inputs even without"):
        fxsleuth.save(nn.Sequential(nn.ReLU(), nn.Linear(3, 3)), (torch.ones(2),), path=path)


def test_failed_write_keeps_the_old_file(path, monkeypatch):
    def fill_the_disk(_, draft):
        draft.write(b"half")
        raise OSError("no space left")

    path.write_text("kept")
    monkeypatch.setattr(torch.export, "save", fill_the_disk)
    with pytest.raises(OSError, match="no space"):
        fxsleuth.save(nn.ReLU(), (torch.ones(2),), path=path)
    assert path.read_text() == "kept"
    assert list(path.parent.iterdir()) == [path]


def test_bad_usage(path):
    with pytest.raises(fxsleuth.Error, match="a folder that exists"):
        fxsleuth.save(nn.ReLU(), (torch.ones(2),), path=path / "model.pt2")
    with pytest.raises(TypeError, match="path="):
        fxsleuth.save(nn.ReLU(), (torch.ones(2),), "model.pt2")
    with pytest.raises(TypeError, match="not function"):
        fxsleuth.save(branch_on_data, (torch.ones(2),), path=path)


@pytest.fixture(scope="module")
def mark_tensor():
    """An operator with the schema of litert-torch's."""
    library = torch.library.Library("look_alike", "DEF")
    library.define(
        "mark_tensor(Tensor x, str name, int pos, str id, bool is_input, Any? attr=None) -> Tensor"
    )
    library.impl("mark_tensor", lambda x, *_: x.clone(), "CompositeExplicitAutograd")
    yield torch.ops.look_alike.mark_tensor.default
    del library


def marker_attributes(program):
    graphs = [module.graph for module in program.graph_module.modules()]
    arguments = [(*node.args, *node.kwargs.values()) for graph in graphs for node in graph.nodes]
    return [values[5] for values in arguments if len(values) == 6]


def test_composite_attributes_come_back_with_their_types(path, mark_tensor):
    attr = (("n", 1), ("scale", 1.0), ("on", True), ("s", 'é"'), ("axes", [1, 2]), ("cap", float("inf")))

    def marked(x):
        x = mark_tensor(mark_tensor(x, "c", 0, "id", True).sin(), "c", 0, "id", False, attr=attr)
        with torch.no_grad():
            return mark_tensor(x, "d", 0, "id2", False, attr=attr[:1])

    program = torch.export.export(Function(marked), (torch.ones(2),))
    before = repr(marker_attributes(program))
    assert before == repr([attr, attr[:1]])
    fxsleuth.save(program, path=path)
    assert repr(marker_attributes(program)) == before
    assert "fxsleuth_composite_attr" in product.fxsleuth("inspect", path).stdout
    loaded = torch.export.load(path)
    restore_composite_attributes(loaded)
    assert repr(marker_attributes(loaded)) == before


@pytest.mark.parametrize(
    ("text", "message"), [('{"fxsleuth_composite_attr": 2}', "update fxsleuth"), ("[1", "damaged")]
)
def test_unreadable_composite_attributes(mark_tensor, text, message):
    model = Function(lambda x: mark_tensor(x, "c", 0, "id", False, text))
    with pytest.raises(fxsleuth.Error, match=message):
        restore_composite_attributes(torch.export.export(model, (torch.ones(2),)))
