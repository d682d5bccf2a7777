"""Carries the names of the user's nodes through a converter.

A stamp is one more entry in a node's `nn_module_stack`. That survives decomposition and re-export, and
converters copy it into the names of their tensors and locations, where a regular expression finds it again.
"""

from __future__ import annotations

import operator
import re
from collections.abc import Iterable, Sequence
from types import TracebackType

import torch
from torch.export import ExportedProgram

from fxsleuth.workers.loop_variables import is_left_over

STAMP = re.compile(r"fxsleuth(\d+)n")


class Provenance:
    def __init__(self, names: list[str]) -> None:
        """`names` are the top-level nodes of the user's program, in order."""
        self.names = names

    def stamp(self, program: ExportedProgram) -> None:
        # A .pt2 has no getitem nodes: loading makes them, right after the node whose results they take.
        number = -1
        for node in program.graph.nodes:
            if node.op != "call_function":
                continue
            number += node.target is not operator.getitem
            mark = f"fxsleuth{number}n"
            for marked in [node, *self._nodes_inside(program.graph_module, node)]:
                stack = marked.meta.get("nn_module_stack") or {}
                marked.meta["nn_module_stack"] = {**stack, mark: (mark, mark)}

    def in_text(self, text: str) -> list[str]:
        """The user's nodes whose stamps are in the text, in the program's order."""
        numbers = sorted({int(number) for number in STAMP.findall(text)})
        return [self.names[number] for number in numbers if number < len(self.names)]

    def of_node(self, node: torch.fx.Node) -> list[str]:
        return self.in_text(str(node.meta.get("nn_module_stack", "")))

    def of_error(self, error: BaseException) -> list[str]:
        """The origins of the node that the innermost code was working on when it raised."""
        if (blamed := getattr(causes_of(error)[-1], "blamed_node", None)) is not None:
            return self.of_node(blamed)
        for traceback in tracebacks_of(error):
            code = traceback.tb_frame.f_code
            for name in ("node", "n", "fx_node"):
                node = traceback.tb_frame.f_locals.get(name)
                origins = self.of_node(node) if isinstance(node, torch.fx.Node) else []
                if origins and not is_left_over(
                    name, code.co_filename, code.co_firstlineno, traceback.tb_lineno
                ):
                    return origins
        return []

    def _nodes_inside(self, module: torch.fx.GraphModule, node: torch.fx.Node) -> Iterable[torch.fx.Node]:
        for operand in node.all_input_nodes:
            body = getattr(module, str(operand.target), None) if operand.op == "get_attr" else None
            if isinstance(body, torch.fx.GraphModule):
                for inner in body.graph.nodes:
                    if inner.op == "call_function":
                        yield from [inner, *self._nodes_inside(body, inner)]


def list_faults(error: BaseException, heading: str, faults: Sequence[tuple[str, torch.fx.Node]]) -> None:
    """Starts the message with a line for each kind of fault, in the graph's order, and blames the first.

    The first line then stays the same for as long as that fault is there, whichever others are cut away.
    """
    if faults:
        lines = list(dict.fromkeys(f"{heading}: {fault}" for fault, _ in faults))
        original = [] if str(error) == heading else [str(error)]
        error.args = ("\n".join(lines + original),)
        error.blamed_node = faults[0][1]  # type: ignore[attr-defined]


def stamps_in(text: str) -> str:
    return "".join(match[0] for match in STAMP.finditer(text))


def stamps_of(node: torch.fx.Node) -> str:
    return stamps_in(str(node.meta.get("nn_module_stack", "")))


def causes_of(error: BaseException) -> list[BaseException]:
    """The error and those that led to it, the first cause last."""
    chain = [error]
    while (cause := chain[-1].__cause__) is not None and cause not in chain:
        chain.append(cause)
    return chain


def tracebacks_of(error: BaseException) -> list[TracebackType]:
    """Every frame of the error and its causes, the innermost first."""
    frames = []
    for link in causes_of(error):
        traceback = link.__traceback__
        while traceback is not None:
            frames.append(traceback)
            traceback = traceback.tb_next
    return frames[::-1]


def without_stamps(text: str) -> str:
    return re.sub(r"/?(fxsleuth\d+n_?)+", "", text)
