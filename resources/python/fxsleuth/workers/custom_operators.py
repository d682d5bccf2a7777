"""Runs single operators that only the user's modules define, for core/torch/python_kernels.cpp.

Arguments and results are nested lists whose leaves are positions in a flat list of values, which travels as
data_transfer.cpp describes it. The file of the operands is mapped, so that writes to them reach the caller.
"""

from __future__ import annotations

from typing import Any, BinaryIO

import torch

from fxsleuth.workers.operator_names import find_operator
from fxsleuth.workers.protocol import Handler, Message, SendEvent, SetupError, first_line
from fxsleuth.workers.torch_transfer import import_values, layout_of, write_tensor
from fxsleuth.workers.user_modules import import_once


def after_imports(handler: Handler) -> Handler:
    def answer(request: Message, send_event: SendEvent) -> Message:
        try:
            for module in request["modules"]:
                import_once(module)
        except SetupError as problem:
            return {"problem": str(problem)}
        return handler(request, send_event)

    return answer


def rebuild(nesting: Any, operands: list[Any]) -> Any:
    if isinstance(nesting, list):
        return [rebuild(item, operands) for item in nesting]
    if isinstance(nesting, int):
        return operands[nesting]
    if "complex" in nesting:
        return complex(*rebuild(nesting["complex"], operands))
    return torch.device(nesting["device"])


def positions_in(nesting: Any) -> list[int]:
    if isinstance(nesting, list):
        return [position for item in nesting for position in positions_in(item)]
    return [nesting] if isinstance(nesting, int) else []


class ResultWriter:
    def __init__(self, file: BinaryIO, operands: list[Any]) -> None:
        self.file = file
        self.values: list[Any] = []
        self.operand_positions = {
            (operand.untyped_storage().data_ptr(), operand.dtype): position
            for position, operand in enumerate(operands)
            if isinstance(operand, torch.Tensor) and operand.numel() > 0
        }

    def describe(self, result: Any) -> Any:
        if isinstance(result, (list, tuple)):
            return [self.describe(item) for item in result]
        if isinstance(result, torch.Tensor):
            tensor = result.to_dense().cpu().resolve_conj().resolve_neg()
            position = self.operand_positions.get((tensor.untyped_storage().data_ptr(), tensor.dtype))
            if position is not None:
                return {"view_of": position, **layout_of(tensor)}
            self.values.append(write_tensor(self.file, tensor))
        elif isinstance(result, float):
            self.values.append({"float": repr(result)})
        elif result is None or isinstance(result, (int, str)):
            self.values.append(result)
        else:
            raise TypeError(f"it returned a {type(result).__name__}, which cannot leave Python")
        return len(self.values) - 1


def schema(request: Message, _: SendEvent) -> Message:
    operator = find_operator(request["op"])
    return {"schema": None if operator is None else str(operator._schema)}


def call(request: Message, _: SendEvent) -> Message:
    operator = find_operator(request["op"])
    operands = import_values(request["operands"])
    args, kwargs, written = [], {}, []
    for parameter, nesting in zip(operator._schema.arguments, request["arguments"], strict=True):
        if parameter.kwarg_only:
            kwargs[parameter.name] = rebuild(nesting, operands)
        else:
            args.append(rebuild(nesting, operands))
        if parameter.alias_info is not None and parameter.alias_info.is_write:
            written += [i for i in positions_in(nesting) if isinstance(operands[i], torch.Tensor)]
    try:
        with torch.no_grad():
            returned = operator(*args, **kwargs)
    except Exception as error:
        return {"problem": first_line(error)}
    with open(request["results_file"], "wb") as file:
        writer = ResultWriter(file, operands)
        try:
            results = writer.describe([returned] if len(operator._schema.returns) == 1 else returned or [])
        except TypeError as error:
            return {"problem": str(error)}
    data = {"file": request["results_file"], "values": writer.values}
    return {"results": results, "data": data, "written": written}


HANDLERS: dict[str, Handler] = {
    "import": after_imports(lambda _request, _send_event: {}),
    "schema": after_imports(schema),
    "call": after_imports(call),
}
