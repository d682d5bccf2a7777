"""Reads Circle models through the bindings of the package circle-schema."""

from __future__ import annotations

from typing import Any

from circle_schema import circle


def names_in(enumeration: type) -> dict[int, str]:
    return {
        code: name for name, code in vars(enumeration).items() if isinstance(code, int) and name.isupper()
    }


OPERATOR_NAMES = names_in(circle.BuiltinOperator.BuiltinOperator)
TYPE_NAMES = names_in(circle.TensorType.TensorType)


def view(content: Any) -> Any:
    """Reads fields on demand."""
    return circle.Model.Model.GetRootAs(content, 0)


def unpack(content: Any) -> Any:
    """The model as objects, as TICO's Circle passes hold it. The weights stay in `content`."""
    return circle.Model.ModelT.InitFromObj(view(content))


def items(vector: Any) -> list[Any]:
    """A vector is None, a list or an array, depending on who made it."""
    return [] if vector is None else vector.tolist() if hasattr(vector, "tolist") else list(vector)


def kind_of(model: Any, operator: Any) -> str:
    code = model.operatorCodes[operator.opcodeIndex]
    # Old files fill in only the deprecated field.
    number = code.builtinCode or code.deprecatedBuiltinCode
    return OPERATOR_NAMES.get(number, f"OPERATOR_{number}")


def tensor_names(graph: Any) -> list[str]:
    """Made unique, since the format does not ask for that."""
    names: dict[str, None] = {}
    for tensor in graph.tensors:
        name = tensor.name.decode(errors="replace") if isinstance(tensor.name, bytes) else tensor.name or ""
        names[f"{name}_{len(names)}" if name in names else name] = None
    return list(names)
