"""Elementwise operators, on every pair of the awkward values of each element type."""

import operator

import pytest
import torch
from torch.nn import functional

INF, NAN = torch.inf, torch.nan
ORDINARY = [0.0, -0.0, 0.1, -0.1, 0.3, 0.5, -0.5, 1.0, -1.0, 1.5, -2.5, 3.0, -7.0, 20.25]
SPECIAL = [*ORDINARY, INF, -INF, NAN]
INTEGERS = [torch.int64, torch.int32, torch.int16, torch.int8, torch.uint8]
COMPARISONS = [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge]


def pairs(values, dtype=torch.float32):
    column = torch.tensor(values, dtype=dtype)
    return column[:, None].clone(), column


def check_reals(judge, function, dtype=torch.float32, **options):
    """Only XNNPACK's arithmetic keeps infinities."""
    options = {"rtol": 2e-6, "atol": 1e-7} | options
    judge.check(function, *pairs(SPECIAL, dtype), xnnpack=True, **options)
    judge.check(function, *pairs([value for value in ORDINARY if value != 0], dtype), **options)


def named(module, names):
    return [getattr(module, name) for name in names.split()]


def test_pairs_of_reals(judge):
    functions = COMPARISONS + named(
        torch,
        """maximum minimum fmax fmin remainder fmod floor_divide copysign heaviside hypot atan2 logaddexp
        logaddexp2 xlogy pow ldexp isclose logical_xor clamp_min""",
    )

    def function(x, y):
        rounded = [torch.div(x, y, rounding_mode=mode) for mode in ("floor", "trunc")]
        mixed = [x.lerp(y, 0.25), x.lerp(y, 0.75), y.lerp(x, y), x.addcmul(x, y, value=2), x.addcdiv(x, y)]
        return [f(x, y) for f in functions], rounded, mixed, torch.atan2(-x, y), x.isclose(y, 0.5, 0.1, True)

    check_reals(judge, function)


def test_single_reals(judge):
    functions = named(
        torch,
        """exp sign signbit trunc frac angle isnan isinf isposinf isneginf isfinite isreal nan_to_num deg2rad
        reciprocal""",
    )

    def function(_, x):
        powers = [x**exponent for exponent in (0, 1, 2, 5, 11, -1, -2, -3, 0.5, -0.5, 1.5)]
        bounded = [x.clamp(-1, 2), x.clamp(min=0), x.clamp(max=1), x.clamp(2, 1), x.clamp(NAN, 1)]
        return [f(x) for f in functions], powers, bounded, x.abs().rsqrt(), 2**x, x.round(decimals=1)

    check_reals(judge, function)


def test_a_lone_nan(judge):
    def function(x):
        return x.exp(), x.clamp(max=2), x.clamp(-3, 2), x.maximum(torch.tensor(1.0)), x.exp().sum().exp()

    judge.check(function, torch.tensor([NAN]), more_inputs=[(torch.tensor([0.5]),)])


def test_infinities_at_poles(judge):
    functions = named(torch, "log2 log10 reciprocal atanh erfinv lgamma digamma") + named(
        torch.special, "ndtri"
    )
    judge.check(lambda x: ([f(x) for f in functions], x.polygamma(2)), torch.arange(-1, 9))


def test_activations(judge):
    functions = named(functional, "relu relu6 elu selu hardsigmoid softshrink hardshrink softsign rrelu")

    def function(column, x):
        curved = [functional.elu(x, 0.5), functional.celu(x, 2), functional.softplus(x, 2, 1)]
        sloped = [functional.leaky_relu(x, slope) for slope in (0.2, 3, -1)]
        others = [functional.threshold(x, 0.3, 9), functional.glu(torch.cat([column, column], 1))]
        return [f(x) for f in functions], curved, sloped, others

    check_reals(judge, function, atol=1e-6)


@pytest.mark.parametrize("shape", [(), (3,), (2, 3), (2, 3, 4), (2, 3, 2, 2, 2)], ids=str)
def test_prelu(shape, judge):
    torch.manual_seed(0)
    x, slopes = torch.randn(shape), torch.randn(3 if len(shape) > 1 else 1)
    judge.check(lambda x, given: (x.prelu(given), x.prelu(slopes), x.prelu(slopes[:1])), x, slopes.clone())


def test_the_bits_of_reals(judge):
    def function(x, y):
        bits = torch.nextafter(x, y).nan_to_num(0, INF, -INF).view(torch.int32)
        return bits, *y.frexp(), y.view(torch.uint8), torch.stack([y, y], 1).view(torch.int64)

    judge.check(function, *pairs([*SPECIAL, 3e38]), rtol=0, atol=0)
    judge.check(lambda x: [*x.frexp()], torch.tensor([1e-40, -1e-45]), rtol=0, atol=0)
    judge.check(torch.ldexp, torch.tensor([1e-30, 1e30, 3]), torch.tensor([200, -200, 2]), rtol=0, atol=0)


@pytest.mark.parametrize("dtype", INTEGERS, ids=str)
def test_integers_wrap_around(dtype, judge):
    limits = torch.iinfo(dtype)
    values = [
        0,
        1,
        2,
        3,
        7,
        8,
        31,
        63,
        64,
        100,
        limits.max,
        limits.max - 1,
        limits.max // 3,
        limits.max // 77,
    ]
    if limits.min < 0:
        values += [-value for value in values] + [limits.min]
    functions = [*named(operator, "add sub mul and_ or_ xor lshift rshift pow lt"), torch.maximum]

    def function(x, y):
        # Neither torch nor LiteRT survives dividing by zero, or the lowest integer by -1.
        divisor = y.masked_fill((y == 0) | (y + 1 == 0), 5)
        quotients = [
            x // divisor,
            x % divisor,
            x.fmod(divisor),
            x.div(divisor, rounding_mode="trunc"),
            x // 7,
        ]
        return [f(x, y) for f in functions], quotients, ~y, -y, y.abs(), y.sign(), y**3, y + 100, y >> 2

    judge.check(function, *pairs(values, dtype))


def test_large_quotients_are_exact(judge):
    torch.manual_seed(0)
    x, y = (torch.randint(-(2**63), 2**63 - 1, (20000,)) >> torch.randint(0, 63, (20000,)) for _ in "xy")
    judge.check(operator.floordiv, x, y.masked_fill(y == 0, 3))


def test_booleans(judge):
    functions = COMPARISONS + named(operator, "add mul and_ or_ xor") + [torch.maximum]
    judge.check(
        lambda x, y: ([f(x, y) for f in functions], ~y, y.sign(), y * 2.5), *pairs([0, 1], torch.bool)
    )


def test_promotion(judge):
    def function(*tensors):
        numbers = [(x < 2.5, x == 200, x * 3, x / 2) for x in tensors]
        return [(x + y, x < y, x >= y[1]) for x in tensors for y in tensors], numbers

    values = torch.tensor([0, 200, -56, 3])
    types = [torch.bool, torch.uint8, torch.int8, torch.int64, torch.float16, torch.bfloat16]
    judge.check(function, *(values.to(dtype) for dtype in types))


def test_casts(judge):
    types = [*INTEGERS, torch.bool, torch.float16, torch.bfloat16, torch.float64]
    x = torch.tensor([0, -0.5, 1.7, -1.5, 127.9, 300.7, -200, 2049, 40000])
    judge.check(lambda x: [x.to(dtype) for dtype in types], x, rtol=0, atol=0)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16], ids=str)
def test_halves_are_rounded_after_each_operator(dtype, judge):
    def function(x, y):
        arithmetic = [(x + 1000) - 1000, x * y + y, x / y, -x, x.maximum(y), x.sigmoid(), x.relu(), x.erf()]
        return arithmetic, x == 0.1, x.nan_to_num(), functional.hardshrink(x, 0.3), y.where(x > y, 0.1)

    check_reals(judge, function, dtype, rtol=0, atol=0)


def test_float64_is_exact_or_refused(judge):
    def function(x, y):
        return [f(x, y) for f in COMPARISONS], x + y, x - y, x * y, -x, x.abs(), x**2, x.where(x > y, y)

    judge.check(function, *pairs([*SPECIAL, 1 + 1e-12, 1e300, 1e-300], torch.float64), rtol=0, atol=0)
    judge.refuses(operator.truediv, *pairs([1, 3], torch.float64), reason="DIV does not take float64")


def test_more_axes_than_the_kernels_take(judge):
    def function(x, y):
        return (
            x + y,
            x < y,
            x % y,
            x.atan2(y),
            x.where(x > 0, y),
            x.abs() ** y,
            x.exp(),
            x.tanh(),
            x.sort(0)[0],
        )

    torch.manual_seed(0)
    judge.check(function, torch.randn(2, 1, 2, 1, 2, 1, 2), torch.randn(3, 1, 3, 1, 3, 1))


def test_common_layers_stay_lean(judge):
    x = torch.randn(2, 3, 4, 4)
    assert judge.check(torch.nn.LeakyReLU(0.1), x).operators == {"LEAKY_RELU": 1}
    assert judge.check(torch.nn.PReLU(3), x).operators == {"PRELU": 1}
    assert "RSQRT" in judge.check(lambda x: x * (x.pow(2).mean(-1, True) + 1e-6).rsqrt(), x).operators
    smooth = judge.check(lambda x: (functional.softplus(x), functional.mish(x), x.erf(), x.amax(1)), x)
    assert not {"SELECT_V2", "CAST", "POW"} & set(smooth.operators)
