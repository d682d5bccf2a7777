"""Says which distributions an environment has, without importing them."""

from __future__ import annotations

import importlib.metadata
import platform
from collections.abc import Iterable

from fxsleuth.workers.protocol import Handler, Message

#: Names under which a distribution was or is also published.
ALIASES = {"litert-torch": ["ai-edge-torch"], "onnxruntime": ["onnxruntime-gpu"]}


def versions_of(packages: Iterable[str]) -> Message:
    found = {"python": platform.python_version()}
    for package in packages:
        for name in [package, *ALIASES.get(package, []), f"{package}-nightly"]:
            try:
                found[package] = importlib.metadata.version(name)
                break
            except importlib.metadata.PackageNotFoundError:
                continue
    return found


HANDLERS: dict[str, Handler] = {"versions": lambda request, _: versions_of(request["packages"])}
