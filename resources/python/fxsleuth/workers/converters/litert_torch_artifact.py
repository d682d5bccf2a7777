"""Finishes the .tflite that litert-torch wrote, and links its operators to the user's nodes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any

from ai_edge_litert import schema_py_generated as schema
from torch.fx import Node

from fxsleuth.workers.job import Job
from fxsleuth.workers.litert_file import find_method, items_of, open_model, text_of


def restore_flat_order(job: Job) -> None:
    """Sorts each subgraph's inputs and outputs in place. Signatures refer to tensors, so they stay right."""
    model = open_model(job.artifact, writable=True)
    for name in job.programs:
        method = find_method(model, name)
        subgraph = model.Subgraphs(method.subgraph)
        for side, pairs in [("Inputs", method.inputs), ("Outputs", method.outputs)]:
            written, wanted = items_of(subgraph, side), [tensor for tensor, _ in pairs]
            if written != wanted and sorted(written) == sorted(wanted):
                getattr(subgraph, f"{side}AsNumpy")()[:] = wanted


def result_origins(job: Job, model: Any) -> list[list[str]]:
    """An output's tensor is named after the signature, so its stamps are read before writing."""
    try:
        functions = model._exporter.module.body.operations
        returned = list(functions[0].regions[0].blocks[0].operations)[-1].operands
        return [job.provenance.in_text(str(getattr(value.owner, "location", ""))) for value in returned]
    except (AttributeError, IndexError):
        return []  # A recipe has already made bytes of the module, or this release keeps none.


def capture_artifact(job: Job, stamped_results: list[list[str]]) -> None:
    model = open_model(job.artifact)
    method = find_method(model, next(iter(job.programs)))
    subgraph = model.Subgraphs(method.subgraph)
    operators = items_of(subgraph, "Operators")
    origins = dict(stamped_origins(job, model, subgraph, ""))
    nodes = {node.name: node for node in job.program.graph.nodes}
    named = []
    stamped = dict(zip((tensor for tensor, _ in method.outputs), stamped_results, strict=False))
    for number, operator in enumerate(operators):
        more = [name for tensor in items_of(operator, "Outputs") for name in stamped.get(tensor, [])]
        names = {*origins[str(number)], *more}
        named.append([node for node in nodes.values() if node.name in names])
    origins.update({str(number): names for number, names in enumerate(without_bystanders(named))})

    returned = [nodes[name] for name in job.program.graph_signature.user_outputs if name in nodes]
    results = {
        tensor: job.provenance.of_node(node)
        for (tensor, _), node in zip(method.outputs, returned, strict=False)
    }
    inferred = infer_missing(operators, origins, results)
    job.capture_artifact(
        "tflite", {position: names for position, names in origins.items() if names}, inferred
    )


def without_bystanders(operators: list[list[Node]]) -> Iterator[list[str]]:
    """Passes merge equal constants and reshapes, so a fused operator also names nodes that only shared one.

    A bystander has another operator of its own. It does not lead to the last node here, or an earlier one
    finished it: by fusing it behind another node, or by doing what a later node here does again.
    """
    mentions = Counter(node for nodes in operators for node in nodes)
    started: set[Node] = set()
    fused: set[Node] = set()
    for nodes in operators:
        leading, pending = set(nodes[-1:]), nodes[-1:]
        while pending:
            for node in pending.pop().all_input_nodes:
                if node not in leading and (node in nodes or node not in started):
                    leading.add(node)
                    pending.append(node)
        kept = []
        for place, node in enumerate(nodes):
            later = [other.target for other in nodes[place + 1 :]]
            is_finished = (node in fused and bool(later)) or (node in started and node.target in later)
            if mentions[node] == 1 or (node in leading and not is_finished):
                kept.append(node)
        started.update(kept)
        fused.update(kept[1:])
        yield [node.name for node in kept]


def stamped_origins(job: Job, model: Any, subgraph: Any, prefix: str) -> Iterator[tuple[str, list[str]]]:
    """By position. A composite also stands for all that is in its decomposition."""
    for number, operator in enumerate(items_of(subgraph, "Operators")):
        names = " ".join(text_of(subgraph.Tensors(tensor).Name()) for tensor in items_of(operator, "Outputs"))
        origins = job.provenance.in_text(names)
        if (body := decomposition_of(model, operator)) is not None:
            inside = dict(stamped_origins(job, model, body, f"{prefix}{number}/"))
            yield from inside.items()
            origins = list(dict.fromkeys(name for part in [*inside.values(), origins] for name in part))
        yield f"{prefix}{number}", origins


def decomposition_of(model: Any, operator: Any) -> Any:
    if operator.BuiltinOptions2Type() != schema.BuiltinOptions2.StableHLOCompositeOptions:
        return None
    table, options = operator.BuiltinOptions2(), schema.StableHLOCompositeOptions()
    options.Init(table.Bytes, table.Pos)
    return model.Subgraphs(options.DecompositionSubgraphIndex())


def infer_missing(
    operators: list[Any], origins: dict[str, list[str]], results: dict[int, list[str]]
) -> list[str]:
    """Gives an operator with no stamp the origins of a consumer, or else of a producer. Returns those."""
    missing = [str(number) for number in range(len(operators)) if not origins[str(number)]]
    numbered = [(str(number), operator) for number, operator in enumerate(operators)]
    for order, own_side, other_side, known in [
        (numbered[::-1], "Outputs", "Inputs", dict(results)),
        (numbered, "Inputs", "Outputs", {}),
    ]:
        for position, operator in order:
            if not origins[position]:
                origins[position] = next(filter(None, map(known.get, items_of(operator, own_side))), [])
            if origins[position]:
                known.update(
                    dict.fromkeys((t for t in items_of(operator, other_side) if t >= 0), origins[position])
                )
    return [position for position in missing if origins[position]]
