"""Finds the subgraphs that a converter fails on, or that satisfy a predicate."""

import contextlib
import importlib.util
import os
import sys
import warnings
from collections.abc import Callable, Generator
from typing import Any

import torch

from fxsleuth.results import Culprit, SearchResult, load_subgraph
from fxsleuth.saving import Arguments
from fxsleuth.search_process import Flags, search

# The module that shows each converter to be installed, under any of its names.
_MODULES = {
    "litert-torch": ("litert_torch", "ai_edge_torch"),
    "executorch": ("executorch",),
    "executorch-xnnpack": ("executorch",),
    "tico": ("tico",),
    "onnx": ("onnxscript",),
}


def find_culprits(
    model_or_program: torch.nn.Module | torch.export.ExportedProgram,
    args: Arguments | None = None,
    max_granularity: int | None = None,
    runtime_errors: bool = False,
    *,
    converter: str | os.PathLike[str] | None = None,
    enable_fx_minifier_logging: bool = False,
    flags: Flags = (),
) -> Generator[Culprit, None, None]:
    """Yields a smallest subgraph for each fault that stops the conversion, as soon as it is found.

    With `runtime_errors`, a converted model that fails to run counts too. `converter` is a name or a pipeline
    file: by default litert-torch if this Python has it, or else the built-in one. A culprit of more than
    `max_granularity` nodes comes with a warning. `enable_fx_minifier_logging` prints each trial. `flags` go
    to the command line.
    """
    if max_granularity is not None and (type(max_granularity) is not int or max_granularity < 1):
        raise ValueError(f"max_granularity must be a whole number from 1 up, not {max_granularity!r}")
    default = "litert-torch" if _installed_module("litert-torch") else "builtin"
    name = default if converter is None else os.fspath(converter)
    choice = ["--converter", name, *(os.fspath(flag) for flag in flags)]
    names_python = any(flag.partition("=")[0] == "--python" for flag in choice)
    if not names_python and (_installed_module(name) or name.endswith(".py")):
        choice += ["--python", sys.executable]
    package = _installed_module(name) if name == "litert-torch" and not flags else None

    until = ["--until", "run" if runtime_errors else "convert"]
    events = search(model_or_program, args, [*choice, *until], logs=enable_fx_minifier_logging)
    with contextlib.closing(events):
        for event in events:
            if max_granularity is not None and len(event["nodes"]) > max_granularity:
                warnings.warn(
                    f"a culprit needs {len(event['nodes'])} nodes, which is more than max_granularity",
                    stacklevel=2,
                )
            yield Culprit(
                *load_subgraph(event["file"]),
                nodes=event["nodes"],
                kind=event["kind"],
                message=event["message"],
                _litert_package=package,
                _flags=choice,
            )


def search_model(
    predicate: Callable[[torch.fx.GraphModule, tuple[Any, ...]], object],
    model_or_program: torch.nn.Module | torch.export.ExportedProgram,
    args: Arguments | None = None,
    *,
    flags: Flags = (),
) -> Generator[SearchResult, None, None]:
    """Yields minimal subgraphs for which `predicate(graph_module, inputs)` is true, until the rest has none.

    The predicate runs in this process, on a fresh copy of each candidate.
    """
    if not callable(predicate) or isinstance(predicate, torch.nn.Module):
        raise TypeError("the first argument is the predicate, a function of a graph module and its inputs")
    events = search(model_or_program, args, flags, holds=lambda file: bool(predicate(*load_subgraph(file))))
    with contextlib.closing(events):
        for event in events:
            yield SearchResult(*load_subgraph(event["file"]), nodes=event["nodes"])


def _installed_module(converter: str) -> str | None:
    return next((name for name in _MODULES.get(converter, ()) if importlib.util.find_spec(name)), None)
