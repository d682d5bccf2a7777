"""ExecuTorch with no delegate: every operator runs on one of the runtime's own kernels."""

from __future__ import annotations

from fxsleuth.workers.converters.executorch_lowering import COMMON_OPTIONS, PACKAGES, lower, write_artifact
from fxsleuth.workers.converters.executorch_runtime import run
from fxsleuth.workers.converters.executorch_stages import Observer
from fxsleuth.workers.job import Job

__all__ = ["OPTIONS", "PACKAGES", "convert", "run"]

OPTIONS = COMMON_OPTIONS


def convert(job: Job) -> None:
    with Observer(job) as observer:
        write_artifact(lower(job, [], observer), job.artifact)
        observer.capture_artifact()
