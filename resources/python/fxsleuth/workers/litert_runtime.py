"""Runs .tflite files on LiteRT's interpreter, as an application would."""

from __future__ import annotations

import contextlib
import importlib
import platform
from pathlib import Path
from typing import Any

import ai_edge_litert
import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from numpy.typing import NDArray

from fxsleuth.workers.data_transfer import export_arrays, import_arrays
from fxsleuth.workers.io_conventions import Arrays, run_in_torch_order, without_updated_inputs
from fxsleuth.workers.litert_file import Method, find_method, open_model
from fxsleuth.workers.ports import allows_shape, dequantised, quantised
from fxsleuth.workers.protocol import Handler, Message, SendEvent, failure_of

Array = NDArray[Any]

# The interpreter passes bfloat16 only once NumPy knows the type. Old releases come without the package.
with contextlib.suppress(ImportError):
    importlib.import_module("ml_dtypes")


def stored(array: Array, slot: Message) -> Array:
    """The input as the artifact takes it. What a narrower type costs shows in the comparison."""
    sizes = slot["shape_signature"].tolist()
    if not allows_shape(sizes, array.shape):
        raise ValueError(
            f"the artifact takes an input of shape {sizes}, but the program has {list(array.shape)}"
        )
    scale, zero_point = slot["quantization"]
    if scale and array.dtype.kind == "f" and np.issubdtype(slot["dtype"], np.integer):
        return quantised(array, scale, zero_point, slot["dtype"])
    return np.asarray(array, slot["dtype"], order="C")


def real(array: Array, slot: Message) -> Array:
    """The numbers that a quantised output stands for."""
    scale, zero_point = slot["quantization"]
    if not scale or array.dtype.kind not in "iu":
        return array
    return dequantised(array, scale, zero_point)


def invoke_primary(interpreter: Interpreter, method: Method, inputs: Arrays) -> list[Array]:
    slots = {slot["index"]: slot for slot in interpreter.get_input_details()}
    arrays = {
        index: stored(array, slots[index]) for (index, _), array in zip(method.inputs, inputs, strict=True)
    }
    for index, array in arrays.items():
        if array.shape != tuple(slots[index]["shape"]):
            interpreter.resize_tensor_input(index, array.shape)
    interpreter.allocate_tensors()
    # The interpreter refuses to touch a tensor with no elements, since it has no buffer.
    for index, array in arrays.items():
        if array.size > 0:
            interpreter.set_tensor(index, array)
    interpreter.invoke()
    slots = {slot["index"]: slot for slot in interpreter.get_output_details()}
    return [
        real(
            interpreter.get_tensor(slot["index"])
            if all(slot["shape"])
            else np.empty(slot["shape"], slot["dtype"]),
            slot,
        )
        for slot in (slots[index] for index, _ in method.outputs)
    ]


def invoke_signature(interpreter: Interpreter, method: Method, inputs: Arrays) -> list[Array]:
    runner = interpreter.get_signature_runner(method.key)
    slots = runner.get_input_details()
    outputs = runner(
        **{name: stored(array, slots[name]) for (_, name), array in zip(method.inputs, inputs, strict=True)}
    )
    slots = runner.get_output_details()
    return [real(outputs[name], slots[name]) for _, name in method.outputs]


def invoke(
    artifact: str,
    inputs: list[Array],
    method_name: str = "",
    *,
    delegated: bool = True,
    output_count: int | None = None,
) -> list[Array]:
    resolver = OpResolverType.AUTO if delegated else OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    # This verifies the file, so it comes before we read it. A new one also starts any state afresh.
    interpreter = Interpreter(model_path=artifact, experimental_op_resolver_type=resolver)
    model = open_model(Path(artifact))
    method = find_method(model, method_name)
    if len(method.inputs) != len(inputs):
        raise ValueError(f"the artifact takes {len(method.inputs)} inputs, but the program has {len(inputs)}")
    # Only a signature's runner reaches the other subgraphs, but it cannot pass empty tensors.
    call = invoke_primary if method.subgraph == 0 else invoke_signature
    outputs = run_in_torch_order(model, inputs, lambda arrays: call(interpreter, method, arrays))
    return without_updated_inputs(outputs, [name for _, name in method.outputs], output_count)


def run(request: Message, _: SendEvent) -> Message:
    inputs = import_arrays(request["inputs"])
    try:
        outputs = invoke(
            request["artifact"],
            inputs,
            request.get("method", ""),
            delegated=request.get("delegated", True),
            output_count=request.get("output_count"),
        )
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
