"""Runs TICO's .circle files: on onert, or on the reference runtime that TICO has from 0.3 on."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from fxsleuth.workers import circle_runtime
from fxsleuth.workers.provenance import stamps_in


def as_arrays(tensors: Sequence[torch.Tensor]) -> list[Any]:
    return [tensor.detach().contiguous().numpy() for tensor in tensors]


def run_on_onert(artifact: Path, inputs: Sequence[torch.Tensor]) -> list[Any]:
    return circle_runtime.run_on_onert(artifact, as_arrays(inputs), stamps_in)


def run_on_reference(content: bytes, inputs: Sequence[torch.Tensor]) -> list[Any]:
    from tico.circle.runtime import run_circle

    return circle_runtime.run_through_ports(
        content, as_arrays(inputs), lambda arrays: run_circle(content, arrays).outputs
    )
