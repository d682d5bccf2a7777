"""Exports small programs, and holds `fxsleuth run` to what PyTorch returns for them."""

import copy

import numpy as np
import torch
from torch.utils import _pytree as pytree

from tests.support.function_module import Function
from tests.support.product import fxsleuth


def export(function, *args, **options):
    module = function if isinstance(function, torch.nn.Module) else Function(function)
    return torch.export.export(module, copy.deepcopy(args), **options)


def save(program, folder):
    torch.export.save(program, folder / "model.pt2")
    return folder / "model.pt2"


def operators_in(program):
    graphs = [module.graph for module in program.graph_module.modules() if hasattr(module, "graph")]
    return {str(node.target) for graph in graphs for node in graph.nodes if node.op == "call_function"}


def run(model, *options):
    """The tensors that the reference returns."""
    fxsleuth("run", model, "-o", model.with_name("out.npz"), *options)
    return list(np.load(model.with_name("out.npz")).values())


def as_saved(tensor):
    """An .npz holds the types that NumPy lacks as wider ones."""
    if tensor.dtype == torch.complex32:
        tensor = tensor.to(torch.complex64)
    elif tensor.dtype == torch.bfloat16 or (tensor.is_floating_point() and tensor.itemsize == 1):
        tensor = tensor.float()
    return tensor.detach().resolve_conj().numpy()


def assert_matches(actual, expected, tolerance=0):
    tensors = [leaf for leaf in pytree.tree_leaves(expected) if isinstance(leaf, torch.Tensor)]
    assert tensors
    for position, (array, tensor) in enumerate(zip(actual, tensors, strict=True)):
        np.testing.assert_allclose(
            array, as_saved(tensor), tolerance, tolerance, err_msg=f"output {position}", strict=True
        )
