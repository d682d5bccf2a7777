"""Writes to buffers, inputs and views, and several programs on one state."""

import copy

import pytest
import torch
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from torch._higher_order_ops import while_loop
from torch.export import Dim
from torch.export.pt2_archive._package import package_pt2

from tests.support.product import FEATURES, fxsleuth
from tests.support.programs import assert_matches, export

RESOLVERS = [OpResolverType.AUTO, OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES]
WIDTH = 128


class Decoder(torch.nn.Module):
    """Attention over a cache, with a counter of its own."""

    def __init__(self):
        super().__init__()
        self.project = torch.nn.Linear(WIDTH, 3 * WIDTH)
        self.register_buffer("keys", torch.zeros(1, 256, WIDTH))
        self.register_buffer("values", torch.zeros(1, 256, WIDTH), persistent=False)
        self.register_buffer("length", torch.tensor(0))

    def forward(self, tokens):
        query, key, value = self.project(tokens).chunk(3, -1)
        positions = self.length + torch.arange(tokens.shape[1])
        self.keys.index_copy_(1, positions, key)
        self.values[:, positions] = value
        self.length += tokens.shape[1]
        mask = torch.arange(256) <= positions[:, None]
        return torch.nn.functional.scaled_dot_product_attention(query, self.keys, self.values, mask)


class Method(torch.nn.Module):
    def __init__(self, model, function):
        super().__init__()
        self.model = model
        self.function = function

    def forward(self, x):
        return self.function(self.model, x)


def assert_runs_in_turn(artifact, model, calls):
    """Each call is a signature, the function of the model that it stands for, and its one input."""
    for resolver in RESOLVERS:
        interpreter = Interpreter(str(artifact), experimental_op_resolver_type=resolver)
        eager = copy.deepcopy(model)
        for signature, function, x in calls:
            names = interpreter.get_signature_list()[signature]
            outputs = interpreter.get_signature_runner(signature)(**{names["inputs"][0]: x.numpy()})
            with torch.no_grad():
                assert_matches(list(outputs.values()), function(eager, x), 1e-4)


def assert_keeps_state(judge, model, inputs, **options):
    with torch.no_grad():
        conversion = judge.convert(copy.deepcopy(model), inputs[0], **options)
    assert not conversion.failure
    assert_runs_in_turn(conversion.path, model, [("serving_default", type(model).forward, x) for x in inputs])
    return conversion


@pytest.mark.parametrize(
    "name", ["buffer_mutation", "buffer_mutation_functional", "input_mutation_functional"]
)
def test_the_saved_programs_pass(name):
    fxsleuth("check", FEATURES / f"torch-2.14/{name}.pt2", "--input-sets", 1)


@pytest.mark.parametrize("core", [False, True])
def test_a_cache_persists_from_step_to_step(judge, core):
    conversion = assert_keeps_state(judge, Decoder(), list(torch.randn(5, 1, 1, WIDTH)), core=core)
    assert conversion.operators["READ_VARIABLE"] == 3
    weights = 4 * 3 * WIDTH * WIDTH
    assert conversion.path.stat().st_size < 1.2 * weights, "the zeros of the cache are in the file"


def test_state_is_neither_folded_nor_read_after_its_write(judge):
    class Delay(torch.nn.Module):
        def __init__(self):
            super().__init__()
            for name in ["newer", "older", "doubled"]:
                self.register_buffer(name, torch.randn(4))
            self.norm = torch.nn.BatchNorm1d(4)
            self.instance = torch.nn.InstanceNorm1d(4, track_running_stats=True)

        def train(self, _=True):
            return self

        def forward(self, x):
            before = self.older + self.doubled.exp()
            self.older.copy_(self.newer)
            self.newer.copy_(x[0, :, 0])
            self.doubled[1:3] *= 0.5
            self.doubled[0] = 1
            normal = (self.norm(x) + self.instance(x))[1, :, 1]
            statistics = [n.running_mean + n.running_var for n in [self.norm, self.instance]]
            return torch.stack([before, self.older, normal, *statistics])

    conversion = assert_keeps_state(judge, Delay(), list(torch.randn(4, 2, 4, 3)))
    assert any("eval mode" in warning for warning in conversion.warnings)


def test_a_branch_and_a_loop_write_to_state(judge):
    class Tally(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.register_buffer("gains", torch.zeros(3))
            self.register_buffer("total", torch.ones(3))

        def forward(self, x):
            def step(i):
                self.total.add_(x * i)
                return (i + 1,)

            y = torch.cond(x.sum() > 0, lambda x: self.gains.add_(x) * 2, torch.cos, (x,))
            while_loop(lambda i: i < 3, step, (torch.tensor(0),))
            return y + self.gains * self.total

    with torch.no_grad():
        program = export(Tally(), torch.ones(3))
    conversion = judge.convert(program)
    assert not conversion.failure
    calls = [("serving_default", lambda model, x: model(x), torch.rand(3) * sign) for sign in [1, -1, 1]]
    assert_runs_in_turn(conversion.path, program.module(), calls)


def test_a_written_input_is_one_more_output(judge):
    class Scale(torch.nn.Module):
        def forward(self, x, y):
            y[1:].mul_(x[1:])
            return x + y

    x, y = torch.randn(2, 4)
    conversion = judge.convert(Scale(), x, y)
    outputs = Interpreter(str(conversion.path)).get_signature_runner()(x=x.numpy(), y=y.numpy())
    total = Scale()(x, y)
    assert outputs.keys() == {"add", "y_updated"}
    assert_matches([outputs["add"], outputs["y_updated"]], [total, y], 1e-6)


def test_writes_through_views_and_out_arguments(judge):
    def function(x, position):
        copies = [x.clone() for _ in range(8)]
        copies[0].diagonal(1).zero_()
        copies[1].mT[1].add_(x[:, 0])
        copies[2].unfold(1, 2, 2)[1:, :, 0].fill_(3)
        copies[2][1:].as_strided((2, 2), (5, 2), 1).neg_()
        copies[3].tensor_split(2, 1)[1].movedim(0, 1).fill_(7)
        copies[4].gt_(0).pow_(2)
        torch.mul(x[0], x[1], out=copies[5][2])
        start = position.item()
        torch._check(start >= 0)
        torch._check(start < 3)
        copies[6].narrow(0, start, 1).copy_(x[:1])
        copies[7].select(1, start).fill_(5)
        largest = torch.max(x, 1, out=(x.new_empty(3), torch.empty(3, dtype=torch.long)))
        return copies, *largest

    x = torch.randn(3, 4)
    judge.check(function, x, torch.tensor(1), more_inputs=[(x, torch.tensor(2))])


def test_tells_copies_from_views_that_no_schema_declares(judge):
    def function(x):
        chosen = x[x[:, 0] > 0]
        copies = [chosen.to(torch.float32, copy=True).add_(1), chosen.int().add_(1)]
        y, z = x * 2, x * 3
        torch.einsum("ij->ji", y)[0].add_(1)
        torch.einsum("ii", y).add_(1)
        torch.einsum("ij->i", y).add_(1)
        grid = torch.meshgrid(x[0], z[0], indexing="ij")[1]
        z.sum_to_size(4, 4).neg_()
        return chosen, copies, y, z, grid.clone()

    x = torch.randn(4, 4)
    x[1, 0] = 1
    judge.check(function, x)
    judge.refuses(lambda x: x[x[:, 0] > 0].t().contiguous().add_(1), x, reason="clone it first")


def test_refuses_writes_that_it_cannot_follow(judge):
    class Shared(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.register_buffer("whole", torch.zeros(4))
            self.register_buffer("part", self.whole[:2])

        def forward(self, x):
            return self.whole.add_(x)[:2] + self.part

    judge.refuses(Shared(), torch.ones(4), reason="the state whole shares its memory with part")


def test_programs_share_their_weights_and_their_state(judge, tmp_path):
    model = Decoder()
    functions = {
        "prefill": Decoder.forward,
        "decode": Decoder.forward,
        "peek": lambda model, x: model.keys.sum(1) + x,
        "forget": lambda model, x: model.length.sub_(x).clone(),
    }
    calls = [("prefill", torch.randn(1, 4, WIDTH)), ("decode", torch.randn(1, 1, WIDTH))]
    calls += [("peek", torch.zeros(1)), ("forget", torch.tensor(2))]
    sizes = {"prefill": ({1: Dim("tokens", max=64)},)}
    programs = {
        name: export(Method(model, functions[name]), x, dynamic_shapes=sizes.get(name)) for name, x in calls
    }
    package_pt2(tmp_path / "all.pt2", exported_programs=programs)
    artifact = tmp_path / "all.tflite"
    fxsleuth("convert", tmp_path / "all.pt2", "-o", artifact)
    fxsleuth("check", tmp_path / "all.pt2", "--input-sets", 1)

    calls += [("prefill", torch.randn(1, 7, WIDTH)), *calls[1:3]]
    assert_runs_in_turn(artifact, model, [(name, functions[name], x) for name, x in calls])
    assert artifact.stat().st_size < 1.3 * 4 * 3 * WIDTH * WIDTH

    model.keys += 1
    programs["other"] = export(Method(model, functions["peek"]), torch.ones(1))
    programs["decode"] = export(Method(Decoder(), Decoder.forward), calls[1][1])
    package_pt2(
        tmp_path / "two.pt2", exported_programs={name: programs[name] for name in ["decode", "other"]}
    )
    refusal = fxsleuth("convert", tmp_path / "two.pt2", "-o", artifact, expect=1)
    assert "share the state model.keys, but not" in refusal.stdout
