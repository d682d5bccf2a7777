"""Runs .tflite files on LiteRT's interpreter, with its default delegate, as an application would."""

from __future__ import annotations

import platform
from typing import Any

import ai_edge_litert
import numpy as np
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import NDArray

from fxsleuth.workers.data_transfer import export_arrays, import_arrays
from fxsleuth.workers.protocol import Handler, Message, SendEvent, failure_of


def invoke(artifact: str, inputs: list[NDArray[Any]]) -> list[NDArray[Any]]:
    interpreter = Interpreter(model_path=artifact)
    interpreter.allocate_tensors()
    slots = interpreter.get_input_details()
    if len(slots) != len(inputs):
        raise ValueError(f"the artifact takes {len(slots)} inputs, but the program has {len(inputs)}")
    # The interpreter refuses to touch a tensor with no elements, since it has no buffer.
    for slot, array in zip(slots, inputs, strict=True):
        if array.size > 0:
            # A converter may narrow a type; what that costs shows in the comparison.
            interpreter.set_tensor(slot["index"], array.astype(slot["dtype"]))
    interpreter.invoke()
    return [
        interpreter.get_tensor(slot["index"])
        if all(slot["shape"])
        else np.empty(slot["shape"], slot["dtype"])
        for slot in interpreter.get_output_details()
    ]


def run(request: Message, _: SendEvent) -> Message:
    inputs = import_arrays(request["inputs"])
    try:
        outputs = invoke(request["artifact"], inputs)
    except (RuntimeError, ValueError, MemoryError) as error:
        return failure_of(error, "run")
    return {"outputs": export_arrays(outputs, request["outputs_file"])}


def versions(_request: Message, _: SendEvent) -> Message:
    return {
        "python": platform.python_version(),
        "numpy": np.__version__,
        "ai-edge-litert": getattr(ai_edge_litert, "__version__", "unknown"),
    }


HANDLERS: dict[str, Handler] = {"run": run, "versions": versions}
