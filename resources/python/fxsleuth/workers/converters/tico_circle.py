"""Shows TICO's Circle models as stages."""

from __future__ import annotations

import re
from typing import Any

from fxsleuth.workers.circle_file import TYPE_NAMES, items, kind_of, tensor_names
from fxsleuth.workers.lineage import Operator
from fxsleuth.workers.provenance import Provenance, without_stamps
from fxsleuth.workers.stage_graph import StageGraph, Value

DATA_MOVEMENT = {
    "BROADCAST_TO",
    "CAST",
    "CONCATENATION",
    "EXPAND_DIMS",
    "PAD",
    "PADV2",
    "RESHAPE",
    "SHAPE",
    "SLICE",
    "SPLIT",
    "SPLIT_V",
    "SQUEEZE",
    "STRIDED_SLICE",
    "TRANSPOSE",
}


def operators_of(model: Any, provenance: Provenance) -> list[Operator]:
    """TICO starts a tensor's name with the last entry of its node's module stack, which is our stamp."""
    graph = model.subgraphs[0]
    names = tensor_names(graph)
    operators = []
    for operator in items(graph.operators):
        kind = kind_of(model, operator)
        inputs = [names[index] for index in items(operator.inputs) if index >= 0]
        outputs = [names[index] for index in items(operator.outputs)]
        origins = provenance.in_text(" ".join(outputs))
        operators.append(Operator(kind, inputs, outputs, origins, kind in DATA_MOVEMENT))
    return operators


def stage_of(model: Any, operators: list[Operator]) -> StageGraph:
    source, graph = model.subgraphs[0], StageGraph()
    names = tensor_names(source)
    values: dict[int, Value] = {}

    def declare(index: int) -> Value:
        tensor = source.tensors[index]
        sizes = [
            "?" if size < 0 else int(size) for size in items(tensor.shapeSignature) or items(tensor.shape)
        ]
        name = re.sub(r"^\w*::", "", without_stamps(names[index]))
        if name in graph.tensors or name in graph.others:
            name = f"{name}_{index}"
        values[index] = graph.tensor(name, TYPE_NAMES[tensor.type].lower(), sizes)
        return values[index]

    def use(index: int) -> Value | None:
        if index >= 0 and index not in values:
            graph.add_input(declare(index), weight=values[index].name)
        return values.get(index)

    for index in items(source.inputs):
        graph.add_input(declare(index))
    for operator, traced in zip(items(source.operators), operators, strict=True):
        operands = [use(index) for index in items(operator.inputs)]
        fields = vars(operator.builtinOptions) if operator.builtinOptions is not None else {}
        options = {
            key: value.tolist() if hasattr(value, "tolist") else value for key, value in fields.items()
        }
        results = [declare(index) for index in items(operator.outputs)]
        graph.add_node(results[0].name, f"circle.{traced.kind}", operands, options, results, traced.origins)
        if traced.is_inferred:
            graph.mark_inferred()
    for index in items(source.outputs):
        graph.add_output(use(index))
    return graph
