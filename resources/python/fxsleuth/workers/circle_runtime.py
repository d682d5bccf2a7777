"""Runs .circle files on onert. It does not need torch."""

from __future__ import annotations

import contextlib
import os
import re
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from fxsleuth.workers import circle_file
from fxsleuth.workers.data_transfer import export_arrays, import_arrays
from fxsleuth.workers.io_conventions import run_in_torch_order, without_updated_inputs
from fxsleuth.workers.packages import versions_of
from fxsleuth.workers.ports import allows_shape, dequantised, quantised
from fxsleuth.workers.protocol import Handler, Message, SendEvent, SetupError, failure_of

STDERR = 2
NEXT_STEP = "give the artifact that was converted from this model"


class OnertError(Exception):
    """What onert logged, since its exceptions give only a status."""


def run_on_onert(
    artifact: Path, inputs: Sequence[Any], marks_in: Callable[[str], str] = lambda _: ""
) -> list[Any]:
    """An error ends with what `marks_in` finds in the name of the failing operator's result."""
    # Converting needs no runtime, so an environment without one still serves for that.
    from onert import infer

    content = np.memmap(artifact, mode="r") if artifact.stat().st_size else b""
    if bytes(content[4:8]) != b"CIR0":
        raise SetupError(f"{artifact.name} is not a Circle model; {NEXT_STEP}")

    def execute(arrays: list[Any]) -> list[Any]:
        with tempfile.TemporaryDirectory() as folder:
            # onert tells the format by the file's name.
            link = Path(folder, "model.circle")
            link.symlink_to(artifact.resolve())

            def attempt() -> list[Any]:
                session = infer.session(str(link))
                if all(size >= 0 for info in session.get_inputs_tensorinfo() for size in info.dims):
                    # The binding sets the shapes even when they are static, and cannot do that for uint8.
                    session._update_inputs_tensorinfo = lambda _: None
                return [np.array(output) for output in session.infer(arrays)]

            try:
                return attempt()
            except Exception as error:
                raise OnertError(explain(log_of(attempt), str(error), content, marks_in)) from None

    return run_through_ports(content, inputs, execute)


def run_through_ports(
    content: Any, inputs: Sequence[Any], execute: Callable[[list[Any]], Sequence[Any]]
) -> list[Any]:
    """TICO folds the first and last quantisation steps into the model's ports, so they are ours to do."""
    model = circle_file.view(content)
    graph = model.Subgraphs(0)
    if graph.InputsLength() != len(inputs):
        raise SetupError(
            f"the artifact takes {graph.InputsLength()} inputs and the model {len(inputs)}; {NEXT_STEP}"
        )

    def run_as_stored(arrays: Sequence[Any]) -> list[Any]:
        outputs = execute(
            [to_port(array, graph.Tensors(graph.Inputs(i)), i) for i, array in enumerate(arrays)]
        )
        return [
            from_port(np.array(array), graph.Tensors(graph.Outputs(i))) for i, array in enumerate(outputs)
        ]

    return run_in_torch_order(model, inputs, run_as_stored)


def quantisation_of(port: Any) -> tuple[float, int] | None:
    parameters = port.Quantization()
    if parameters is None or parameters.ScaleLength() != 1:
        return None
    return parameters.Scale(0), parameters.ZeroPoint(0) if parameters.ZeroPointLength() else 0


def to_port(array: Any, port: Any, place: int) -> Any:
    """onert casts and reshapes whatever it is given, without a word."""
    sizes = [port.ShapeSignature(axis) for axis in range(port.ShapeSignatureLength())]
    sizes = sizes or [port.Shape(axis) for axis in range(port.ShapeLength())]
    if not allows_shape(sizes, array.shape):
        raise SetupError(
            f"input {place} is {sizes} in the artifact and {list(array.shape)} in the model; {NEXT_STEP}"
        )
    if (quantisation := quantisation_of(port)) and array.dtype.kind == "f":
        return quantised(array, *quantisation, circle_file.TYPE_NAMES[port.Type()].lower())
    return np.asarray(array, order="C")


def from_port(array: Any, port: Any) -> Any:
    if quantisation := quantisation_of(port):
        return dequantised(array, *quantisation)
    return array


def log_of(attempt: Callable[[], object]) -> str:
    """Repeats a failed run to read its native output. Diverting the first would lose the log of a crash."""
    sys.stderr.flush()
    original = os.dup(STDERR)
    with tempfile.TemporaryFile() as log:
        os.dup2(log.fileno(), STDERR)
        try:
            with contextlib.suppress(Exception):
                attempt()
        finally:
            os.dup2(original, STDERR)
            os.close(original)
        log.seek(0)
        return log.read().decode(errors="replace")


def explain(log: str, status: str, content: Any, marks_in: Callable[[str], str]) -> str:
    """Starts with the logged reason, and ends with the marks of the first operator of the kind it names."""
    reasons = [line for line in log.splitlines() if line.startswith("Error")] or log.strip().splitlines()
    if not reasons:
        return status
    words = {word.replace("_", "").upper() for word in re.findall(r"\w+", reasons[0])}
    marks = ""
    with contextlib.suppress(Exception):  # The reason may be that the file is damaged.
        model = circle_file.unpack(content)
        graph = model.subgraphs[0]
        named = (op for op in graph.operators if circle_file.kind_of(model, op).replace("_", "") in words)
        marks = marks_in(circle_file.tensor_names(graph)[next(named).outputs[0]])
    return "\n".join([*reasons, status + marks])


def run(request: Message, _: SendEvent) -> Message:
    artifact = Path(request["artifact"])
    try:
        outputs = run_on_onert(artifact, import_arrays(request["inputs"]))
    except (OnertError, MemoryError) as error:
        return failure_of(error, "run")
    graph = circle_file.view(np.memmap(artifact, mode="r")).Subgraphs(0)
    names = [
        (graph.Tensors(graph.Outputs(i)).Name() or b"").decode(errors="replace") for i in range(len(outputs))
    ]
    outputs = without_updated_inputs(outputs, names, request.get("output_count"))
    return {"outputs": export_arrays(outputs, request["outputs_file"])}


def versions(_request: Message, _: SendEvent) -> Message:
    return versions_of(["onert", "circle-schema"])


HANDLERS: dict[str, Handler] = {"run": run, "versions": versions}
