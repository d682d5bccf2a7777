"""An ONNX model in memory as a stage, with the origins of its nodes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from onnxscript import ir

from fxsleuth.workers.job import Job
from fxsleuth.workers.lineage import Lineage, Operator
from fxsleuth.workers.provenance import STAMP
from fxsleuth.workers.stage_graph import StageGraph, Value

DATA_MOVEMENT = {
    "Cast",
    "CastLike",
    "Concat",
    "Expand",
    "Flatten",
    "Identity",
    "Reshape",
    "Shape",
    "Slice",
    "Split",
    "Squeeze",
    "Transpose",
    "Unsqueeze",
}
MAX_SHOWN_ELEMENTS = 8
# A stamp as the exporter writes it: in a path of scopes, or in a list of them.
STAMPED_SCOPE = re.compile(rf"{STAMP.pattern}: {STAMP.pattern}/|'{STAMP.pattern}', ")


class ModelStages:
    """The optimiser drops or overwrites the metadata of what it fuses, so stages are compared."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._lineage = Lineage(job.provenance.names)

    def capture(self, name: str, model: Any) -> None:
        if self._job.stages_folder is None:
            return
        try:
            graph = self._describe(model.graph, self._lineage)
        except Exception as error:
            self._job.warn(f"the stage {name} is unavailable: {type(error).__name__}: {error}")
        else:
            self._job.capture(name, graph)

    def _describe(self, source: Any, lineage: Lineage) -> StageGraph:
        graph = StageGraph()
        values: dict[Any, Value] = {}

        def declare(value: Any) -> Value:
            name = value.name or f"unnamed_{len(values)}"
            if isinstance(value.type, ir.TensorType) and value.shape is not None:
                sizes = [size if isinstance(size, int) else size.value or "?" for size in value.shape]
                values[value] = graph.tensor(name, value.dtype.numpy().name, sizes)
            else:
                values[value] = graph.other(name, str(value.type or "?"))
            return values[value]

        def use(value: Any) -> Value | None:
            # A body reads the values around it without listing them.
            if value is not None and value not in values:
                graph.add_input(declare(value))
            return values.get(value)

        for value in source.inputs:
            use(value)
        for value in source.initializers.values():
            if value not in values:
                graph.add_input(declare(value), weight=value.name)
        operators = [self._operator(node) for node in source]
        lineage.advance(operators, [v.name for v in source.inputs], [v.name for v in source.outputs])
        for node, operator in zip(source, operators, strict=True):
            operands = [use(value) for value in node.inputs]
            attributes = {name: self._attribute(item) for name, item in node.attributes.items()}
            results = [declare(value) for value in node.outputs]
            graph.add_node(results[0].name, operator.kind, operands, attributes, results, operator.origins)
            if operator.is_inferred:
                graph.mark_inferred()
        for value in source.outputs:
            graph.add_output(use(value))
        return graph

    def _operator(self, node: Any) -> Operator:
        return Operator(
            kind=f"{node.domain or 'onnx'}.{node.op_type}",
            inputs=[value.name for value in node.inputs if value is not None],
            outputs=[value.name for value in node.outputs],
            origins=self._job.provenance.in_text(node.metadata_props.get("namespace", "")),
            only_moves_data=node.op_type in DATA_MOVEMENT,
        )

    def _attribute(self, attribute: Any) -> object:
        if attribute.type == ir.AttributeType.GRAPH:
            return self._describe(attribute.value, Lineage(self._job.provenance.names))
        if attribute.type == ir.AttributeType.TENSOR and attribute.value.size <= MAX_SHOWN_ELEMENTS:
            return attribute.value.numpy().tolist()
        return attribute.value


def nodes_of(model: Any) -> Iterator[Any]:
    for graph in [model.graph, *model.functions.values()]:
        yield from ir.traversal.RecursiveGraphIterator(graph)


def remove_stamps(model: Any) -> dict[str, str]:
    """Leaves the metadata as it would be without fxsleuth. Returns the stamp that each node had, by name."""
    stamps = {}
    for node in nodes_of(model):
        for key, text in node.metadata_props.items():
            if stamp := STAMP.search(text):
                stamps[node.name] = stamp[0]
                node.metadata_props[key] = STAMPED_SCOPE.sub("", text)
    return stamps
