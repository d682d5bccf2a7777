"""ExecuTorch with the XNNPACK delegate."""

from __future__ import annotations

import dataclasses
from typing import Any

# First, because it refuses a release in which the imports after it would fail.
from fxsleuth.workers.converters.executorch_lowering import (  # isort: skip
    COMMON_OPTIONS,
    PACKAGES,
    keywords_of,
    lower,
    named,
    write_artifact,
)

from executorch.backends.xnnpack.partition import config, xnnpack_partitioner
from torch.export.graph_signature import OutputKind, OutputSpec, TensorArgument

from fxsleuth.workers.converters.executorch_delegate_origins import follow_xnnpack
from fxsleuth.workers.converters.executorch_runtime import load_method, run
from fxsleuth.workers.converters.executorch_stages import Observer
from fxsleuth.workers.job import Job
from fxsleuth.workers.protocol import first_line

__all__ = ["OPTIONS", "PACKAGES", "convert", "run"]

OPTIONS = {
    **COMMON_OPTIONS,
    "partitioner": "partitioner.KEY is a keyword of XnnpackPartitioner, such as partitioner.per_op_mode=True",
}
PORTABLE_RUNG = "artifact without the delegate"


def convert(job: Job) -> None:
    partitioner = make_partitioner(job)
    with Observer(job) as observer:
        if job.stages_folder is not None:
            follow_xnnpack(observer)
        write_artifact(lower(job, [partitioner], observer), job.artifact)
        observer.capture_artifact()
    if job.report_rung is not None:
        report_portable_rung(job)


def make_partitioner(job: Job) -> Any:
    keywords = keywords_of(job, "partitioner")
    choices = {
        "config_precisions": dict(xnnpack_partitioner.ConfigPrecisionType.__members__),
        "configs": {kind.__name__: kind for kind in config.ALL_PARTITIONER_CONFIGS},
    }
    for key in keywords.keys() & choices.keys():
        keywords[key] = named(keywords[key], choices[key].get, f"one of {', '.join(choices[key])}")
    return xnnpack_partitioner.XnnpackPartitioner(**keywords)


def report_portable_rung(job: Job) -> None:
    assert job.report_rung is not None
    method = next(iter(job.programs))
    quiet = dataclasses.replace(
        job, programs={method: job.program}, stages_folder=None, report_rung=None, send_event=lambda _: None
    )
    artifact = job.artifact.with_name(f"portable-{job.artifact.name}")
    try:
        write_artifact(lower(quiet, [], Observer(quiet)), artifact)
        execute = load_method(artifact, method)
    except Exception as error:
        # The delegate takes operators that have no portable kernel, and that explains no failure of its own.
        job.warn(f"there is no {PORTABLE_RUNG} to compare with: {first_line(error)}")
    else:
        outputs = [spec for spec in job.program.graph_signature.output_specs if is_returned_tensor(spec)]
        job.report_rung(PORTABLE_RUNG, lambda: execute(job.inputs, len(outputs)))
    finally:
        artifact.unlink(missing_ok=True)
        artifact.with_suffix(".ptd").unlink(missing_ok=True)


def is_returned_tensor(spec: OutputSpec) -> bool:
    return spec.kind == OutputKind.USER_OUTPUT and isinstance(spec.arg, TensorArgument)
