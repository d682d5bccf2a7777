"""Frees a program's calling convention of types that only the model's library can load."""

import copy
import dataclasses
from typing import Any

import torch
from torch.utils import _pytree as pytree

from fxsleuth.calls import Call
from fxsleuth.errors import Error


def portable(program: torch.export.ExportedProgram, call: Call | None) -> torch.export.ExportedProgram:
    """A shallow copy that takes and returns plain containers. `call` replaces its example inputs."""
    result = copy.copy(program)
    result._module_call_graph = [
        dataclasses.replace(entry, signature=entry.signature and _plain_signature(entry.signature))
        for entry in program.module_call_graph
    ]
    in_spec = program.call_spec.in_spec
    plain_spec = result.call_spec.in_spec
    if plain_spec != in_spec:
        # Guard code reaches the inputs through the attributes of the old types.
        result._guards_code = []
    if example := call or program.example_inputs:
        leaves = _leaves(Call(*example), in_spec)
        if call:
            _check_tensors(program, leaves)
        result._example_inputs = pytree.tree_unflatten(leaves, plain_spec)
    return result


def _leaves(call: Call, in_spec: Any) -> list[Any]:
    keywords = _children(in_spec)[1].context
    if set(keywords) == set(call.kwargs):
        leaves, spec = pytree.tree_flatten((call.args, {name: call.kwargs[name] for name in keywords}))
        if _plain(spec) == _plain(in_spec):
            return leaves
    raise Error(
        f"args and kwargs do not fit the program, which takes {_outline(in_spec)}; "
        "lay them out as they were when it was exported"
    )


def _check_tensors(program: torch.export.ExportedProgram, leaves: list[Any]) -> None:
    placeholders = [node for node in program.graph.nodes if node.op == "placeholder"]
    inputs = zip(placeholders, program.graph_signature.input_specs, strict=True)
    user_inputs = [node for node, spec in inputs if spec.kind.name == "USER_INPUT"]
    for node, leaf in zip(user_inputs, leaves, strict=True):
        wanted = node.meta.get("val")
        if isinstance(wanted, torch.Tensor) and not _fits(leaf, wanted):
            raise Error(
                f"args and kwargs do not fit the program; make {node.name} a {wanted.dtype} tensor "
                f"of shape {list(wanted.shape)}, or save the model itself"
            )


def _fits(given: object, wanted: torch.Tensor) -> bool:
    if not isinstance(given, torch.Tensor) or (given.dtype, given.dim()) != (wanted.dtype, wanted.dim()):
        return False
    return all(type(size) is not int or size == given.size(axis) for axis, size in enumerate(wanted.shape))


def _plain_signature(signature: Any) -> Any:
    return dataclasses.replace(
        signature, in_spec=_plain(signature.in_spec), out_spec=_plain(signature.out_spec)
    )


def _plain(spec: Any) -> Any:
    return pytree.tree_structure(_outline(spec))


def _outline(spec: Any) -> Any:
    """Plain containers with as many leaves as `spec`, in the same order."""
    if spec.is_leaf():
        return "value"
    parts = [_outline(child) for child in _children(spec)]
    if spec.type is list:
        return parts
    keys = spec.context
    is_mapping = isinstance(spec.type, type) and issubclass(spec.type, dict) and isinstance(keys, list)
    if is_mapping and len(keys) == len(parts) and all(type(key) in (str, int) for key in keys):
        return dict(zip(keys, parts, strict=True))
    return tuple(parts)


def _children(spec: Any) -> list[Any]:
    # Newer versions of torch deprecate children_specs.
    return list(spec.children() if hasattr(spec, "children") else spec.children_specs)
