"""Gathers and scatters, with negative and repeated indices."""

import pytest
import torch
import torch.nn.functional as F

from tests.core.builtin.operator_cases import floats, integers
from tests.core.builtin.test_movement import ANY, EXACT, with_extremes


def operands(rows, columns, picks):
    """A tensor, a source for it, a vector of its rows and a matrix of its columns. Both repeat some."""
    return (
        with_extremes(rows, columns),
        with_extremes(picks, columns),
        integers(0, rows - 1, picks),
        integers(0, columns, rows, columns),
    )


def gathers(x, _, rows, columns):
    cube = torch.stack([x, x.flip(0), x.flip(1)], 2)
    return (
        x.gather(1, columns[1:, 1:]),
        cube.gather(1, columns[..., None].expand(-1, -1, 3)),
        x.take(-rows),
        x[-rows],
        cube[rows, :, -rows.clamp(max=2)],
        cube[:, columns, columns.clamp(max=2)],
    )


def replacements(x, source, rows, columns):
    return (
        x.index_copy(0, rows, source),
        x.T.index_copy(1, rows, source.T),
        x.index_fill(0, -rows, 7),
        x.index_put((-rows,), source),
        x.index_put((rows, rows), source[0, 1]),
        x.index_put((rows[:, None], columns[0]), source[1]),
        x.scatter(1, columns[1:], x.flip(0)),
        x.scatter(1, columns, -2),
        x.put(-rows, source[:, 0]),
        x.masked_scatter(columns[0] > 1, x.flip(1)),
    )


def reductions(x, source, rows, columns):
    return (
        x.index_add(0, rows, source, alpha=2),
        x.index_put((rows,), source, accumulate=True),
        x.put(rows, source[:, 1], accumulate=True),
        x.scatter_add(1, columns, x.flip(0)),
        x.index_reduce(0, rows, source, "amax"),
        *(
            x.scatter_reduce(1, columns, x.flip(0), how, include_self=includes_self)
            for how in ("sum", "prod", "mean", "amax", "amin")
            for includes_self in (True, False)
        ),
    )


@pytest.mark.parametrize("family", [gathers, replacements, reductions])
@pytest.mark.parametrize("is_dynamic", [False, True], ids=["fixed", "dynamic"])
def test_matches(judge, family, is_dynamic):
    # LiteRT's own ADD and MUL turn an infinity into the largest finite number.
    options = {"xnnpack": True} if family is reductions else dict(EXACT)
    if is_dynamic:
        options["dynamic_shapes"] = ({0: ANY, 1: ANY}, {0: ANY, 1: ANY}, {0: ANY}, {0: ANY, 1: ANY})
        options["more_inputs"] = [operands(6, 9, 3)]
    judge.check(family, *operands(4, 5, 7), **options)


def test_takes_along_an_axis(judge):
    def takes(x, index):
        return x.take_along_dim(index, 1), x[:1].take_along_dim(index, 1), x.take_along_dim(index)

    judge.check(takes, floats(3, 4, 5), integers(0, 4, 3, 6, 1), **EXACT)


def test_extremes_reach_infinity(judge):
    def extremes(x, source, index):
        return x.scatter_reduce(0, index, source, "amax"), x.scatter_reduce(0, index, source, "amin")

    x = torch.tensor([-torch.inf, -torch.inf, -torch.inf, torch.nan, 1, 1])
    source = torch.tensor([-torch.inf, 2, 2, torch.nan, 3, torch.inf])
    index = torch.tensor([1, 2, 3, 4, 4, 5])
    judge.check(extremes, x, source, index, more_inputs=[(-x, -source, index)], **EXACT)


def test_a_cache_is_updated_in_one_step(judge):
    def update(cache, token, tokens, position):
        return (
            cache.index_copy(2, position, token),
            cache.index_copy(2, position + torch.arange(3), tokens),
            cache.slice_scatter(tokens, 2, 1, 4),
        )

    inputs = floats(1, 2, 8, 4), floats(1, 2, 1, 4), floats(1, 2, 3, 4)
    conversion = judge.check(update, *inputs, torch.tensor([5]), more_inputs=[(*inputs, torch.tensor([0]))])
    assert conversion.operators["DYNAMIC_UPDATE_SLICE"] == 3
    assert "GATHER" not in conversion.operators


def test_writes_through_masks(judge):
    def writes(x, rows, values, index):
        return (
            x.index_put((x > 0,), torch.tensor(0.0)),
            x.index_put((rows,), values[0], accumulate=True),
            x.index_put((rows,), values),
            x.index_put((rows, index), values[:, 0]),
        )

    rows = torch.tensor([False, True, False, True])
    judge.check(writes, floats(4, 5), rows, floats(2, 5), torch.tensor([-1, 2]))


def test_reduces_integers(judge):
    def reduces(x, index):
        return [x.scatter_reduce(1, index, x.flip(0), how) for how in ("sum", "prod", "mean", "amax", "amin")]

    judge.check(reduces, integers(-9, 9, 4, 5).int(), integers(0, 5, 4, 5))


def test_extremes_use_all_64_bits(judge):
    x = integers(-(2**62), 2**62, 4, 5)
    x[0] = x[1] + torch.tensor([1, -1, 2**31, -(2**31), 0])
    x[2, :2] = torch.tensor([2**63 - 1, -(2**63)])
    index = torch.tensor([1, 3, 0, 0])[:, None].repeat(1, 5)
    judge.check(lambda x, at: [x.scatter_reduce(0, at, x.flip(0), how) for how in ("amax", "amin")], x, index)


def test_embeds_bags(judge):
    def bags(table, indices, offsets, weights):
        return (
            *(F.embedding_bag(indices, table, offsets, mode=mode) for mode in ("sum", "mean", "max")),
            *(
                F.embedding_bag(indices, table, offsets, mode=mode, padding_idx=-4)
                for mode in ("mean", "max")
            ),
            F.embedding_bag(indices, table, offsets, mode="sum", per_sample_weights=weights),
            F.embedding_bag(indices, table, offsets, mode="sum", include_last_offset=True),
            F.embedding_bag(indices.view(4, 2), table),
            torch.ops.aten.embedding_dense_backward(table[indices], indices, 6, 3, True),
            F.embedding(indices, table.clone(), max_norm=1.5),
        )

    indices = torch.tensor([1, 3, 1, 1, 0, 4, 4, 2])
    judge.check(bags, floats(5, 3), indices, torch.tensor([0, 2, 2, 4, 8]), floats(8))


def test_reduces_segments(judge):
    def segments(x, lengths):
        offsets = F.pad(lengths.cumsum(1), (1, 0))
        return (
            *(
                torch.segment_reduce(x, how, lengths=lengths, axis=1)
                for how in ("sum", "mean", "prod", "max")
            ),
            *(torch.segment_reduce(x, how, offsets=offsets, axis=1, initial=1) for how in ("mean", "min")),
        )

    judge.check(segments, floats(2, 6, 3), torch.tensor([[1, 0, 5, 0], [0, 2, 1, 3]]))


def test_counts(judge):
    def counts(x, labels):
        return (
            x.histc(7),
            x.histc(5, -1, 1),
            (labels / 1).histc(7, 0, 21),
            torch.ones_like(x).histc(3),
            F.one_hot(labels, 25),
            torch.nonzero_static(x > 0, size=30, fill_value=-2),
            torch.nonzero_static(x, size=3),
        )

    judge.check(counts, floats(4, 6), torch.arange(23))
