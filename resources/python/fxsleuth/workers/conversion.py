"""Serves a converter's module: loads the programs, calls it, and tells its failures from our own."""

from __future__ import annotations

import ast
import gc
import importlib
import itertools
import os
import re
import sys
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import TracebackType
from typing import Any, Protocol

import torch
from torch.export.graph_signature import OutputKind, TensorArgument

from fxsleuth.workers.job import Call, Job
from fxsleuth.workers.loading import load_library, load_program
from fxsleuth.workers.packages import versions_of
from fxsleuth.workers.protocol import Handler, Message, SendEvent, SetupError, first_line
from fxsleuth.workers.provenance import Provenance, causes_of, tracebacks_of, without_stamps
from fxsleuth.workers.shortcuts import (
    spare_imports_from_collection,
    speed_up_decomposition,
    speed_up_kernel_swaps,
    speed_up_loading,
)
from fxsleuth.workers.torch_transfer import export_tensors, import_values
from fxsleuth.workers.user_modules import import_once

PACKAGE_FOLDER = str(Path(__file__).parents[1])
# Raised by a line of ours, these mean that we misused the converter. Any other comes from its native code.
PROGRAMMING_ERRORS = (AttributeError, LookupError, NameError, TypeError, AssertionError)
MOST_FRAMES = 12
#: For a program of this size, collecting garbage takes little time beside loading it.
LARGE_PROGRAM_BYTES = 256 << 20


class Converter(Protocol):
    """What a module in `converters` provides."""

    #: The distributions whose versions belong in a report.
    PACKAGES: Sequence[str]
    #: What `--option` takes, each with a line of help. None accepts anything.
    OPTIONS: dict[str, str] | None

    def convert(self, job: Job) -> None: ...

    def run(self, call: Call) -> Sequence[Any]:
        """Returns tensors or arrays, in the order of the program's flat user outputs."""


@dataclass
class Source:
    """What is known of the program that an artifact was converted from. Nothing, if the user brought it."""

    provenance: Provenance | None = None
    #: For each output, whether it is a tensor. Some converters also return sizes as tensors.
    is_tensor: Sequence[bool] = ()

    @staticmethod
    def of(job: Job) -> Source:
        if len(job.programs) > 1:
            return Source()
        specs = (s for s in job.program.graph_signature.output_specs if s.kind == OutputKind.USER_OUTPUT)
        return Source(job.provenance, [isinstance(spec.arg, TensorArgument) for spec in specs])


def parse_options(texts: Sequence[str], known: dict[str, str] | None) -> dict[str, Any]:
    options = {}
    for key, _, text in (item.partition("=") for item in texts):
        if known is not None and key.partition(".")[0] not in known:
            choices = "; ".join(f"{name}: {meaning}" for name, meaning in known.items()) or "none"
            raise SetupError(f"this converter has no option {key}; it has {choices}")
        try:
            options[key] = ast.literal_eval(text)
        except (ValueError, SyntaxError):
            options[key] = text
    return options


def describe_frames(frames: Sequence[TracebackType]) -> list[str]:
    """As "file.py:function", and the first with its line. Ours come and go with hooks, so are left out."""
    described: list[str] = []
    for frame in frames:
        code = frame.tb_frame.f_code
        if not code.co_filename.startswith(PACKAGE_FOLDER):
            generated = re.match(r"<.*?>", code.co_filename)
            file = generated[0] if generated else os.path.basename(code.co_filename)
            described.append(f"{file}:{code.co_name}" + ("" if described else f":{frame.tb_lineno}"))
    return described[:MOST_FRAMES]


def failure_reply(error: Exception, stage: str, provenance: Provenance | None = None) -> Message:
    """Raises instead if the fault is ours or the environment's."""
    first_cause = causes_of(error)[-1]
    if isinstance(error, SetupError):
        raise error
    if isinstance(first_cause, ImportError):
        raise SetupError(f"{first_line(first_cause)}; mend the environment of {sys.executable}") from error
    if isinstance(first_cause, OSError) and first_cause.errno in (28, 122):  # A full disk or quota.
        raise first_cause
    frames = tracebacks_of(error)
    if isinstance(first_cause, PROGRAMMING_ERRORS) and frames[0].tb_frame.f_code.co_filename.startswith(
        PACKAGE_FOLDER
    ):
        raise error
    sys.stderr.write(without_stamps("".join(traceback.format_exception(error))))
    # Wrappers say only that something failed; the first cause says what.
    messages = [str(link).strip() for link in reversed(causes_of(error))]
    name = type(first_cause).__name__
    failure: Message = {"stage": stage, "type": name, "message": without_stamps(messages[0] or name)}
    failure["frames"] = describe_frames(frames)
    if provenance is not None:
        failure["nodes"] = provenance.of_error(error) or provenance.in_text("\n".join(messages))
    return {"failure": failure}


def handlers_for(converter: Converter) -> dict[str, Handler]:
    speed_up_loading()
    speed_up_decomposition()
    speed_up_kernel_swaps()
    # Registers the PT2E operators, without which a quantised program does not load.
    importlib.import_module("torch.ao.quantization.fx._decomposed")
    latest: dict[Path, Source] = {}

    conversions = itertools.count()

    def convert(request: Message, send_event: SendEvent) -> Message:
        # By the second, the converter's lazy imports are done too.
        if next(conversions) == 1:
            spare_imports_from_collection()
        for library in request["libraries"]:
            load_library(library)
        for module in request["modules"]:
            import_once(module)
        job = Job(
            programs={entry["method"]: load_program(entry["path"]) for entry in request["programs"]},
            options=parse_options(request["options"], converter.OPTIONS),
            artifact=Path(request["artifact"]),
            provenance=Provenance(request["nodes"]),
            send_event=send_event,
            stages_folder=Path(request["stages_folder"]) if "stages_folder" in request else None,
        )
        latest.clear()
        latest[job.artifact] = Source.of(job)
        if "rungs_folder" in request:
            job.report_rung = rung_reporter(request["rungs_folder"], send_event, latest[job.artifact])
        if request["nodes"]:
            job.provenance.stamp(job.program)
        try:
            job.capture("loaded", job.program)
            job.begin("convert")
            converter.convert(job)
        except Exception as error:
            return failure_reply(error, job.stage, job.provenance)
        return {}

    def convert_and_release(request: Message, send_event: SendEvent) -> Message:
        size = sum(os.path.getsize(entry["path"]) for entry in request["programs"])
        reply = convert(request, send_event)
        # Graphs are cyclic, so their weights would otherwise stay while the next are loaded.
        if size > LARGE_PROGRAM_BYTES:
            gc.collect()
        return reply

    def run(request: Message, _: SendEvent) -> Message:
        inputs = [tensor.clone() for tensor in import_values(request["inputs"])]
        call = Call(Path(request["artifact"]), request["method"], inputs, request["output_count"])
        source = latest.get(call.artifact, Source())
        return execute(lambda: converter.run(call), request["outputs_file"], source)

    def versions(_request: Message, _: SendEvent) -> Message:
        return {**versions_of(converter.PACKAGES), "torch": str(torch.__version__)}

    return {"convert": convert_and_release, "run": run, "versions": versions}


def execute(run: Callable[[], Sequence[Any]], outputs_file: str, source: Source) -> Message:
    try:
        outputs = [torch.as_tensor(output) for output in run()]
    except Exception as error:
        return failure_reply(error, "run", source.provenance)
    if len(outputs) == len(source.is_tensor):
        outputs = list(itertools.compress(outputs, source.is_tensor))
    return {"outputs": export_tensors(outputs, outputs_file)}


def rung_reporter(
    folder: str, send_event: SendEvent, source: Source
) -> Callable[[str, Callable[[], Sequence[Any]]], None]:
    def report(name: str, run: Callable[[], Sequence[Any]]) -> None:
        outputs_file = os.path.join(folder, f"rung-{len(os.listdir(folder))}")
        send_event({"rung": name, **execute(run, outputs_file, source)})

    return report
