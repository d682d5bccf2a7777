import types

import pytest
import torch

import fxsleuth


class Decoder(torch.nn.Module):
    def forward(self, x, scale=1, cache=None, **extras):
        if cache is not None:
            cache.keys.add_(1)
            cache.length += 1
        return x * scale


def test_records_the_first_match_as_it_was_before_the_call():
    model, cache = Decoder(), types.SimpleNamespace(keys=torch.zeros(2), length=0)
    with fxsleuth.record_inputs(model, lambda call: call["cache"] and call["x"] >= 2) as step:
        model(torch.tensor(9))
        for token in range(5):
            model(torch.tensor(token), cache=cache)
    assert step.args == (2,)
    assert step.kwargs["cache"].length == 2
    assert step.kwargs["cache"].keys.tolist() == [2, 2]
    assert not model._forward_pre_hooks


def test_drop_takes_positional_and_keyword_arguments():
    model = Decoder()
    with fxsleuth.record_inputs(model, drop=["scale", "verbose"]) as step:
        assert model(1, 2, None, verbose=True, other=3) == 2
    assert (step.args, step.kwargs) == ((1,), {"cache": None, "other": 3})


@pytest.mark.parametrize(
    ("options", "calls", "message"),
    [
        ({}, 0, "was not called"),
        ({"condition": lambda call: False}, 2, r"no call to Decoder met the condition \(2 seen\)"),
        ({"drop": "cash"}, 1, "cannot drop cash"),
    ],
)
def test_says_why_nothing_was_recorded(options, calls, message):
    model = Decoder()
    with pytest.raises(fxsleuth.Error, match=message), fxsleuth.record_inputs(model, **options):
        [model(1) for _ in range(calls)]
    assert not model._forward_pre_hooks


def test_an_error_in_the_block_passes_through():
    model = Decoder()
    with pytest.raises(KeyError), fxsleuth.record_inputs(model):
        raise KeyError
    assert not model._forward_pre_hooks
