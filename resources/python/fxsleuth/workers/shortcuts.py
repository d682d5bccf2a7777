"""Spares a worker what torch would do again and again with the same result."""

from __future__ import annotations

import collections.abc
import gc
import importlib
import sys
import typing
from typing import Any

COLLECTOR, SCANNER = "_collect_all_valid_cia_ops", "_materialize_cpp_cia_ops"


def speed_up_loading() -> None:
    """torch.export.load asks for the same type hints again for every object, which is most of its time."""
    lookup, hints = typing.get_type_hints, {}

    def remembering(obj: Any, *args: Any, **kwargs: Any) -> Any:
        if getattr(obj, "__module__", "") != "torch._export.serde.schema":
            return lookup(obj, *args, **kwargs)
        if obj not in hints:
            hints[obj] = lookup(obj, *args, **kwargs)
        return hints[obj]

    typing.get_type_hints = remembering


def speed_up_decomposition() -> None:
    """To list the composite operators, torch scans its whole dispatcher once for each namespace.

    That is about half of a small conversion. One scan for each listing still sees every new operator.
    """
    utilities = importlib.import_module("torch._export.utils")
    collect, scan = getattr(utilities, COLLECTOR, None), getattr(utilities, SCANNER, None)
    if collect is None or scan is None:
        return

    def collect_after_one_scan() -> Any:
        scan()
        setattr(utilities, SCANNER, lambda: None)
        try:
            return collect()
        finally:
            setattr(utilities, SCANNER, scan)

    for name, module in list(sys.modules.items()):
        if name.startswith(("torch.export", "torch._export")) and vars(module).get(COLLECTOR) is collect:
            setattr(module, COLLECTOR, collect_after_one_scan)


def speed_up_kernel_swaps() -> None:
    """Each decomposition swaps thousands of kernels, and torch evaluates two annotations for each swap.

    That is a fifth of a small conversion, and nothing reads them.
    """

    class Unsubscripted(type):
        def __getitem__(cls, _parameters: object) -> object:
            return collections.abc.Callable

        def __instancecheck__(cls, instance: object) -> bool:
            return callable(instance)

    names = vars(importlib.import_module("torch._ops"))
    if names.get("Callable") is collections.abc.Callable:
        names["Callable"] = Unsubscripted("Callable", (), {})


def spare_imports_from_collection() -> None:
    """Each full collection would walk torch's own objects again, which takes as long as a small trial."""
    gc.collect()
    gc.freeze()
