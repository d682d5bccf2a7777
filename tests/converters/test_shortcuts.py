"""A worker's shortcuts leave torch's results as they are."""

import sys

import torch
from torch._export import utils

from fxsleuth.workers.shortcuts import speed_up_decomposition


def test_an_operator_that_is_registered_later_is_still_listed_for_decomposition(monkeypatch):
    plain = utils._collect_all_valid_cia_ops
    # So that other tests get torch back as it was.
    for name, module in list(sys.modules.items()):
        if name.startswith("torch.") and vars(module).get(plain.__name__) is plain:
            monkeypatch.setattr(module, plain.__name__, plain)
    speed_up_decomposition()
    assert utils._collect_all_valid_cia_ops is not plain
    before = utils._collect_all_valid_cia_ops()
    with torch.library._scoped_library("late_arrival", "DEF") as library:
        library.define("twice(Tensor x) -> Tensor")
        library.impl("twice", lambda x: x + x, "CompositeImplicitAutograd")
        after = utils._collect_all_valid_cia_ops()
        assert [str(operator) for operator in after - before] == ["late_arrival.twice.default"]
        assert after == plain()
