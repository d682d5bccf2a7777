"""Views, slices, joins, padding and factories. They only move elements, so most results must be exact."""

import pytest
import torch
import torch.nn.functional as F
from torch.export import Dim
from torch.nn.utils.rnn import pad_sequence

from tests.core.builtin.operator_cases import floats

EXACT = {"rtol": 0, "atol": 0}
ANY = Dim.DYNAMIC


def with_extremes(*shape):
    x = floats(*shape)
    x.view(-1)[[0, 3, -2]] = torch.tensor([torch.inf, torch.nan, -torch.inf])
    return x


def views(x):
    return (
        x.movedim((0, 1), (2, 0)),
        x.swapaxes(0, 2),
        x.mH,
        x[0].T,
        *torch.atleast_3d(x[0], x[0, 0]),
        *torch.broadcast_tensors(x[:, :1], x[0]),
        x.flip(0, 2),
        x.fliplr(),
        *(x.rot90(turns, (2, 1)) for turns in (-1, 1, 2)),
        x[:, None].expand(-1, 3, -1, -1),
        x[..., None].expand(2, -1, -1, -1, 7),
    )


def slices(x):
    return (
        x[1:],
        x[:, :-1],
        x[:, -2:],
        x[..., 1::2],
        x[..., 1:-1:3],
        x[-1],
        x[x.shape[0] - 2],
        x[:, x.shape[1] - 3 :],
        x[:, :, 2 - x.shape[1] :],
        x.narrow(2, -3, 2),
        x[:, : x.shape[1] // 2],
        x[:, x.shape[1] // 2 :],
        x.roll((1, -7), (1, 2)),
        x.roll(5),
        x.slice_scatter(x[:, :2].flip(0), 1, 1, 3),
        x.slice_scatter(x[..., 1::2].flip(0), 2, 1, None, 2),
        x.select_scatter(x[0], 0, -1),
    )


def joins(x):
    row = x[0, 0]
    return (
        torch.stack([x, x.flip(0)], -1),
        torch.cat([x] * 7, 1),
        torch.hstack([x, x]),
        torch.vstack([row, x[0]]),
        torch.dstack([x[..., 0], x]),
        torch.column_stack([row, x[0].T]),
        x.repeat(2, 1, 3, 2),
        x[:, :1].tile(2, 2),
        x.repeat_interleave(2, 1),
        x.repeat_interleave(3),
        *torch.meshgrid(row, x[0, :, 0], indexing="xy"),
        torch.cartesian_prod(row, x[0, :, 0]),
        torch.block_diag(x[0], row, x[1]),
    )


def paddings(x):
    return (
        F.pad(x, (1, 2, -1, 3), value=3),
        *(F.pad(x, (3, 1, 2, 0), mode) for mode in ("reflect", "replicate", "circular")),
        *(F.pad(x, (-1, 3), mode) for mode in ("reflect", "replicate", "circular")),
        *(F.pad(x[None], (1, 2, 0, 1, 1, 1), mode) for mode in ("reflect", "replicate", "circular")),
    )


def diagonals(x):
    return (
        x.diagonal(1, 2, 0),
        x.diagonal(-1, 1, 2),
        x.diag_embed(-2, 3, 0),
        x[0, 0].diag(1),
        x[0].diag(),
        x[0].diagflat(),
        x.diagonal_scatter(x.flip(0).diagonal(-1, 1, 2), -1, 1, 2),
        x.tril(-1),
        x.triu(2),
    )


def windows(x):
    columns = F.unfold(x, (2, 3), dilation=(2, 1), padding=(1, 0), stride=(1, 2))
    return x.unfold(1, 3, 2), x.unfold(2, 2, 2), columns


FAMILIES = [views, slices, joins, paddings, diagonals, windows]


@pytest.mark.parametrize("family", FAMILIES)
def test_moves_every_element_unchanged(judge, family):
    judge.check(family, with_extremes(3, 5, 6), **EXACT)


@pytest.mark.parametrize("family", FAMILIES)
def test_follows_dynamic_sizes(judge, family):
    judge.check(
        family,
        floats(3, 6, 8),
        dynamic_shapes=({0: ANY, 1: ANY, 2: ANY},),
        more_inputs=[(floats(4, 7, 11),), (floats(3, 6, 9),)],
        **EXACT,
    )


def test_splits(judge):
    def splits(x):
        return (
            *x.tensor_split([4, 1, -2, 9], 2),
            *x.tensor_split(4, 1),
            *x.hsplit([2]),
            *x.vsplit(3),
            *x.dsplit(2),
            *x.split([0, 2, 3], 1),
            *x.chunk(4, 2),
            *x.unbind(),
            torch.cat([x[:, :0], x, torch.empty(0)], 1),
        )

    judge.check(splits, floats(3, 5, 6), **EXACT)


def test_folds_overlapping_patches(judge):
    def fold(x):
        return F.fold(x, (5, 6), (2, 3), dilation=(2, 1), padding=(1, 0), stride=(1, 2))

    judge.check(fold, floats(2, 18, 10))


def test_strided_views_read_memory_as_it_was_laid_out(judge):
    def strided(x):
        return (
            x.as_strided((3, 4), (2, 5), 7),
            x.permute(2, 0, 1).as_strided((4, 2), (6, 1)),
            x[1].as_strided((2, 2), (3, 1)),
            x[1].as_strided((2, 2), (3, 1), 33),
            x[1].as_strided((2, 2), (3, 1), 2),
            x[:, 1:, ::2].as_strided((5, 3), (4, 1)),
            x.as_strided_scatter(x[0, :2], (2, 6), (1, 4), 3),
        )

    judge.check(strided, floats(3, 5, 6), **EXACT)


def test_refuses_to_read_outside_an_input(judge):
    judge.refuses(lambda x: x.as_strided((2,), (1,), 0), floats(9)[4:], reason="reads memory")


def test_combinations(judge):
    judge.check(
        lambda x: (torch.combinations(x, 3), torch.combinations(x, 2, True), torch.combinations(x, 6)),
        floats(5),
        **EXACT,
    )


def test_pads_sequences(judge):
    def batch(*rows):
        return pad_sequence(list(rows)), pad_sequence(list(rows), True, 2.0, "left")

    judge.check(batch, floats(2, 3), floats(4, 3), **EXACT)


def test_xnnpack_can_take_steps_over_long_runs(judge):
    conversion = judge.check(lambda x: x[:, 1::2, ::2], floats(2, 6, 4, 16), **EXACT)
    assert set(conversion.operators) == {"RESHAPE", "SLICE"}


def test_shuffles(judge):
    judge.check(
        lambda x: (F.pixel_shuffle(x, 2), F.pixel_unshuffle(x, 2), F.channel_shuffle(x, 4)),
        floats(2, 8, 4, 6),
        **EXACT,
    )


def every_kernel(x, index):
    return (
        x.transpose(0, -1),
        x.permute(*range(x.dim() - 2, -1, -2), *range(x.dim() - 1, -1, -2)),
        x[:, 1:],
        x[:, ::2],
        torch.cat([x, x], 1),
        x.flip(1),
        x[:, :1].expand_as(x),
        F.pad(x, (1, 0, 0, 2), value=1),
        x.slice_scatter(x[:, :1], 1, 1, 2),
        x.index_select(1, index),
    )


@pytest.mark.parametrize(
    "dtype", ["bool", "uint8", "int8", "int16", "int64", "float16", "bfloat16", "float64"]
)
def test_takes_any_type(judge, dtype):
    x = (torch.rand(2, 3, 4, dtype=torch.float64) * 100).to(getattr(torch, dtype))
    judge.check(every_kernel, x if dtype != "bool" else floats(2, 3, 4) > 0, torch.tensor([2, 0]), **EXACT)


def test_takes_any_rank(judge):
    judge.check(every_kernel, floats(2, 3, 2, 2, 3, 2, 2, 2, 2), torch.tensor([2, 0]), **EXACT)


def test_factories_follow_dynamic_sizes(judge):
    def factories(x):
        rows, columns = x.shape
        return (
            torch.arange(rows),
            torch.arange(2, rows + columns, 3),
            torch.arange(columns, 0, -1, dtype=torch.float32),
            torch.full((rows, 2), columns),
            torch.ones_like(x),
            x.new_zeros(columns),
            torch.eye(rows, columns),
            torch.scalar_tensor(rows),
            torch.linspace(x[0, 0], 2, 7),
            torch.logspace(x[0, 0], x[0, 1], 4, base=2),
        )

    more = [(floats(6, 4),), (floats(2, 9),)]
    judge.check(factories, floats(3, 5), dynamic_shapes=({0: ANY, 1: ANY},), more_inputs=more)


def test_slices_and_grouped_heads_need_no_sizes_at_run_time(judge):
    def rotate_and_repeat(x):
        rotated = torch.cat([x[..., 8:], x[..., :8]], -1)
        return rotated[:, :, None].expand(-1, -1, 4, -1, -1), x[:, :, -1:], x[:, :, 1:]

    conversion = judge.check(
        rotate_and_repeat,
        floats(1, 2, 5, 16),
        dynamic_shapes=({2: ANY},),
        more_inputs=[(floats(1, 2, 9, 16),)],
    )
    assert set(conversion.operators) == {"STRIDED_SLICE", "CONCATENATION", "RESHAPE"}
