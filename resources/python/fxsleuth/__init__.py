"""Exports a PyTorch model for fxsleuth, and opens or searches it there. The manual is docs/python.md."""

import importlib
from typing import TYPE_CHECKING

from fxsleuth.errors import Error, ExportError

__all__ = [
    "Culprit",
    "Error",
    "ExportError",
    "Recording",
    "SearchResult",
    "find_binary",
    "find_culprits",
    "record_inputs",
    "save",
    "search_model",
    "show",
]

if TYPE_CHECKING:
    from fxsleuth.binary import find_binary
    from fxsleuth.recording import Recording, record_inputs
    from fxsleuth.results import Culprit, SearchResult
    from fxsleuth.saving import save
    from fxsleuth.searching import find_culprits, search_model
    from fxsleuth.window import show
else:
    # The workers are in this package too, and must start without importing torch.
    _MODULES = {
        "Culprit": "results",
        "Recording": "recording",
        "SearchResult": "results",
        "find_binary": "binary",
        "find_culprits": "searching",
        "record_inputs": "recording",
        "save": "saving",
        "search_model": "searching",
        "show": "window",
    }

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module 'fxsleuth' has no attribute {name!r}")
        try:
            return getattr(importlib.import_module(f"fxsleuth.{_MODULES[name]}"), name)
        except ModuleNotFoundError as error:
            if error.name != "torch":
                raise
            raise ImportError(f"fxsleuth.{name} needs torch 2.5 or later; pip install torch") from error

    def __dir__():
        return sorted({*globals(), *__all__})
