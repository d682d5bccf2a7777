"""Reductions, scans, sorting and searching, with ties, infinities and NaN."""

import pytest
import torch
from torch.export import Dim
from torch.utils._pytree import tree_leaves

from tests.support.product import FEATURES, fxsleuth

INF, NAN = torch.inf, torch.nan


def tied(*shape, dtype=torch.float32):
    torch.manual_seed(0)
    return torch.randint(-3, 4, shape).to(dtype)


def awkward():
    """Has a NaN first, in the middle and last, for kernels that would drop one by its place."""
    x = tied(9, 13)
    x[0, 0] = x[1, 6] = x[1, 8] = x[2, 12] = x[3] = NAN
    x[4, 2], x[5, 3], x[6], x[7, 1], x[7, 5] = INF, -INF, -INF, -0.0, 0.0
    return x


def ordering(x):
    results = [x.median(), x.argmax(), x.max(), x.aminmax(dim=0)]
    for dim in range(-1, x.dim() - 1):
        results += [x.sort(dim=dim, stable=True), x.sort(dim=dim, descending=True, stable=True)]
        results += [x.max(dim), x.min(dim, True), x.cummax(dim), x.cummin(dim), x.median(dim)]
        count = min(2, x.size(dim)) if x.dim() else 1
        # Among equal elements, torch does not say which these take.
        results += [x.topk(count, dim, largest)[0] for largest in (True, False)] + [x.kthvalue(count, dim)[0]]
    return tree_leaves(results)


def test_order_with_nan_and_infinity(judge):
    judge.check(ordering, awkward(), rtol=0, atol=0)
    judge.check(lambda x: (x.logsumexp(1), x.log_softmax(1), x.logaddexp(x.flip(0))), awkward())


@pytest.mark.parametrize("dtype", [torch.int64, torch.uint8, torch.float16], ids=str)
def test_order_of_other_types(dtype, judge):
    x = tied(4, 1, 7, dtype=dtype)
    judge.check(
        lambda x: (ordering(x), *x.mode(), *x.mode(0, True)), x + 2**60 if dtype == torch.int64 else x
    )


def test_sums_with_nan_and_infinity(judge):
    def function(x):
        norms = [torch.linalg.vector_norm(x, order, 1) for order in (0, 1, 2, 3, 0.5, -1, INF, -INF)]
        skipping = [x.nansum(1), x.nanmean(1), x.nanmedian(1)[0], x.nanquantile(0.3, 1), x.quantile(0.3, 1)]
        logarithmic = [x.logsumexp(1), x.logcumsumexp(1), x.log_softmax(1), torch._safe_softmax(x, 1)]
        return norms, skipping, logarithmic, x.prod(1), x.cumprod(1), x.var(1)

    judge.check(function, awkward(), xnnpack=True)


def sums(x):
    spreads = [torch.std_mean(x, correction=0), x.var(-1, keepdim=True), x.norm(), x.norm(3, -1)]
    counts = [
        x.any(),
        x.all(0),
        x.any(()),
        x.count_nonzero(),
        x.count_nonzero(0),
        x.int().sum(),
        x.long().prod(),
    ]
    return (
        spreads,
        counts,
        x.sum(0),
        x.mean(),
        x.prod(0),
        x.cumsum(0),
        x.logsumexp(0),
        x.log_softmax(0),
        x.softmax(0),
    )


@pytest.mark.filterwarnings("ignore:.*degrees of freedom")
@pytest.mark.parametrize("shape", [(), (1,), (0,), (0, 3), (2, 1, 2, 1, 2, 1, 3)], ids=str)
def test_odd_shapes(shape, judge):
    judge.check(sums, tied(*shape))


def test_order_of_a_scalar(judge):
    judge.check(
        lambda x: tree_leaves([ordering(x), x.sort(), x.topk(1), x.mode(), x.max(0), x.cummax(0)]),
        torch.tensor(2.0),
    )


def test_dynamic_sizes(judge):
    def function(x):
        return (
            sums(x),
            *x.sort(stable=True),
            x.topk(2)[0],
            *x.max(1),
            *x.median(1),
            x.quantile(0.4, 1),
            x.erf(),
        )

    sizes = ({0: Dim.DYNAMIC, 1: Dim.DYNAMIC},)
    judge.check(function, tied(3, 5), dynamic_shapes=sizes, more_inputs=[(tied(2, 9),), (tied(1, 2),)])


def test_quantiles(judge):
    def function(x, q):
        ways = ["linear", "lower", "higher", "nearest", "midpoint"]
        return (
            [x.quantile(q, 1, interpolation=way) for way in ways],
            x.nanquantile(q, keepdim=True),
            x.quantile(0.1, 1, interpolation="nearest"),
        )

    judge.check(function, tied(2, 6, 3) + torch.rand(2, 6, 3), torch.tensor([0, 0.1, 0.3, 0.5, 0.77, 1]))


def test_searching(judge):
    def function(rows, values):
        ordered, order = rows.sort()
        found = [torch.searchsorted(ordered, values, side=side) for side in ("left", "right")]
        found += [
            torch.searchsorted(rows, values, sorter=order, out_int32=True),
            torch.searchsorted(ordered[8], 1),
        ]
        return (
            found,
            torch.bucketize(values, ordered[4], right=True),
            torch.isin(values, rows[5], invert=True),
        )

    judge.check(function, awkward(), awkward().flip(0) / 2)


def test_scaling(judge):
    x = tied(3, 4, 2)
    judge.check(lambda x: (x.renorm(2, 1, 4.5), x.dist(x[0], 3), x.sum_to_size(4, 1)), x)


@pytest.mark.parametrize("name", ["several_results", "dtypes_and_odd_shapes"])
def test_saved_programs(name):
    fxsleuth("check", FEATURES / f"torch-2.14/{name}.pt2")
