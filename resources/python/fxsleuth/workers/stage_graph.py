"""A converter's graph in the JSON of a .pt2, which is how fxsleuth reads any stage."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from torch.export import ExportedProgram

from fxsleuth.workers.protocol import Message
from fxsleuth.workers.provenance import Provenance

# A .pt2 numbers the older types from 1, and the newer ones from 28.
OLDER_DTYPES = (
    "uint8 int8 int16 int32 int64 float16 float32 float64 complex32 complex64 complex128 bool bfloat16"
)
NEWER_DTYPES = "uint16 float8_e4m3fn float8_e5m2 float8_e4m3fnuz float8_e5m2fnuz float8_e8m0fnu uint32 uint64"
DTYPE_CODES = {
    name: code
    for names, first in [(OLDER_DTYPES, 1), (NEWER_DTYPES, 28)]
    for code, name in enumerate(names.split(), first)
}
STRIDED = 7
KEYWORD = 2


@dataclass(frozen=True)
class Value:
    """An argument that refers to an input or to a node's result."""

    name: str


@dataclass
class StageGraph:
    """Add inputs, then nodes in order, then outputs. A size that is not an int is shown as its text."""

    inputs: list[Message] = field(default_factory=list)
    specs: list[Message] = field(default_factory=list)
    nodes: list[Message] = field(default_factory=list)
    outputs: list[Message] = field(default_factory=list)
    tensors: Message = field(default_factory=dict)
    others: Message = field(default_factory=dict)
    #: The positions of the nodes whose origins are inferred.
    inferred: list[str] = field(default_factory=list)

    def tensor(self, name: str, dtype: str, shape: Iterable[object]) -> Value:
        """Declares a value. `dtype` is as torch or NumPy names it."""
        if dtype not in DTYPE_CODES:
            return self.other(name, dtype)
        sizes = [
            {"as_int": s} if isinstance(s, int) and s >= 0 else {"as_expr": {"expr_str": str(s)}}
            for s in shape
        ]
        self.tensors[name] = {
            "dtype": DTYPE_CODES[dtype],
            "sizes": sizes,
            "strides": [],
            "storage_offset": {"as_int": 0},
            "requires_grad": False,
            "layout": STRIDED,
        }
        return Value(name)

    def other(self, name: str, description: str) -> Value:
        """Declares a value that is not a tensor, or whose type is unknown."""
        self.others[name] = {"name": name, "class_fqn": description}
        return Value(name)

    def add_input(self, value: Value, *, weight: str | None = None) -> None:
        """`weight` names the attribute of one that is constant."""
        self.inputs.append(self._argument(value))
        if weight is None or value.name not in self.tensors:
            self.specs.append({"user_input": {"arg": self._argument(value)}})
        else:
            self.specs.append(
                {"tensor_constant": {"arg": {"name": value.name}, "tensor_constant_name": weight}}
            )

    def add_node(
        self,
        name: str,
        op: str,
        operands: Iterable[object],
        attributes: Mapping[str, object],
        results: Sequence[Value],
        origins: Sequence[str],
    ) -> None:
        """An operand or an attribute may be a StageGraph: the body of a delegate or of control flow."""
        arguments: list[Message] = [{"name": "", "arg": self._argument(operand)} for operand in operands]
        arguments += [{"name": k, "arg": self._argument(v), "kind": KEYWORD} for k, v in attributes.items()]
        self.nodes.append(
            {
                "name": name,
                "target": op,
                "inputs": arguments,
                "outputs": [self._argument(result) for result in results],
                "metadata": {"fxsleuth_origins": ";".join(origins)},
            }
        )

    def mark_inferred(self) -> None:
        """Says that the last node's origins do not all come from the converter."""
        self.inferred.append(str(len(self.nodes) - 1))
        self.nodes[-1]["metadata"]["position"] = self.inferred[-1]

    def add_output(self, value: object) -> None:
        self.outputs.append(self._argument(value))

    def origins(self) -> list[str]:
        joined = (node["metadata"]["fxsleuth_origins"] for node in self.nodes)
        return list(dict.fromkeys(name for names in joined for name in names.split(";") if name))

    def to_program(self) -> Message:
        output_specs = [{"user_output": {"arg": output}} for output in self.outputs]
        signature = {"input_specs": self.specs, "output_specs": output_specs}
        return {
            "graph_module": {"graph": self._graph(), "signature": signature, "module_call_graph": []},
            "opset_version": {},
            "range_constraints": {},
            "schema_version": {"major": 8, "minor": 0},
        }

    def _graph(self) -> Message:
        return {
            "inputs": self.inputs,
            "outputs": self.outputs,
            "nodes": self.nodes,
            "tensor_values": self.tensors,
            "custom_obj_values": self.others,
        }

    def _argument(self, value: object) -> Message:
        if isinstance(value, Value):
            return {"as_tensor": {"name": value.name}}
        if isinstance(value, StageGraph):
            return {"as_graph": {"name": "body", "graph": value._graph()}}
        if isinstance(value, list | tuple):
            # Despite its name, fxsleuth reads this kind of list with items of any kind.
            return {"as_optional_tensors": [self._argument(item) for item in value]}
        if value is None:
            return {"as_none": True}
        if isinstance(value, bool):
            return {"as_bool": value}
        if isinstance(value, int) and -(2**63) <= value < 2**63:
            return {"as_int": value}
        if isinstance(value, float) and math.isfinite(value):
            return {"as_float": value}
        if isinstance(value, str):
            return {"as_string": value}
        return {"as_operator": str(value)[:200]}


def operator_name(target: Any) -> str:
    if isinstance(target, torch._ops.HigherOrderOperator):
        return f"higher_order.{target.__name__}"
    if isinstance(target, torch._ops.OpOverload):
        return str(target)
    return str(getattr(target, "__name__", target))


def from_fx(source: ExportedProgram | torch.fx.GraphModule, provenance: Provenance) -> StageGraph:
    module = source.graph_module if isinstance(source, ExportedProgram) else source
    weights = {}
    if isinstance(source, ExportedProgram):
        weights = {spec.arg.name: spec.target for spec in source.graph_signature.input_specs}
    graph = StageGraph()
    values: dict[torch.fx.Node, Any] = {}

    def declare(name: str, example: object) -> Value:
        if isinstance(example, torch.Tensor):
            return graph.tensor(name, str(example.dtype).removeprefix("torch."), example.shape)
        return graph.other(name, "?" if example is None else type(example).__name__)

    def results_of(node: torch.fx.Node) -> list[Value]:
        example = node.meta.get("val")
        if not isinstance(example, list | tuple) or any(u.target is not operator.getitem for u in node.users):
            values[node] = declare(node.name, example)
            return [values[node]]
        # What the users say comes first: ExecuTorch 0.7 gives a delegate the example of another graph.
        taken = {int(str(user.args[1])): user.meta.get("val") for user in node.users}
        known = dict(enumerate(example)) | {i: item for i, item in taken.items() if item is not None}
        example = [known.get(i) for i in range(max([*known, *taken], default=-1) + 1)]
        names = {user.args[1]: user.name for user in node.users}
        results = [declare(names.get(i, f"{node.name}__{i}"), item) for i, item in enumerate(example)]
        values.update({user: results[int(str(user.args[1]))] for user in node.users})
        return results

    for node in module.graph.nodes:
        if node in values:
            continue
        arguments, keywords = torch.fx.node.map_arg((node.args, node.kwargs), values.__getitem__)
        if node.op == "output":
            for output in torch.utils._pytree.tree_leaves(arguments):
                graph.add_output(output)
        elif node.op in ("placeholder", "get_attr"):
            held = operator.attrgetter(node.target)(module) if node.op == "get_attr" else node.meta.get("val")
            # ExecuTorch keeps what a delegate was given beside the delegate's blob.
            body = getattr(held, "original_module", held)
            if isinstance(body, ExportedProgram | torch.fx.GraphModule):
                values[node] = from_fx(body, provenance)
            else:
                values[node] = declare(node.name, held)
                graph.add_input(
                    values[node], weight=node.target if node.op == "get_attr" else weights.get(node.name)
                )
        else:
            inside = [name for item in arguments if isinstance(item, StageGraph) for name in item.origins()]
            origins = list(dict.fromkeys(inside)) or provenance.of_node(node)
            graph.add_node(
                node.name, operator_name(node.target), arguments, keywords, results_of(node), origins
            )
    return graph
