"""A user's own pipeline: one file with `convert(program, **options)` and `run(artifact, inputs)`."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from fxsleuth.workers.job import Call, Job
from fxsleuth.workers.protocol import SetupError
from fxsleuth.workers.user_modules import import_once

PACKAGES: list[str] = []
OPTIONS = None

FILE = sys.argv[2]
pipeline = import_once(FILE)
if not callable(getattr(pipeline, "convert", None)):
    raise SetupError(f"{FILE} has no function convert(program); add one that returns the artifact's bytes")


def call_users(name: str, /, *args: Any, **kwargs: Any) -> Any:
    function = getattr(pipeline, name)
    try:
        inspect.signature(function).bind(*args, **kwargs)
    except TypeError as error:
        raise SetupError(
            f"{name} in {Path(FILE).name} cannot be called: {error}; mend its parameters"
        ) from error
    return function(*args, **kwargs)


def convert(job: Job) -> None:
    if len(job.programs) > 1:
        raise SetupError("a pipeline file converts one program; choose it with --method")
    artifact = call_users("convert", job.program, **job.options)
    if not isinstance(artifact, bytes | bytearray | memoryview):
        raise SetupError(
            f"convert in {Path(FILE).name} returned a {type(artifact).__name__}; make it return bytes"
        )
    job.artifact.write_bytes(artifact)


def run(call: Call) -> Sequence[Any]:
    if not callable(getattr(pipeline, "run", None)):
        raise SetupError(f"{FILE} has no function run(artifact, inputs); add one, or use --predicate convert")
    outputs = call_users("run", call.artifact.read_bytes(), call.inputs)
    return [leaf for leaf in torch.utils._pytree.tree_leaves(outputs) if hasattr(leaf, "shape")]
