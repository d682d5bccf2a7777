"""--composites. Each artifact runs with XNNPACK, which has its own attention, and without, on the bodies."""

import json

import pytest
import torch
import torch.nn.functional as F
from ai_edge_litert import schema_py_generated as schema
from flatbuffers import flexbuffers
from torch import nn
from torch.export import Dim

from tests.core.builtin.quantised_programs import Program
from tests.support.judge_session import items_of, open_model
from tests.support.product import FEATURES

ATTENTION = "odml.scaled_dot_product_attention"


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture(scope="module", autouse=True)
def marker():
    library = torch.library.Library("ai_edge_torch", "FRAGMENT")
    library.define(
        "mark_tensor(Tensor x, str name, int pos, str id, bool is_input, str? attr=None) -> Tensor"
    )
    library.impl("mark_tensor", lambda x, *_: x.clone(), "CompositeExplicitAutograd")
    yield
    library._destroy()


def marked(name, function, *inputs, **attributes):
    """As litert-torch's builder marks a pattern, and as fxsleuth.save stores its attributes."""
    mark = torch.ops.ai_edge_torch.mark_tensor
    text = json.dumps({"fxsleuth_composite_attr": 1, "attr": attributes})
    results = function(*(mark(x, name, i, "id", True) for i, x in enumerate(inputs)))
    if torch.is_tensor(results):
        return mark(results, name, 0, "id", False, text)
    return [mark(y, name, i, "id", False, text) for i, y in enumerate(results)]


def composites(conversion):
    """The name, the number of operands and the attributes of each, the outermost graph's first."""
    found = []
    for graph in items_of(open_model(conversion.path), "Subgraphs"):
        for operator in items_of(graph, "Operators"):
            if operator.BuiltinOptions2Type() == schema.BuiltinOptions2.StableHLOCompositeOptions:
                options = schema.StableHLOCompositeOptions()
                options.Init(operator.BuiltinOptions2().Bytes, operator.BuiltinOptions2().Pos)
                attributes = flexbuffers.Loads(options.CompositeAttributesAsNumpy().tobytes())
                found.append((options.Name().decode(), operator.InputsLength(), attributes))
    return found


def heads(batch=2, queries=4, keys=4, length=5):
    return torch.randn(batch, queries, length, 16), *(torch.randn(batch, keys, length + 2, 16) for _ in "kv")


def nested(m, x, y):
    def norm(x):
        return marked("test.norm", lambda x: x * (x * x).mean(-1, True).rsqrt(), x, eps=0.5, axes=[1, 2])

    def block(x, y, weight):
        return m.linear(norm(x)).reshape(x.shape[0] * 2, -1), norm(y) + weight, x

    return marked("test.block", block, x, y, m.linear.bias, mode="a", on=True, count=3)


@pytest.mark.parametrize("options", [{}, {"core": True}, {"precision": "fp16", "rtol": 1e-2}], ids=str)
def test_marked_patterns_nest(options, judge):
    program = Program(nested, linear=nn.Linear(8, 8))
    conversion = judge.check(program, torch.randn(3, 8), torch.randn(4, 8), composites=True, **options)
    norm = ("test.norm", 1, {"eps": 0.5, "axes": [1, 2]})
    assert composites(conversion) == [("test.block", 3, {"mode": "a", "on": True, "count": 3}), norm, norm]


def test_a_pattern_computes_its_own_sizes(judge):
    conversion = judge.check(
        Program(nested, linear=nn.Linear(8, 8)),
        torch.randn(3, 8),
        torch.randn(4, 8),
        composites=True,
        dynamic_shapes=(({0: Dim.DYNAMIC}, None),),
        more_inputs=[(torch.randn(7, 8), torch.randn(4, 8))],
    )
    assert len(composites(conversion)) == 3


def test_markers_are_the_identity_without_the_option(judge):
    conversion = judge.check(Program(nested, linear=nn.Linear(8, 8)), torch.randn(3, 8), torch.randn(4, 8))
    assert composites(conversion) == []


def test_a_pattern_that_reads_an_unmarked_tensor_stays_open(judge):
    x = torch.randn(3)
    conversion = judge.check(lambda x, y: marked("test.leaky", lambda x: x + y, x), x, x + 1, composites=True)
    assert composites(conversion) == []
    assert "not marked as its input" in conversion.warnings[0]


def test_a_value_may_escape_from_a_pattern(judge):
    def forward(x):
        inner = []
        return marked("test.escape", lambda x: (inner.append(x.sin()), inner[0] * 2)[1], x) + inner[0]

    assert len(composites(judge.check(forward, torch.randn(3), composites=True))) == 1


@pytest.mark.parametrize(("batch", "keys"), [(2, 4), (2, 2), (1, 1)])
def test_attention(batch, keys, judge):
    def forward(q, k, v, visible, bias):
        variants = [{}, {"is_causal": True}, {"attn_mask": visible}, {"attn_mask": bias, "scale": 0.375}]
        return [F.scaled_dot_product_attention(q, k, v, enable_gqa=True, **variant) for variant in variants]

    visible = torch.rand(5, 7) > 0.4
    visible[2] = False
    conversion = judge.check(forward, *heads(batch, 4, keys), visible, torch.randn(4, 5, 1), composites=True)
    assert composites(conversion) == [
        (ATTENTION, operands, {"scale": scale})
        for operands, scale in [(3, 0.25), (4, 0.25), (4, 0.25), (4, 0.375)]
    ]


@pytest.mark.parametrize(("keys", "count"), [(4, 1), (2, 0)])
def test_attention_of_any_batch_and_length(keys, count, judge):
    conversion = judge.check(
        lambda *x: F.scaled_dot_product_attention(*x, is_causal=True, enable_gqa=True),
        *heads(keys=keys),
        composites=True,
        dynamic_shapes=[{0: Dim.DYNAMIC, 2: Dim.DYNAMIC}] * 3,
        more_inputs=[heads(3, keys=keys, length=9)],
    )
    assert len(composites(conversion)) == count


def test_attention_that_xnnpack_would_get_wrong_stays_open(judge):
    conversion = judge.check(F.scaled_dot_product_attention, *heads(2, 1, 1), composites=True)
    assert composites(conversion) == []
    assert "keys have one head" in conversion.warnings[0]


@pytest.mark.parametrize(("fill", "operands"), [(0.0, 3), (0.5, 4)])
def test_a_marked_attention_loses_only_a_mask_of_zeros(fill, operands, judge):
    def attend(q, k, v, mask):
        q, k, v = (x.transpose(1, 2) for x in (q, k, v))
        return F.scaled_dot_product_attention(q, k, v, mask, scale=1.0).transpose(1, 2)

    conversion = judge.check(
        lambda *x: marked(ATTENTION, attend, *x, torch.full((1, 1, 5, 7), fill), scale=1),
        *(x.transpose(1, 2).contiguous() for x in heads()),
        composites=True,
    )
    assert composites(conversion) == [(ATTENTION, operands, {"scale": 1.0})]


def test_a_mask_that_hides_nothing_is_dropped(judge):
    model = FEATURES / "torch-2.14/attention.pt2"
    assert composites(judge.convert_file(model, composites=True))[0][1] == 3
    assert (
        composites(judge.convert_file(model, composites=True, disabled_passes=["drop-zero-masks"]))[0][1] == 4
    )

    def forward(q, k, v):
        return F.scaled_dot_product_attention(q, k, v, torch.ones(q.shape[2], 7, dtype=torch.bool))

    sizes = {"dynamic_shapes": ({2: Dim.DYNAMIC}, None, None)}
    assert "ADD" not in judge.check(forward, *heads(), **sizes).operators
