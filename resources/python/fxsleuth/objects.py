"""Finds and replaces the tensors in any Python object, whether or not it is a pytree node."""

import copy
import enum
import types
from collections import deque
from collections.abc import Iterator
from typing import Any, TypeVar

import torch

T = TypeVar("T")

# Code and weights are referred to, not held: a cache that points at its model does not make it an input.
_SHARED = (torch.nn.Module, type, enum.Enum, types.ModuleType, types.FunctionType, types.MethodType)
_TRACED = (torch.Tensor, torch.SymInt, torch.SymFloat, torch.SymBool)


def named_tensors(value: object) -> dict[str, Any]:
    """The tensors and symbolic numbers that `value` holds, by path: `layers_0_keys`."""
    found: dict[str, Any] = {}
    for path, part in _walk(value, (), set()):
        if isinstance(part, _TRACED):
            name = "_".join(path)
            while name in found:
                name += "_"
            found[name] = part
    return found


def copy_with(value: T, replacements: dict[int, Any]) -> T:
    """A deep copy in which tensors are replaced, by `id`. Modules and what cannot be copied are shared.

    `replacements` gains the copies, so an object that two calls meet is copied once.
    """
    for _, part in _walk(value, (), set()):
        if isinstance(part, _SHARED + _TRACED) or not _can_copy(part):
            replacements.setdefault(id(part), part)
    return copy.deepcopy(value, replacements)


def snapshot(value: T) -> T:
    """A copy of `value` that no later write to it, or to its tensors, reaches."""
    tensors = (part for part in named_tensors(value).values() if isinstance(part, torch.Tensor))
    return copy_with(value, {id(tensor): tensor.detach().clone() for tensor in tensors})


def _can_copy(value: object) -> bool:
    try:
        copy.copy(value)
    except Exception:  # A lock, a file, a generator; each class refuses in its own way.
        return False
    return True


def _walk(value: object, path: tuple[str, ...], seen: set[int]) -> Iterator[tuple[tuple[str, ...], object]]:
    if isinstance(value, _SHARED + _TRACED):
        yield path, value
    elif id(value) not in seen:
        seen.add(id(value))
        yield path, value
        for key, part in _parts(value).items():
            yield from _walk(part, (*path, str(key)), seen)


def _parts(value: object) -> dict[Any, object]:
    parts: dict[Any, object] = {}
    if isinstance(value, dict):
        parts.update(value.items())
    elif isinstance(value, tuple) and hasattr(value, "_fields"):
        parts.update(zip(value._fields, value, strict=True))
    elif isinstance(value, (tuple, list, deque)):
        parts.update(enumerate(value))
    # A ModelOutput has each field as an item and as an attribute.
    for name, part in getattr(value, "__dict__", {}).items():
        parts.setdefault(name, part)
    for cls in reversed(type(value).__mro__):
        declared = vars(cls).get("__slots__", ())
        for slot in [declared] if isinstance(declared, str) else declared:
            name = f"_{cls.__name__.lstrip('_')}{slot}" if slot.startswith("__") else slot
            if hasattr(value, name):
                parts.setdefault(name, getattr(value, name))
    return parts
