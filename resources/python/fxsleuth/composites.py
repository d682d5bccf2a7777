"""Carries the attributes of litert-torch's composite markers through a .pt2.

`mark_tensor` takes them as nested tuples, which torch.export.save rejects. In a file they are a string:

    {"fxsleuth_composite_attr": 1, "attr": {"scale": 0.5, "axes": [1, 2]}}
"""

import contextlib
import json
from collections.abc import Iterator
from typing import Any

import torch

from fxsleuth.errors import Error

_VERSION_KEY = "fxsleuth_composite_attr"
_VERSION = 1


@contextlib.contextmanager
def composite_attributes_encoded(program: torch.export.ExportedProgram) -> Iterator[None]:
    """Within the block, `program` can be saved."""
    with contextlib.ExitStack() as undo:
        for node, position, attr in _markers(program):
            if isinstance(attr, (tuple, list)):
                _set_attr(node, position, _encode(node, attr))
                undo.callback(_set_attr, node, position, attr)
        yield


def restore_composite_attributes(program: torch.export.ExportedProgram) -> None:
    """Gives a loaded program the attributes that it had before `fxsleuth.save`, in place."""
    for node, position, attr in _markers(program):
        if isinstance(attr, str):
            _set_attr(node, position, _decode(node, attr))
    for module in _graph_modules(program):
        module.recompile()


def _encode(node: torch.fx.Node, attr: Any) -> str:
    try:
        return json.dumps({_VERSION_KEY: _VERSION, "attr": dict(attr)})
    except (TypeError, ValueError) as error:
        raise Error(
            f"cannot save the composite attributes of {node.name}: {error}; "
            "use only ints, floats, bools, strings and lists of them"
        ) from error


def _decode(node: torch.fx.Node, text: str) -> tuple[tuple[str, Any], ...]:
    try:
        stored = json.loads(text)
        if stored[_VERSION_KEY] != _VERSION:
            raise Error(
                f"the composite attributes of {node.name} have version {stored[_VERSION_KEY]!r}; "
                f"update fxsleuth, which reads version {_VERSION}"
            )
        return tuple(stored["attr"].items())
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise Error(
            f"the composite attributes of {node.name} are damaged; write the file again with fxsleuth.save"
        ) from error


def _graph_modules(program: torch.export.ExportedProgram) -> list[torch.fx.GraphModule]:
    return [module for module in program.graph_module.modules() if isinstance(module, torch.fx.GraphModule)]


def _markers(program: torch.export.ExportedProgram) -> Iterator[tuple[torch.fx.Node, int, Any]]:
    """Each marker with the position and value of its `attr`. The operator's namespace has changed before."""
    for module in _graph_modules(program):
        for node in module.graph.nodes:
            schema = getattr(node.target, "_schema", None)
            if schema is None or not schema.name.endswith("::mark_tensor"):
                continue
            for position, argument in enumerate(schema.arguments):
                if argument.name == "attr":
                    attr = node.args[position] if position < len(node.args) else node.kwargs.get("attr")
                    yield node, position, attr


def _set_attr(node: torch.fx.Node, position: int, attr: Any) -> None:
    if position < len(node.args):
        node.update_arg(position, attr)
    else:
        node.update_kwarg("attr", attr)
