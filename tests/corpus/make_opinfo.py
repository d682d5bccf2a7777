"""Saves float32 samples of PyTorch's OpInfo operators, with every tensor as a run-time input.

Each sample is OP__N.pt2, with its inputs and eager outputs in OP__N.npz.
"""

import contextlib
import copy
import io
import random
import warnings

import numpy as np
import torch
from torch.testing._internal.common_methods_invocations import op_db
from torch.testing._internal.common_utils import set_rng_seed
from torch.utils import _pytree as pytree

from tests.support.judge import arrays_in

#: Parts of the names of operators that are random, leave memory unset, or are not for dense CPU tensors.
UNDEFINED = (
    "rand empty dropout normal bernoulli multinomial uniform cauchy exponential geometric resize fractional "
    "rrelu lowrank sparse jiterator torch.ops"
)
TRIES_FOR_EACH_SAMPLE = 6


class Call(torch.nn.Module):
    def __init__(self, op, sample):
        super().__init__()
        self.op = op
        self.leaves, self.spec = pytree.tree_flatten((sample.input, sample.args, sample.kwargs))

    def forward(self, *tensors):
        feed = iter(tensors)
        leaves = [next(feed) if torch.is_tensor(x) else x for x in self.leaves]
        first, args, kwargs = pytree.tree_unflatten(leaves, self.spec)
        return self.op(first, *args, **kwargs)


def are_ordinary(tensors):
    return tensors and all(
        torch.is_tensor(t) and t.layout == torch.strided and not t.is_complex() and 0 < t.numel() < 20000
        for t in tensors
    )


def operators():
    named = {f"{op.name}.{op.variant_test_name}".strip("."): op for op in op_db}
    return {
        name: op
        for name, op in named.items()
        if torch.float32 in op.supported_dtypes("cpu") and not any(word in name for word in UNDEFINED.split())
    }


def shuffled_samples(seed, names):
    """One generator shuffles them all, so an operator's order depends on those before it."""
    shuffler = random.Random(seed)
    for name, op in operators().items():
        set_rng_seed(seed)
        # Seeding each sample is most of the cost, and the others are only counted.
        samples = list(op.sample_inputs("cpu", torch.float32, set_seed=name in names))
        shuffler.shuffle(samples)
        if name in names:
            yield name, [Call(op.op, sample) for sample in samples]


def save(call, stem, core):
    """Returns whether the sample is ordinary and PyTorch can export it."""
    model = stem.with_name(f"{stem.name}.pt2")
    try:
        inputs = tuple(x.contiguous() for x in call.leaves if torch.is_tensor(x))
        if not (are_ordinary(inputs) and inputs[0].dim() and are_ordinary(pytree.tree_leaves(call(*inputs)))):
            return False
        # A failing export prints its partial graph.
        with contextlib.redirect_stderr(io.StringIO()):
            program = torch.export.export(call, inputs)
        torch.export.save(program.run_decompositions() if core else program, model)
    except Exception:
        model.unlink(missing_ok=True)
        return False
    arrays = {"input": arrays_in(inputs), "output": arrays_in(call(*copy.deepcopy(inputs)))}
    named = {f"{side}_{i}": array for side in arrays for i, array in enumerate(arrays[side])}
    np.savez(model.with_suffix(".npz"), **named)
    return True


def make(folder, seed, names, count=2, core=False):
    """Returns how many samples each of the named operators got, which is at most count."""
    saved = dict.fromkeys(names, 0)
    with warnings.catch_warnings(action="ignore"):
        for name, calls in shuffled_samples(seed, names):
            for call in calls[: count * TRIES_FOR_EACH_SAMPLE]:
                if saved[name] < count:
                    saved[name] += save(call, folder / f"{name}__{saved[name]}", core)
    return saved
