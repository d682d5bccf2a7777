"""torch.onnx.export with dynamo, and ONNX Runtime."""

from __future__ import annotations

import contextlib
import inspect
from collections.abc import Iterator, Sequence
from typing import Any
from unittest import mock

import torch
import torch.onnx

from fxsleuth.workers.converters import onnx_runtime
from fxsleuth.workers.converters.onnx_stages import ModelStages, remove_stamps
from fxsleuth.workers.job import Call, Job
from fxsleuth.workers.protocol import SetupError

PACKAGES = ["onnx", "onnxscript", "onnx-ir", "onnxruntime"]
OPTIONS: dict[str, str] | None = {
    "opset_version": "the ONNX opset to target (default: the exporter's)",
    "optimize": "True or False: run the exporter's optimiser (default: True)",
    "external_data": "True or False: put the weights in a file beside the model (default: only if too large)",
}

if "optimize" not in inspect.signature(torch.onnx.export).parameters:
    raise SetupError(
        f"torch {torch.__version__} is too old to export with dynamo, which needs 2.6; "
        "run `fxsleuth converters install onnx` and leave out --python"
    )


def convert(job: Job) -> None:
    if len(job.programs) > 1:
        raise SetupError("an ONNX model has one method; choose it with --method")
    check_options(job.options)
    with capturing_decomposition(job) if job.is_observed else contextlib.nullcontext():
        # Optimising is the exporter's last step, so doing it apart gives the same model.
        exported: Any = torch.onnx.export(
            job.program,
            (),
            dynamo=True,
            optimize=False,
            verbose=False,
            opset_version=job.options.get("opset_version"),
        )
    mark_complex_outputs(job, exported.model)
    stages = ModelStages(job)
    stages.capture("translated", exported.model)

    if job.options.get("optimize", True):
        if job.report_rung is not None:
            job.report_rung("translated", lambda: save_and_run_plainly(job, exported))
        job.begin("optimise")
        exported.optimize()
        stages.capture("optimised", exported.model)

    job.begin("save")
    onnx_runtime.remember_stamps(job.artifact, remove_stamps(exported.model))
    save(job, exported)
    if job.report_rung is not None:
        job.report_rung("artifact without the runtime's optimisations", lambda: run_plainly(job))


def run(call: Call) -> Sequence[Any]:
    return onnx_runtime.run(call.artifact, call.inputs, optimises=True)


def check_options(options: dict[str, Any]) -> None:
    for name, value in options.items():
        kind, expected = (int, "a whole number") if name == "opset_version" else (bool, "True or False")
        if type(value) is not kind:
            raise SetupError(f"the option {name} takes {expected}, not {value}")


@contextlib.contextmanager
def capturing_decomposition(job: Job) -> Iterator[None]:
    try:
        from torch.onnx._internal.exporter import _core

        prepare = _core._prepare_exported_program_for_export
    except (ImportError, AttributeError):
        job.warn(f"the stage decomposed is unavailable with torch {torch.__version__}")
        prepare = None
    if prepare is None:
        yield
        return

    def prepare_and_capture(*args: Any, **kwargs: Any) -> Any:
        program = prepare(*args, **kwargs)
        job.capture("decomposed", program)
        return program

    with mock.patch.object(_core, "_prepare_exported_program_for_export", prepare_and_capture):
        yield


def mark_complex_outputs(job: Job, model: Any) -> None:
    """The exporter makes them real, with a last axis of two, and leaves no sign of that."""
    examples = {node.name: node.meta.get("val") for node in job.program.graph.nodes}
    outputs = [examples.get(name) for name in job.program.graph_signature.user_outputs if name is not None]
    places = [
        i for i, output in enumerate(outputs) if isinstance(output, torch.Tensor) and output.is_complex()
    ]
    if places:
        model.metadata_props[onnx_runtime.COMPLEX_OUTPUTS] = " ".join(map(str, places))


def save(job: Job, exported: Any) -> None:
    """The exporter moves the weights out by itself when they near protobuf's limit."""
    job.artifact.with_name(f"{job.artifact.name}.data").unlink(missing_ok=True)
    exported.save(job.artifact, external_data=job.options.get("external_data", False))


def run_plainly(job: Job) -> Sequence[Any]:
    return onnx_runtime.run(job.artifact, job.inputs, optimises=False)


def save_and_run_plainly(job: Job, exported: Any) -> Sequence[Any]:
    save(job, exported)
    return run_plainly(job)
