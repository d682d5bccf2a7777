"""PT2E programs become int8 operators that stay within a step of PyTorch, with and without XNNPACK."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from ai_edge_litert import schema_py_generated as schema
from torch.export import Dim

from tests.core.builtin.quantised_programs import Program, Weight, ops, rounded
from tests.support.judge import arrays_in, eager_outputs
from tests.support.judge_session import OPERATOR_NAMES, items_of, open_model
from tests.support.product import FEATURES, fxsleuth

#: The scale of every result.
STEP = 0.037


def first(x):
    return rounded(x, 0.0291, -7)


def second(x):
    return rounded(x, 0.0213, 11)


def last(x):
    return rounded(x, STEP, 5)


def is_int8(conversion):
    """Whether nothing is computed in float. A change of layout may come before the first QUANTIZE."""
    model = open_model(conversion.path)
    graph = model.Subgraphs(0)
    in_float = [
        OPERATOR_NAMES[model.OperatorCodes(operator.OpcodeIndex()).BuiltinCode()]
        for operator in items_of(graph, "Operators")
        if graph.Tensors(operator.Outputs(0)).Type() == schema.TensorType.FLOAT32
    ]
    return in_float.count("DEQUANTIZE") <= 1 and set(in_float) <= {"DEQUANTIZE", "TRANSPOSE", "RESHAPE"}


def check_steps(judge, program, *inputs, more_inputs=(), moved=0.12, step=STEP, **options):
    """Few elements may be off, and those by one step: a wrong scale or zero point moves most."""
    conversion = judge.convert(program, *inputs, **options)
    assert conversion.failure is None
    for given in [inputs, *more_inputs]:
        expected = eager_outputs(program, given)
        for xnnpack in (True, False):
            for actual, wanted in zip(
                judge.run(conversion.path, arrays_in(given), xnnpack), expected, strict=True
            ):
                assert actual.shape == wanted.shape
                steps = np.abs(actual - wanted) / step
                assert steps.max() < 1.01, f"{xnnpack=}"
                assert np.mean(steps > 0.01) <= moved, f"{xnnpack=}"
    return conversion


def layer(function, weight, channels=6):
    return Program(lambda m, x: last(function(first(x), m.w(), m.b)), w=weight, b=torch.randn(channels))


def plain(function):
    return Program(lambda _, x: last(function(x)))


IMAGE = (2, 6, 10, 12)
#: A program, the shape of its input, and the int8 operator that it needs.
INT8_CASES = {
    "conv": lambda: (
        layer(lambda *a: F.relu6(F.conv2d(*a, padding=1)), Weight(6, 6, 3, 3)),
        IMAGE,
        "CONV_2D",
    ),
    "conv_per_tensor": lambda: (
        layer(lambda x, w, _: F.conv2d(x, w, stride=2, padding=2), Weight(4, 6, 3, 3, axis=None)),
        IMAGE,
        "CONV_2D",
    ),
    "conv_unfolded": lambda: (layer(F.conv2d, Weight(6, 6, 3, 3, folded=False)), IMAGE, "CONV_2D"),
    "conv_grouped": lambda: (layer(lambda *a: F.conv2d(*a, groups=2), Weight(6, 3, 3, 3)), IMAGE, "CONV_2D"),
    "conv1d": lambda: (layer(lambda *a: F.conv1d(*a).relu(), Weight(6, 6, 3)), (2, 6, 90), "CONV_2D"),
    "depthwise": lambda: (
        layer(lambda *a: F.conv2d(*a, groups=6, dilation=2), Weight(12, 1, 3, 3), 12),
        IMAGE,
        "DEPTHWISE_CONV_2D",
    ),
    "transposed": lambda: (
        layer(lambda *a: F.conv_transpose2d(*a, stride=2, padding=1), Weight(6, 6, 4, 4, axis=1)),
        IMAGE,
        "TRANSPOSE_CONV",
    ),
    "linear": lambda: (layer(lambda *a: F.linear(*a).relu(), Weight(6, 12)), IMAGE, "FULLY_CONNECTED"),
    "addmm": lambda: (
        layer(lambda x, w, b: torch.addmm(b, x, w.t()), Weight(6, 12)),
        (90, 12),
        "FULLY_CONNECTED",
    ),
    "matmul": lambda: (plain(lambda x: first(x) @ second(x).transpose(2, 3)), (2, 3, 12, 4), "BATCH_MATMUL"),
    "add": lambda: (plain(lambda x: (first(x) + second(x)[:, :1]).relu()), IMAGE, "ADD"),
    "sub": lambda: (plain(lambda x: first(x) - second(x).flip(3)), IMAGE, "SUB"),
    "mul": lambda: (plain(lambda x: first(x) * second(x)[..., :1]), IMAGE, "MUL"),
    "mul_number": lambda: (plain(lambda x: first(x) * -0.7), IMAGE, "MUL"),
    "add_number": lambda: (plain(lambda x: first(x) + 1.3), IMAGE, "ADD"),
    "max_pool": lambda: (plain(lambda x: F.max_pool2d(first(x), 3, 2, 1)), IMAGE, "MAX_POOL_2D"),
    "avg_pool": lambda: (plain(lambda x: F.avg_pool2d(last(x), 3)), IMAGE, "AVERAGE_POOL_2D"),
    "mean": lambda: (plain(lambda x: F.adaptive_avg_pool2d(first(x), 1).flatten(1)), (4, 64, 3, 3), "MEAN"),
    "mean_rows": lambda: (plain(lambda x: first(x).mean(-1)), IMAGE, "MEAN"),
    "cat": lambda: (
        plain(lambda x: torch.cat([first(x), second(x), torch.ones(IMAGE)], 1)),
        IMAGE,
        "CONCATENATION",
    ),
    "pad": lambda: (plain(lambda x: F.pad(F.pad(last(x), (1, 2)), (0, 0, 1, 1), value=0.4)), IMAGE, "PADV2"),
    "movement": lambda: (
        plain(lambda x: F.pad(last(x), (2, 1, 0, 0), "reflect").permute(3, 1, 0, 2)[::2].repeat(1, 2, 1, 1)),
        IMAGE,
        "TRANSPOSE",
    ),
    "clamp": lambda: (plain(lambda x: F.hardtanh(first(x)).clamp(-0.3, 0.8)), IMAGE, "MINIMUM"),
    "nearest": lambda: (plain(lambda x: F.interpolate(last(x), scale_factor=2)), IMAGE, "QUANTIZE"),
    "bilinear": lambda: (
        plain(lambda x: F.interpolate(last(x), (20, 24), mode="bilinear")),
        IMAGE,
        "RESIZE_BILINEAR",
    ),
    "hardswish": lambda: (plain(lambda x: F.hardswish(first(x))), IMAGE, "HARD_SWISH"),
    "leaky": lambda: (plain(lambda x: F.leaky_relu(first(x), 0.1)), IMAGE, "LEAKY_RELU"),
    "elu": lambda: (plain(lambda x: F.elu(first(x))), IMAGE, "ELU"),
    "gelu": lambda: (plain(lambda x: F.gelu(first(x))), IMAGE, "GELU"),
    "requantise": lambda: (plain(first), IMAGE, "QUANTIZE"),
}


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize("name", INT8_CASES)
def test_becomes_int8(name, judge):
    program, shape, operator = INT8_CASES[name]()
    conversion = check_steps(judge, program, torch.randn(shape))
    assert operator in conversion.operators
    assert is_int8(conversion), conversion.operators


@pytest.mark.parametrize(
    ("function", "scale", "zero"),
    [(torch.sigmoid, 1 / 256, -128), (torch.tanh, 1 / 128, 0), (lambda x: x.softmax(-1), 1 / 256, -128)],
)
def test_a_kernel_with_a_fixed_grid_is_used_only_on_it(function, scale, zero, judge):
    x = torch.randn(IMAGE)
    fitting = Program(lambda _, x: rounded(function(first(x)), scale, zero))
    assert is_int8(check_steps(judge, fitting, x, step=scale))
    assert not is_int8(check_steps(judge, plain(lambda x: function(first(x))), x))


def network():
    def forward(m, x):
        x = second(F.relu6(second(F.conv2d(first(x), m.stem(), m.bias, stride=2, padding=1))))
        y = first(F.conv2d(x, m.depthwise(), padding=1, groups=8))
        x = first(F.max_pool2d(first(x + y), 2))
        return last(F.linear(second(x.mean((2, 3))), m.head()))

    weights = {"stem": Weight(8, 3, 3, 3), "depthwise": Weight(8, 1, 3, 3), "head": Weight(40, 8)}
    return Program(forward, bias=torch.randn(8), **weights)


@pytest.mark.parametrize("core", [False, True])
def test_a_network_is_int8_throughout_at_any_batch(core, judge):
    inputs = {"dynamic_shapes": (({0: Dim.DYNAMIC},),), "more_inputs": [(torch.randn(5, 3, 16, 16),)]}
    conversion = check_steps(judge, network(), torch.randn(3, 3, 16, 16), moved=0.3, core=core, **inputs)
    assert conversion.has_dynamic_inputs
    assert is_int8(conversion)
    assert conversion.operators["QUANTIZE"] == conversion.operators["DEQUANTIZE"] == 1
    assert "RELU6" not in conversion.operators


def test_the_float_form_is_right_too(judge):
    conversion = check_steps(
        judge, network(), torch.randn(3, 3, 16, 16), disabled_passes=["fuse-quantisation"]
    )
    assert conversion.operators["DEQUANTIZE"] > 3


@pytest.mark.parametrize(
    ("zero", "low", "high", "dtype", "fits"),
    [
        (120, 0, 255, torch.uint8, True),
        (60, 0, 127, torch.uint8, True),
        (0, -127, 127, torch.int8, True),
        (1, -8, 7, torch.int8, True),
        (0, -32768, 32767, torch.int16, False),
        (0, -150, 150, torch.int16, False),
        (9, -200, 200, torch.int16, False),
        (0, -(2**20), 2**20, torch.int32, False),
    ],
)
def test_every_range_saturates_at_its_own_ends(zero, low, high, dtype, fits, judge):
    def forward(_, x):
        x = rounded(x, STEP, zero, low, high, dtype)
        return rounded(x + x.flip(0), STEP, zero, low, high, dtype)

    conversion = check_steps(judge, Program(forward), torch.randn(400) * 5, moved=0)
    assert is_int8(conversion) == fits


def test_kernels_are_not_used_where_they_go_wrong(judge):
    def forward(_, x):
        coarse = rounded(x * 20, 0.3, 60)
        return last(coarse * coarse), last(F.interpolate(last(x), (83, 45), mode="bilinear"))

    check_steps(judge, Program(forward), torch.randn(1, 8, 40, 40))


def test_what_no_kernel_takes_stays_float(judge):
    def forward(m, x):
        x = first(x)
        lopsided = ops.dequantize_per_tensor(m.integers, 0.004, 9, -128, 127, torch.int8)
        lowest = ops.dequantize_per_tensor(m.lowest, 0.001, 0, -128, 127, torch.int8)
        results = [F.linear(x, lopsided), F.linear(x, lowest), F.linear(x, m.across())]
        return [last(y) for y in (*results, F.linear(x, m.w(), m.huge), F.linear(x, m.w(), x[0, :6]))]

    integers = torch.randint(-128, 128, (6, 12), dtype=torch.int8)
    parts = {"integers": integers, "lowest": torch.full_like(integers, -128), "huge": torch.full((6,), 1e6)}
    program = Program(forward, w=Weight(6, 12), across=Weight(6, 12, axis=1), **parts)
    conversion = check_steps(judge, program, torch.randn(50, 12), moved=0.01)
    assert conversion.operators["QUANTIZE"] == 6


@pytest.mark.parametrize(("dtype", "low", "high"), [(torch.int8, -128, 127), (torch.uint8, 0, 255)])
def test_integer_inputs_and_outputs_carry_their_grids(dtype, low, high, judge):
    def forward(m, x):
        y = F.linear(ops.dequantize_per_tensor(x, 0.01, 9, low, high, dtype), m.w())
        return ops.quantize_per_tensor(y, STEP, 70, low, high, dtype)

    program, x = Program(forward, w=Weight(6, 12)), torch.randint(low, high, (50, 12), dtype=dtype)
    conversion = judge.convert(program, x)
    assert conversion.operators.keys() <= {"FULLY_CONNECTED", "QUANTIZE"}
    fxsleuth("check", conversion.model)


def test_integers_that_the_program_reads_are_plain(judge):
    def forward(x, given):
        integers = ops.quantize_per_tensor(x, 0.0291, 3, -128, 127, torch.int8)
        joined = torch.cat([integers, given]).t()
        return joined, ops.dequantize_per_tensor(joined, 0.05, -2, -128, 127, torch.int8), integers + given

    judge.check(forward, torch.randn(4, 5), torch.randint(-9, 9, (4, 5), dtype=torch.int8))


def test_scales_that_are_chosen_at_run_time(judge):
    def forward(m, x):
        bounds, results = (-128, 127), []
        for choose in (ops.choose_qparams.tensor, ops.choose_qparams_symmetric.tensor):
            grid = (*choose(x, *bounds, 1e-7, torch.int8), *bounds, torch.int8)
            y = ops.dequantize_per_tensor.tensor(ops.quantize_per_tensor.tensor(x, *grid), *grid)
            results += [F.linear(y, m.w()), *grid[:2]]
        for choose in (ops.choose_qparams_per_token, ops.choose_qparams_per_token_asymmetric):
            grid = (*choose(x, torch.int8), *bounds, torch.int8)
            results.append(ops.dequantize_per_token(ops.quantize_per_token(x, *grid), *grid, torch.float32))
        return results

    judge.check(Program(forward, w=Weight(6, 12)), torch.randn(5, 12), more_inputs=[(torch.rand(5, 12),)])


def test_channels_and_groups_of_an_activation(judge):
    def forward(m, x):
        channels = (m.scales, m.zeros, 1, -100, 100, torch.int8)
        groups = (m.scales.view(4, 3), m.zeros.view(4, 3), -8, 7, torch.int8, 4)
        return (
            ops.dequantize_per_channel(ops.quantize_per_channel(x, *channels), *channels),
            ops.dequantize_per_channel_group(
                ops.quantize_per_channel_group(x, *groups), *groups, torch.float32
            ),
            torch.fake_quantize_per_channel_affine(x, m.scales, m.zeros.int(), 1, -100, 100),
        )

    judge.check(
        Program(forward, scales=torch.rand(12) / 9 + 0.01, zeros=torch.arange(12) - 6), torch.randn(4, 12)
    )


@pytest.mark.parametrize("core", [False, True])
def test_fake_quantisation_becomes_int8(core, judge):
    def forward(m, x):
        weight = torch.fake_quantize_per_channel_affine(m.weight, m.scales, m.zeros, 0, -127, 127)
        y = F.linear(torch.fake_quantize_per_tensor_affine(x, 0.0291, 120, 0, 255), weight)
        return torch.fake_quantize_per_tensor_affine(y, STEP, 5, -128, 127)

    parts = {"weight": torch.randn(6, 12) / 4, "scales": torch.rand(6) / 200 + 0.004}
    program = Program(forward, zeros=torch.zeros(6, dtype=torch.int32), **parts)
    assert is_int8(check_steps(judge, program, torch.randn(50, 12), core=core))


def test_a_quantised_table_stays_int8(judge):
    program = Program(
        lambda m, i: (F.embedding(i, m.a()), F.embedding(i, m.b())), a=Weight(9, 8), b=Weight(9, 8, axis=None)
    )
    conversion = judge.check(program, torch.randint(9, (2, 5)))
    assert conversion.operators["EMBEDDING_LOOKUP"] == conversion.operators["DEQUANTIZE"] == 1


def test_check_passes_the_feature_program():
    fxsleuth("check", FEATURES / "torch-2.14/quantised.pt2")
