"""Sweeps each function of one real number over float32's range, against PyTorch in float64."""

from functools import partial

import numpy as np
import pytest
import torch
from torch import special
from torch.nn import functional

#: Relative to the result, plus the change that as large a relative error in the argument would make.
TOLERANCE = 2e-6
#: XNNPACK takes subnormal numbers for zero, and its EXP overflows from 2.4e38 on.
TINY, HUGE = 1e-35, 1e37


def named(module, names):
    return {name: getattr(module, name) for name in names.split()}


EVERYWHERE = named(torch, "asin acos atan sinh cosh asinh acosh atanh expm1 log1p exp2 lgamma digamma")
EVERYWHERE |= named(special, "erf erfc erfcx erfinv ndtr log_ndtr ndtri entr logit i0 i0e i1 i1e")
EVERYWHERE |= named(special, "modified_bessel_k0 modified_bessel_k1")
EVERYWHERE |= named(special, "scaled_modified_bessel_k0 scaled_modified_bessel_k1")
EVERYWHERE |= named(functional, "softplus logsigmoid mish selu")
EVERYWHERE |= {f"polygamma {order}": partial(torch.polygamma, order) for order in (1, 2, 3, 8)}
#: XNNPACK's sine needs an angle below a million.
WAVES = {"tan": torch.tan} | named(special, "airy_ai sinc spherical_bessel_j0")
FUNCTIONS = EVERYWHERE | WAVES
#: Where torch's own formula cancels, even in float64.
REFERENCES = {"ndtr": lambda x: torch.erfc(-x / 2**0.5) / 2}


def arguments():
    near_one = torch.logspace(-7, 0, 700)
    sizes = [torch.logspace(-35, 36.5, 6000), torch.linspace(0, 12, 9001), torch.linspace(12, 110, 1000)]
    sizes = torch.cat([*sizes, 1 - near_one, 1 + near_one, 2 - near_one])
    return torch.cat([sizes, -sizes, torch.tensor([torch.inf, -torch.inf, torch.nan])])


X = arguments()


@pytest.fixture(scope="module")
def results(judge):
    conversion = judge.convert(lambda x: [function(x) for function in FUNCTIONS.values()], X)
    assert not conversion.failure
    runs = {xnnpack: judge.run(conversion.path, [X.numpy()], xnnpack=xnnpack) for xnnpack in (True, False)}
    return {xnnpack: dict(zip(FUNCTIONS, outputs, strict=True)) for xnnpack, outputs in runs.items()}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_is_accurate(name, results):
    function = REFERENCES.get(name, FUNCTIONS[name])
    x = X.double()
    is_judged = x.abs() < 5000 if name in WAVES else torch.full(x.shape, True)
    if name.startswith("polygamma"):  # Torch takes a step for each unit below zero, and differs at the poles.
        is_judged = ((x > 0) & x.isfinite()) | ((x != x.round()) & (x > -50))
    x = x[is_judged]
    exact = function(x)
    moved = torch.fmax(*((function(x * (1 + step)) - exact).abs() for step in (-TOLERANCE, TOLERANCE)))
    allowed = (TOLERANCE * exact.abs() + moved.nan_to_num(0, 0) + TINY).numpy()
    exact = exact.numpy()
    for xnnpack, outputs in results.items():
        actual = outputs[name][is_judged.numpy()].astype(np.float64)
        with np.errstate(invalid="ignore"):
            is_right = np.abs(actual - exact) <= allowed
            is_right |= (np.abs(exact) > HUGE) & (actual * np.sign(exact) > HUGE)
        is_right |= np.isnan(exact) & np.isnan(actual)
        is_right &= ~np.isinf(exact) | (actual == exact) | (not xnnpack)
        # Without XNNPACK, LiteRT's arithmetic turns an infinite argument into the largest float.
        wrong = np.flatnonzero(~is_right & (xnnpack | ~x.isinf().numpy()))
        shown = [(x[i].item(), exact[i], actual[i]) for i in wrong[:: max(len(wrong) // 5, 1)]]
        assert not shown, f"{len(wrong)} wrong, {xnnpack=}"


POLYNOMIALS = [f"{shifted}chebyshev_polynomial_{kind}" for shifted in ("", "shifted_") for kind in "tuvw"]
POLYNOMIALS += ["hermite_polynomial_h", "hermite_polynomial_he"]
GRID = torch.arange(-24, 25) / 16


def test_polynomials_of_a_constant_degree(judge):
    names = [*POLYNOMIALS, "laguerre_polynomial_l", "legendre_polynomial_p"]
    judge.check(lambda x: [getattr(special, name)(x, n) for name in names for n in (-1, 0, 1, 7)], GRID)


def test_polynomials_of_a_degree_that_is_an_input(judge):
    others = [(GRID, torch.tensor([degree])) for degree in (-2.0, -0.5, 1.0, 2.7, 12.0)]
    others += [(GRID / 1.5, torch.tensor([21.0])), (GRID * 6, torch.tensor([8.0]))]
    judge.check(
        lambda x, n: [getattr(special, name)(x, n) for name in POLYNOMIALS],
        *others[0],
        more_inputs=others[1:],
    )
    judge.refuses(special.legendre_polynomial_p, GRID, GRID + 2, reason="its degree must be a constant")


def test_multivariate_log_gamma(judge):
    judge.check(lambda x: torch.mvlgamma(x, 4), GRID + 3.25)


def test_a_fit_is_not_used_for_float64(judge):
    judge.refuses(torch.erf, GRID.double(), reason="cannot compute it in float64")
