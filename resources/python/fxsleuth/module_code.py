"""Prints a graph module and its inputs as Python that needs no file."""

import operator
import re
import textwrap
import types
from collections.abc import Sequence
from typing import Any

import torch

CLASS_NAME = "CulpritGraphModule"
_MOST_LISTED_ELEMENTS = 64


def definitions_of(module: torch.fx.GraphModule, inputs: Sequence[Any]) -> tuple[list[str], str]:
    """The imports, and the code that defines the class and `_args`."""
    names: dict[str, Any] = {"torch": torch}
    classes = _class_code(module, CLASS_NAME, names)
    arguments = "".join(f"    {_value_code(value)},\n" for value in inputs)
    code = f"{classes}\n\n\n_args = (\n{arguments})"
    used = [name for name in names if name == "torch" or re.search(rf"(?<![\w.]){name}\b", code)]
    return [_import_code(name, names[name]) for name in used], code


def _class_code(module: torch.fx.GraphModule, name: str, names: dict[str, Any]) -> str:
    """The classes of its bodies come first. Adds the globals that they may use to `names`."""
    graph = torch.fx.Graph()
    copies: dict[torch.fx.Node, torch.fx.Node] = {}
    bodies, fields = [], ["super().__init__()"]
    for node in module.graph.nodes:
        copies[node] = graph.node_copy(node, copies.__getitem__)
        if node.op != "get_attr":
            continue
        # A path such as layer1.0.weight would need the modules on the way.
        field = copies[node].target = copies[node].name
        value = operator.attrgetter(node.target)(module)
        if isinstance(value, torch.fx.GraphModule):
            bodies.append(_class_code(value, f"{name}_{field}", names))
            fields.append(f"self.{field} = {name}_{field}()")
        elif isinstance(value, torch.nn.Parameter):
            frozen = "" if value.requires_grad else ", requires_grad=False"
            fields.append(f"self.{field} = torch.nn.Parameter({_value_code(value)}{frozen})")
        else:
            fields.append(f'self.register_buffer("{field}", {_value_code(value)})')
    forward = graph.python_code("self", verbose=True)
    names.update(forward.globals)
    methods = "def __init__(self):\n    " + "\n    ".join(fields) + "\n\n" + forward.src.strip()
    return "\n\n\n".join([*bodies, f"class {name}(torch.nn.Module):\n{textwrap.indent(methods, '    ')}"])


def _import_code(name: str, value: Any) -> str:
    if isinstance(value, types.ModuleType):
        return f"import {name}" if value.__name__ == name else f"import {value.__name__} as {name}"
    if isinstance(value, float):
        return f"from math import {name}"
    alias = "" if value.__name__ == name else f" as {name}"
    return f"from {value.__module__} import {value.__name__}{alias}"


def _value_code(value: Any) -> str:
    if not isinstance(value, torch.Tensor):
        return _literal(value)
    tensor, shape = value.detach(), tuple(value.shape)
    if not tensor.is_contiguous():
        span = 1 + sum((size - 1) * step for size, step in zip(shape, tensor.stride(), strict=True))
        return f"{_value_code(tensor.as_strided((span,), (1,)))}.as_strided({shape}, {tensor.stride()})"
    dtype = f"dtype={tensor.dtype}"
    if tensor.numel() == 0:
        return f"torch.zeros({shape}, {dtype})"
    if tensor.numel() <= _MOST_LISTED_ELEMENTS:
        return f"torch.tensor({_literal(tensor.tolist())}, {dtype})"
    if tensor.is_floating_point() or tensor.is_complex():
        is_8_bit = tensor.element_size() == 1
        return f"torch.randn({shape}).to({tensor.dtype})" if is_8_bit else f"torch.randn({shape}, {dtype})"
    # Within the real range, so that indices stay valid.
    whole = tensor.long()
    end = min(int(whole.max()) + 1, torch.iinfo(torch.int64).max)
    return f"torch.randint({min(int(whole.min()), end - 1)}, {end}, {shape}, {dtype})"


def _literal(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    if isinstance(value, complex):
        return f"complex({_literal(value.real)}, {_literal(value.imag)})"
    text = repr(value)
    return f"torch.{text}".replace("torch.-", "-torch.") if text in ("inf", "-inf", "nan") else text
