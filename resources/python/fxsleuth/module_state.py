"""Undoes what tracing or running a model does to it."""

import contextlib
from collections import OrderedDict
from collections.abc import Iterator
from typing import Any

import torch

_CONTAINERS = (list, set, dict, OrderedDict)


@contextlib.contextmanager
def attributes_restored(model: torch.nn.Module) -> Iterator[None]:
    """Puts back the attributes of every module, and the members of those that are lists or dicts."""
    containers: list[Any] = []
    for module in model.modules():
        containers.append(vars(module))
        containers.extend(value for value in vars(module).values() if type(value) in _CONTAINERS)
    contents = [container.copy() for container in containers]
    try:
        yield
    finally:
        for container, content in zip(containers, contents, strict=True):
            container.clear()
            (container.extend if isinstance(container, list) else container.update)(content)


@contextlib.contextmanager
def scratch_state(model: torch.nn.Module) -> Iterator[None]:
    """Lets the model run for real, on copies of its buffers and of the CPU's random state."""
    with attributes_restored(model), torch.random.fork_rng(devices=[]), torch.no_grad():
        copies: dict[int, torch.Tensor] = {}
        tables = [table for module in model.modules() for table in (module._buffers, vars(module))]
        for table in tables:
            for name, value in table.items():
                if isinstance(value, torch.Tensor):
                    table[name] = copies.setdefault(id(value), value.clone())
        yield
