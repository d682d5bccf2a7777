"""Runs a .onnx file on ONNX Runtime's CPU provider."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import onnxruntime
import torch
from onnxruntime.capi.onnxruntime_pybind11_state import InvalidProtobuf

from fxsleuth.workers.protocol import SetupError, first_line

#: The key in a model's metadata for the places of the outputs that are complex in PyTorch.
COMPLEX_OUTPUTS = "fxsleuth.complex_outputs"
ONNX_BFLOAT16 = 16
ERRORS_ONLY = 3

_latest_stamps: dict[Path, dict[str, str]] = {}


def remember_stamps(artifact: Path, stamps: dict[str, str]) -> None:
    """Lets an error that names a node of this model blame the user's."""
    _latest_stamps.clear()
    _latest_stamps[artifact] = stamps


def run(artifact: Path, inputs: Sequence[torch.Tensor], *, optimises: bool) -> list[torch.Tensor]:
    try:
        return run_session(open_session(artifact, optimises), inputs)
    except InvalidProtobuf as error:
        raise SetupError(
            f"{artifact.name} is damaged or is not an ONNX model ({first_line(error)}); convert it again"
        ) from error
    except SetupError:
        raise
    except Exception as error:
        stamps = _latest_stamps.get(artifact, {})
        named = [stamps[word] for word in re.findall(r"\w+", str(error)) if word in stamps]
        if named:
            error.args = (f"{error}\n{named[0]}",)
        raise


def open_session(artifact: Path, optimises: bool) -> Any:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = ERRORS_ONLY
    options.intra_op_num_threads = torch.get_num_threads()
    if not optimises:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(str(artifact), options, providers=["CPUExecutionProvider"])


def run_session(session: Any, inputs: Sequence[torch.Tensor]) -> list[torch.Tensor]:
    names = [port.name for port in session.get_inputs()]
    if len(names) != len(inputs):
        raise SetupError(
            f"the artifact takes {len(names)} inputs and the model {len(inputs)}; "
            "give the artifact that was converted from this model"
        )
    feeds = {name: to_runtime(tensor) for name, tensor in zip(names, inputs, strict=True)}
    outputs = [from_runtime(value) for value in session.run_with_ort_values(None, feeds)]
    for place in map(int, session.get_modelmeta().custom_metadata_map.get(COMPLEX_OUTPUTS, "").split()):
        if outputs[place].shape[-1:] == (2,):
            outputs[place] = torch.view_as_complex(outputs[place])
    return outputs


def to_runtime(tensor: torch.Tensor) -> Any:
    tensor = (torch.view_as_real(tensor) if tensor.is_complex() else tensor).detach().contiguous()
    if tensor.dtype == torch.bfloat16:
        bits = tensor.view(torch.uint16).numpy()
        return onnxruntime.OrtValue.ortvalue_from_numpy_with_onnx_type(bits, ONNX_BFLOAT16)
    return onnxruntime.OrtValue.ortvalue_from_numpy(tensor.numpy())


def from_runtime(value: Any) -> torch.Tensor:
    # NumPy has no bfloat16.
    if value.data_type() == "tensor(bfloat16)":
        return torch.utils.dlpack.from_dlpack(value._get_c_value()).clone()
    return torch.from_numpy(value.numpy().copy())
