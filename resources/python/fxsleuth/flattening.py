"""Turns arguments and results into plain containers, and back.

Tuples, lists and dicts stay. Any other object becomes a dict of the tensors that it holds, and the rest of
it is a constant of the program.
"""

from collections.abc import Iterable
from typing import Any

import torch

from fxsleuth.errors import Error
from fxsleuth.objects import copy_with, named_tensors

_SYMBOLIC = (torch.SymInt, torch.SymFloat, torch.SymBool)


def flatten_input(value: Any) -> Any:
    if _is_leaf(value):
        return value
    if _is_container(value):
        return _like(value, (flatten_input(value[key]) for key in _keys(value)))
    # A tensor that an object holds twice is one input.
    first_names: dict[int, tuple[str, Any]] = {}
    for name, tensor in named_tensors(value).items():
        first_names.setdefault(id(tensor), (name, tensor))
    return dict(first_names.values())


def rebuild_input(example: Any, flat: Any, copies: dict[int, Any]) -> Any:
    """A copy of `example` around the values in `flat`, which is laid out as `flatten_input(example)`."""
    if _is_leaf(example):
        return flat
    if _is_container(example):
        return _like(example, (rebuild_input(example[key], flat[key], copies) for key in _keys(example)))
    copies.update({id(tensor): flat[name] for name, tensor in flatten_input(example).items()})
    return copy_with(example, copies)


def flatten_output(value: Any) -> Any:
    if isinstance(value, torch.Size):
        return tuple(value)
    if _is_leaf(value):
        return value
    if _is_container(value):
        return _like(value, (flatten_output(value[key]) for key in _keys(value)))
    return named_tensors(value)


def flatten_shapes(example: Any, shapes: Any, where: str) -> Any:
    """Lays out one argument's `dynamic_shapes` as `flatten_input(example)`. What is left out is static."""
    if _is_leaf(example):
        return shapes
    parts = example if _is_container(example) else flatten_input(example)
    keys = _keys(parts)
    is_one_shape = isinstance(shapes, dict) and all(isinstance(key, int) for key in shapes)
    if shapes is None or (is_one_shape and parts is not example):
        shapes = [shapes] * len(keys)
    by_key = shapes_by_key(keys, shapes, where)
    return _like(parts, (flatten_shapes(parts[key], by_key.get(key), f"{where}[{key!r}]") for key in keys))


def shapes_by_key(keys: list[Any], shapes: Any, where: str) -> dict[Any, Any]:
    if isinstance(shapes, (tuple, list)) and len(shapes) == len(keys):
        return dict(zip(keys, shapes, strict=True))
    if isinstance(shapes, dict) and set(shapes) <= set(keys):
        return shapes
    raise Error(f"{where} does not fit the inputs; give a list of {len(keys)}, or a dict with keys of {keys}")


def _is_leaf(value: object) -> bool:
    # By exact type, since an IntEnum would need its library to load.
    is_constant = value is None or type(value) in (bool, int, float, str)
    return is_constant or isinstance(value, (torch.Tensor, torch.ScriptObject, *_SYMBOLIC))


def _is_container(value: Any) -> bool:
    if type(value) is dict:
        return all(type(key) in (str, int) for key in value)
    return type(value) in (tuple, list)


def _keys(container: Any) -> list[Any]:
    return list(container if isinstance(container, dict) else range(len(container)))


def _like(container: Any, values: Iterable[Any]) -> Any:
    if isinstance(container, dict):
        return dict(zip(container, values, strict=True))
    return type(container)(values)
