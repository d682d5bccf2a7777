"""Finds the fxsleuth program."""

import importlib.metadata
import json
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlparse

from fxsleuth.errors import Error


def find_binary() -> Path:
    """The program that FXSLEUTH names, or else one on the PATH, beside this Python or in the checkout."""
    if named := os.environ.get("FXSLEUTH"):
        if found := shutil.which(named):
            return Path(found).absolute()
        raise Error(f"FXSLEUTH is {named!r}, which is not a program; correct it or unset it")
    builds = (str(checkout / "build/release/bin/fxsleuth") for checkout in _checkouts())
    for candidate in ("fxsleuth", str(Path(sys.prefix, "bin/fxsleuth")), *builds):
        if found := shutil.which(candidate):
            return Path(found).absolute()
    raise Error(
        "cannot find the fxsleuth program; in a checkout of fxsleuth, run ./dev build for "
        "build/release/bin/fxsleuth or ./dev package for a conda package, then put the program on the PATH "
        "or set FXSLEUTH to it"
    )


def _checkouts() -> Iterator[Path]:
    """The checkout that this package lies in, and the one that pip installed it from."""
    packages = Path(__file__).resolve().parents[1]
    if packages.parts[-2:] == ("resources", "python"):
        yield packages.parents[1]
    for distribution in importlib.metadata.distributions(name="fxsleuth", path=[str(packages)]):
        origin = urlparse(json.loads(distribution.read_text("direct_url.json") or "{}").get("url", ""))
        if origin.scheme == "file":
            yield Path(unquote(origin.path))
