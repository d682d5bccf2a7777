"""Runs a .pte on the ExecuTorch runtime, knowing nothing of it but the file."""

from __future__ import annotations

import inspect
import os
import re
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from flatbuffers import number_types
from flatbuffers.table import Table

from fxsleuth.workers.converters.executorch_errors import explain_run_failure
from fxsleuth.workers.job import Call
from fxsleuth.workers.protocol import SetupError

Execute = Callable[[Sequence[torch.Tensor], int], list[torch.Tensor]]

# Positions of fields, and codes of the KernelTypes union, in ExecuTorch's program.fbs.
PROGRAM_PLANS, PLAN_NAME, PLAN_VALUES, PLAN_INPUTS, VALUE_TYPE, VALUE, TENSOR_DIM_ORDER = 1, 0, 2, 3, 0, 1, 3
TENSOR, STRING = 5, 6
SCALARS = {2: number_types.Int64Flags, 3: number_types.BoolFlags, 4: number_types.Float64Flags}
LOG_LINE = re.compile(r"\[?(\w+\.(?:cpp|h)):\d+\] (.+)")
#: Older releases log this for every program.
NOTICE = "verification requested but not available"


def run(call: Call) -> Sequence[Any]:
    try:
        return load_method(call.artifact, call.method)(call.inputs, call.output_count)
    except RuntimeError as error:
        explain_run_failure(error, call.artifact, call.method)
        raise


def load_method(artifact: Path, name: str) -> Execute:
    # Not at the top: executorch_lowering says what to do about a release that lacks it.
    from executorch.runtime import Runtime

    load, contents, keywords = Runtime.get().load_program, artifact.read_bytes(), {}
    candidates = [artifact.with_suffix(".ptd"), artifact.with_name("_default_external_constant.ptd")]
    if data := next((path for path in candidates if path.exists()), None):
        if "data_path" not in inspect.signature(load).parameters:
            raise SetupError(
                f"this ExecuTorch cannot load {data.name} from Python; keep the weights in the .pte"
            )
        keywords["data_path"] = str(data)
    program = explained(lambda: load(contents, **keywords))
    names = sorted(program.method_names)
    name = name or (names[0] if len(names) == 1 else "forward")
    if name not in names:
        raise SetupError(
            f"{artifact.name} has no method {name}; choose one of {', '.join(names)} with --method"
        )
    method = explained(lambda: program.load_method(name))

    def execute(inputs: Sequence[torch.Tensor], output_count: int) -> list[torch.Tensor]:
        arguments = arguments_for(input_values(contents, name), inputs)
        outputs = [value for value in explained(lambda: method.execute(arguments)) if torch.is_tensor(value)]
        # The inputs that the program changes come first among its outputs.
        changed = len(outputs) - output_count
        return [output.clone() for output in (outputs[changed:] if 0 < changed <= len(inputs) else outputs)]

    # The method reads from the program's memory without keeping it alive.
    execute.program = program  # type: ignore[attr-defined]
    return execute


def explained(action: Callable[[], Any]) -> Any:
    """The runtime raises only an error code and logs the reason, so a failure is repeated to read the log.

    The first attempt logs as usual, since it may abort.
    """
    try:
        return action()
    except RuntimeError as error:
        failure = error
    sys.stderr.flush()
    with tempfile.TemporaryFile("w+", errors="replace") as log, os.fdopen(os.dup(2)) as saved:
        os.dup2(log.fileno(), 2)
        try:
            action()
        except RuntimeError:
            sys.stderr.flush()
        finally:
            os.dup2(saved.fileno(), 2)
        log.seek(0)
        reasons = [f"{file}: {text}" for file, text in LOG_LINE.findall(log.read()) if NOTICE not in text]
    raise RuntimeError("\n".join([*reasons, str(failure)])) from None


def arguments_for(values: list[tuple[int, Table]], tensors: Sequence[torch.Tensor]) -> list[object]:
    """Lays each tensor out as the method expects, and supplies the constants that export fixed."""
    expected = sum(kind == TENSOR for kind, _ in values)
    if expected != len(tensors):
        raise SetupError(
            f"the .pte takes {expected} tensors and the model {len(tensors)}; check that they match"
        )
    given = iter(tensors)
    arguments: list[object] = []
    for kind, value in values:
        if kind == TENSOR:
            arguments.append(laid_out(next(given), numbers(value, TENSOR_DIM_ORDER, number_types.Uint8Flags)))
        elif kind == STRING:
            arguments.append(text(value, 0))
        else:
            arguments.append(scalar(value, 0, SCALARS[kind]) if kind in SCALARS else None)
    return arguments


def laid_out(tensor: torch.Tensor, dim_order: list[int]) -> torch.Tensor:
    if len(dim_order) != tensor.dim():
        return tensor.contiguous()  # The runtime reports the wrong rank.
    # The bindings refuse most orders. Disguising one as contiguous would trade that error for wrong numbers.
    return torch.empty_permuted(tensor.shape, dim_order, dtype=tensor.dtype).copy_(tensor)


def input_values(contents: bytes, method: str) -> list[tuple[int, Table]]:
    """The runtime's metadata has no dimension orders, and ExecuTorch's own reader decodes every weight."""
    program = Table(contents, Table(contents, 0).Indirect(0))
    plan = next(plan for plan in tables(program, PROGRAM_PLANS) if text(plan, PLAN_NAME) == method)
    values = tables(plan, PLAN_VALUES)
    inputs = [values[index] for index in numbers(plan, PLAN_INPUTS, number_types.Int32Flags)]
    return [
        (scalar(value, VALUE_TYPE, number_types.Uint8Flags), child(value, value.Pos + offset(value, VALUE)))
        for value in inputs
    ]


def offset(table: Table, field: int) -> int:
    return int(table.Offset(4 + 2 * field))


def child(table: Table, position: int) -> Table:
    return Table(table.Bytes, table.Indirect(position))


def scalar(table: Table, field: int, flags: Any) -> Any:
    start = offset(table, field)
    return table.Get(flags, table.Pos + start) if start else flags.py_type(0)


def text(table: Table, field: int) -> str:
    start = offset(table, field)
    return str(table.String(table.Pos + start).decode()) if start else ""


def numbers(table: Table, field: int, flags: Any) -> list[int]:
    start = offset(table, field)
    return list(table.GetVectorAsNumpy(flags, start).tolist()) if start else []


def tables(table: Table, field: int) -> list[Table]:
    start = offset(table, field)
    return [child(table, table.Vector(start) + 4 * i) for i in range(table.VectorLen(start))] if start else []
