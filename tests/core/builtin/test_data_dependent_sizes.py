"""Results whose sizes, or whose places in a tensor, the data decide."""

import pytest
import torch

from tests.core.builtin.operator_cases import floats, integers
from tests.core.builtin.test_movement import ANY


def selections(x, mask):
    return (
        x[mask] * 2,
        x[:, mask[0]],
        x[mask[:, 0]].sum(0),
        x[mask[:, 0]][:2, 1:],
        x.masked_select(mask[0]),
        mask.nonzero(),
        x[torch.where(mask)],
        torch.cat([x[mask], x[0]]).exp(),
    )


@pytest.mark.parametrize("dynamic_shapes", [None, ({0: ANY}, {0: ANY})], ids=["fixed", "dynamic"])
def test_a_mask_selects_some_none_or_all(judge, dynamic_shapes):
    x = floats(4, 5)
    more = [(x, x > 100), (x, x < 100)] + ([(floats(7, 5), floats(7, 5) > 0)] if dynamic_shapes else [])
    judge.check(selections, x, x > 0, more_inputs=more, dynamic_shapes=dynamic_shapes)


def test_writes_back_what_a_mask_selected(judge):
    def update(x, mask):
        y = x.clone()
        y[mask] = x[mask].exp()
        y[:, mask[0]] += x[:, mask[0]]
        return y

    x = floats(4, 5)
    judge.check(update, x, x > 0, more_inputs=[(x, x > 100), (x, x < 100)])


def test_finds_distinct_elements_and_rows(judge):
    def distinct(x):
        everything = {"return_inverse": True, "return_counts": True}
        return (
            *torch.unique(x, **everything),
            *torch.unique(x / 2, dim=0, **everything),
            torch.unique(x, dim=1),
            *torch.unique_consecutive(x, **everything),
            *torch.unique_consecutive(x[:, :2], dim=0, **everything),
        )

    more = [(integers(-50, 50, 30, 5),), (integers(3, 4, 30, 5),)]
    judge.check(distinct, integers(0, 2, 30, 5), more_inputs=more)


def test_counts_decide_sizes(judge):
    def counted(x, counts):
        return (
            x.repeat_interleave(counts, 0),
            torch.repeat_interleave(counts),
            counts.bincount(),
            counts.bincount(x[:, 0], minlength=3),
        )

    x = floats(4, 3)
    more = [(x, torch.tensor([0, 0, 0, 0])), (x, torch.tensor([7, 1, 1, 0]))]
    judge.check(counted, x, torch.tensor([2, 0, 3, 1]), more_inputs=more)


def test_bounds_come_from_the_data(judge):
    def bounded(x, bounds):
        first, second = bounds.tolist()
        return x[first:second], x[:, :second:2], x[first], *x.tensor_split(bounds)

    x = floats(6, 5)
    more = [(x, torch.tensor(bounds)) for bounds in ([-4, -1], [3, 1], [0, 99])]
    judge.check(bounded, x, torch.tensor([1, 4]), more_inputs=more)
