"""Contractions, direct methods, distances and Fourier transforms, beyond the OpInfo slice."""

import pytest
import torch
import torch.nn.functional as F
from torch import fft, linalg
from torch.export import Dim

from tests.core.builtin.operator_cases import floats, integers

torch.manual_seed(0)
INF = float("inf")
WEIGHT = floats(4, 5)
ROTATIONS = torch.polar(torch.ones(5, 3), floats(5, 3))


def well_conditioned(*shape):
    """Its large elements are off the diagonal, so that it needs pivoting."""
    return (floats(*shape) + 5 * torch.eye(shape[-1])).roll(2, -2)


def contractions(x, y, square):
    return (
        torch.einsum("bij,bjk->bki", x, y),
        torch.einsum("...ij,...jk", x, y[:1]),
        torch.einsum("bij,jk,bjk->ki", x, WEIGHT, y),
        torch.einsum("bij,bjk->b", x[..., :1], y),
        torch.einsum("aB", x[0]),
        torch.einsum("iii->i", square),
        torch.einsum("iji , k -> kj", square, y[0, 0]),
        torch.einsum(",ij->ji", x.sum(), x[0]),
        torch.ops.aten.einsum("ij,jk,kl->il", [x[0], y[0], y[1].T], path=[1, 2, 0, 1]),
        torch.tensordot(x, y, ([0, 2], [0, 1])),
        torch.inner(x, x[0]),
        torch.inner(x.sum(), y),
    )


def products(x, y, i):
    return (
        torch.kron(x, y),
        torch.kron(i, i),
        torch.outer(i, y[0]),
        torch.addr(x[0] * torch.nan, y[:, 0], y[0], beta=0, alpha=2),
        linalg.cross(x, y[None], dim=1),
        linalg.vecdot(x, y, dim=-2),
        linalg.multi_dot([y[0], y.T, y, y.T, y[:, 0]]),
        [linalg.matrix_power(x[..., :3], n) for n in (0, 1, 6)],
        y.trace(),
        linalg.vander(i, N=6),
        torch.vander(y[0], 3),
    )


def factorisations(a, b):
    positive = a @ a.mT
    packed, pivots = linalg.lu_factor(a)
    return (
        *linalg.lu(a[:, :3]),
        *linalg.lu(a[..., :3]),
        *torch.lu_unpack(packed, pivots),
        pivots,
        *linalg.qr(a[..., :3], "complete"),
        *linalg.qr(a[:, :3] * 1e25),
        *linalg.slogdet(a),
        a.det(),
        a.logdet(),
        *linalg.inv_ex(a),
        linalg.matrix_power(a, -2),
        linalg.solve(a[0], b),
        linalg.solve(a, b[..., 0]),
        linalg.solve(a, b.mT, left=False),
        linalg.lu_solve(packed, pivots, b, adjoint=True),
        linalg.cholesky(positive.triu(), upper=True),
        torch.cholesky_solve(b, linalg.cholesky(positive)),
        linalg.solve_triangular(positive, b.mT, upper=True, left=False),
        linalg.solve_triangular(a, b, upper=False, unitriangular=True),
    )


def singular(a):
    return (
        *linalg.lu_factor_ex(a),
        *linalg.slogdet(a),
        a.det(),
        *torch.geqrf(a.triu()),
        linalg.cholesky_ex(a).info,
        linalg.inv_ex(a).info,
        linalg.solve_ex(a, a).info,
    )


def distances(x, y):
    return (
        [torch.cdist(x, y, p) for p in (0, 0.5, 1, 2, INF)],
        torch.cdist(x, y, compute_mode="use_mm_for_euclid_dist"),
        F.pdist(y, 3),
        F.pairwise_distance(x, y[0], keepdim=True),
        F.cosine_similarity(x, y[:1, :1], -1),
        F.cosine_similarity(x * 0, x),
        [linalg.matrix_norm(x, order, (2, 0)) for order in ("fro", 1, -1, INF, -INF)],
        linalg.norm(x),
    )


def calculus(y, x):
    x = x.abs().add(0.5).cumsum(0)
    return (
        torch.trapezoid(y, x, dim=1),
        torch.trapezoid(y[:, :1], dim=1),
        torch.cumulative_trapezoid(y, dx=0.5),
        torch.gradient(y),
        torch.gradient(y, spacing=0.3, dim=2, edge_order=2),
        torch.gradient(y, spacing=[x], dim=[1], edge_order=2),
    )


def transforms(x):
    spectrum = fft.rfft2(x, norm="ortho")
    return (
        spectrum,
        spectrum.abs(),
        fft.irfft2(spectrum * spectrum.conj() + 1j, x.shape[-2:]),
        fft.fftn(x, (4, 9)).real,
        fft.ifft(spectrum, 3, 0, "forward").imag,
        fft.hfft(spectrum, 5),
        fft.ihfft2(x),
        fft.ifftshift(x),
    )


def spectrogram(x):
    frames = torch.stft(x, 20, 7, 16, torch.hann_window(16), return_complex=True)
    signal = torch.istft(frames * 2, 20, 7, 16, torch.hann_window(16))
    return frames.abs() ** 2, torch.view_as_real(frames[:, 1:]), signal


def rotary_embedding(x):
    return torch.view_as_real(torch.view_as_complex(x.unflatten(-1, (-1, 2))) * ROTATIONS).flatten(-2)


CASES = {
    "contractions": (contractions, floats(2, 3, 4), floats(2, 4, 5), floats(3, 3, 3)),
    "products": (products, floats(2, 3, 4), floats(3, 4), integers(-4, 4, 3)),
    "factorisations": (factorisations, well_conditioned(2, 5, 5), floats(2, 5, 3)),
    "singular": (
        singular,
        torch.tensor([[[1.0, 2, 3], [2, 4, 6], [-2, 1, 0]], [[0, 1, 2], [0, 2, 1], [0, 4, 4]]]),
    ),
    "distances": (distances, floats(2, 3, 4), floats(5, 4)),
    "calculus": (calculus, floats(2, 5, 4), floats(5)),
    "transforms": (transforms, floats(2, 5, 6)),
    "spectrogram": (spectrogram, floats(2, 64)),
    "longer_signal": (
        lambda z: torch.istft(z, 8, center=False, normalized=True, length=20),
        torch.complex(floats(5, 4), floats(5, 4)),
    ),
    "rotary_embedding": (rotary_embedding, floats(2, 5, 6)),
    "complex_input": (lambda z: (z.angle(), z.exp() / 2 - z), torch.complex(floats(3), floats(3))),
}


@pytest.mark.parametrize("name", CASES)
def test_matches_pytorch(name, judge):
    judge.check(*CASES[name])


@pytest.mark.parametrize("name", ["singular", "distances", "transforms"])
def test_matches_in_core_aten(name, judge):
    judge.check(*CASES[name], core=True)


def test_sizes_may_be_dynamic(judge):
    def function(q, a, signal):
        scores = torch.einsum("bihd,bjhd->bhij", q, q)
        return scores, torch.cdist(q, q, 1), linalg.inv(a), a.det(), spectrogram(signal)

    def inputs(batch, length):
        return floats(batch, length, 2, 4), well_conditioned(batch, 3, 3), floats(batch, 40 + length)

    both = {0: Dim.DYNAMIC, 1: Dim.DYNAMIC}
    shapes = (both, {0: Dim.DYNAMIC}, both)
    judge.check(function, *inputs(3, 5), dynamic_shapes=shapes, more_inputs=[inputs(1, 1), inputs(2, 19)])


def test_a_contraction_with_a_weight_is_one_layer(judge):
    conversion = judge.check(lambda x: torch.einsum("jk,ij->ik", WEIGHT, x), floats(3, 4))
    assert conversion.operators == {"FULLY_CONNECTED": 1}


def test_complex_numbers_between_real_ones_leave_no_trace(judge):
    assert "BITCAST" not in judge.check(*CASES["rotary_embedding"]).operators


def test_the_largest_unrolled_system(judge):
    judge.check(linalg.solve, floats(64, 64) + 20 * torch.eye(64).flip(0), floats(64))


@pytest.mark.parametrize(
    ("function", "shape", "reason"),
    [
        (linalg.inv, (65, 65), "only up to 64 columns"),
        (fft.irfft, (4000,), "at most 4096 points"),
        (F.pdist, (1025, 2), "use cdist"),
        (lambda x: linalg.matrix_norm(x, 2), (3, 3), "singular values"),
    ],
)
def test_refuses_beyond_its_limits(function, shape, reason, judge):
    judge.refuses(function, floats(*shape), reason=reason)


def test_the_ordered_checks_of_core_aten_are_dropped(judge):
    judge.check(torch.linalg.inv, torch.eye(3) + torch.rand(3, 3) / 4, core=True)
