"""Imports what the user named on the command line."""

from __future__ import annotations

import functools
import importlib
import importlib.util
import sys
from pathlib import Path
from types import ModuleType

from fxsleuth.workers.protocol import SetupError, first_line


def import_file(path: Path) -> ModuleType:
    """As with `python FILE`, the file's neighbours can be imported."""
    sys.path.insert(0, str(path.parent))
    loaded = sys.modules.get(path.stem)
    if loaded is not None and getattr(loaded, "__file__", None) == str(path):
        return loaded
    name = path.stem if loaded is None else str(path)
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise ImportError("it is not Python source")
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])
    return sys.modules[name]


@functools.cache
def import_once(module: str) -> ModuleType:
    try:
        return import_file(Path(module)) if module.endswith(".py") else importlib.import_module(module)
    except (Exception, SystemExit) as error:
        raise SetupError(
            f"{sys.executable} cannot import {module}: {first_line(error)}; "
            "name an installed module or a .py file that loads, or choose another --python"
        ) from error
