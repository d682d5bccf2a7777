"""Finds the nodes behind ExecuTorch's errors, which name only operators and instructions."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from fxsleuth.workers.converters.executorch_stages import delegate_of
from fxsleuth.workers.provenance import causes_of, list_faults, stamps_of, tracebacks_of

MISSING_OUT_VARIANTS = "Missing out variants"
MISMATCHED_DTYPES = "These operators are taking Tensor inputs with mismatched dtypes"
FAILED_KERNEL = re.compile(r"KernelCall failed at instruction \d+:(\d+) in operator ([\w:]+\.\w*)")
FAILED_DELEGATE = re.compile(r"CALL_DELEGATE execute failed at instruction (\d+)")
MISSING_KERNEL = re.compile(r"Missing operator: \[\d+\] ([\w:.]+)")
DELEGATE = "delegate"


@dataclass
class Instruction:
    #: Emission overwrites a node's debug handle with this, if the node had one.
    index: int | None
    #: As the runtime writes it, "aten::add.out", or DELEGATE.
    kernel: str
    stamps: str


_latest: dict[tuple[Path, str], list[Instruction]] = {}


def explain_conversion_failure(error: Exception) -> None:
    """Two checks gather all that they refuse before they raise, and one of them in no fixed order."""
    cause = causes_of(error)[-1]
    variables = tracebacks_of(error)[0].tb_frame.f_locals
    if str(cause).startswith(MISSING_OUT_VARIANTS) and "graph_module" in variables:
        missing = variables.get("missing_out_vars", ())
        schemas = ((getattr(n.target, "_schema", None), n) for n in variables["graph_module"].graph.nodes)
        faults = [
            (schema.name, node)
            for schema, node in schemas
            if schema is not None and schema.name in missing and not any(a.is_out for a in schema.arguments)
        ]
        list_faults(cause, MISSING_OUT_VARIANTS, faults)
    elif str(cause).startswith(MISMATCHED_DTYPES) and "gm" in variables:
        refused = getattr(variables.get("validator"), "violating_ops", {})
        # Older releases keep only the types.
        nodes = {entry[1] for entry in refused.values() if isinstance(entry, tuple)}
        faults = [(node.target.__name__, node) for node in variables["gm"].graph.nodes if node in nodes]
        list_faults(cause, MISMATCHED_DTYPES, faults)


def remember_instructions(artifact: Path, method: str, graph: torch.fx.Graph) -> None:
    """Takes the graph that the method was emitted from."""
    instructions = []
    for node in graph.nodes:
        if (delegate := delegate_of(node)) is not None:
            kernel, stamps = DELEGATE, "".join(map(stamps_of, delegate.original_module.graph.nodes))
        elif (schema := getattr(node.target, "_schema", None)) is not None:
            kernel, stamps = kernel_name(schema), stamps_of(node)
        else:
            continue
        instructions.append(Instruction(node.meta.get("debug_handle"), kernel, stamps))
    _latest.clear()
    _latest[artifact, method] = instructions


def kernel_name(schema: Any) -> str:
    return f"{schema.name}.{schema.overload_name}".rstrip(".")


def explain_run_failure(error: Exception, artifact: Path, method: str) -> None:
    """Kernels share their checks, so the first line gains the kernel's name. The stamps are not shown."""
    text, index = str(error), None
    if match := FAILED_KERNEL.search(text):
        index, kernel = int(match[1]), match[2].rstrip(".")
        first, separator, rest = text.partition("\n")
        if kernel not in first:
            text = f"{first} (in {kernel}){separator}{rest}"
    elif match := FAILED_DELEGATE.search(text):
        index, kernel = int(match[1]), DELEGATE
    elif match := MISSING_KERNEL.search(text):
        kernel = match[1]
    else:
        return
    alike = [each for each in _latest.get((artifact, method), []) if each.kernel == kernel and each.stamps]
    exact = [each for each in alike if index is not None and each.index == index]
    error.args = (text + "".join(each.stamps for each in (exact or alike)[:1]),)
