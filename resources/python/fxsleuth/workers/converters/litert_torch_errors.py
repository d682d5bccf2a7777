"""Rewrites litert-torch's native errors, whose first lines do not tell one fault from another.

The stamps that are appended give the failure its nodes, and are not shown.
"""

from __future__ import annotations

import re
from typing import Any

from ai_edge_litert.schema_py_generated import BuiltinOperator
from torch.export import ExportedProgram

from fxsleuth.workers.provenance import stamps_in, stamps_of

HEADING = re.compile(r"Failed to [\w ]+:")
# The second group stops before the text of the operation, which changes with every cut.
DIAGNOSTIC = re.compile(r"^\s*(.*?):? ?error: (?:loc\(.*?\): )?(.+?)(?:: %\w+(?::\d+)? = .*)?$", re.MULTILINE)
FRAME = re.compile(r'File "(.*)", line (\d+)')
HLO_OPERATION = re.compile(r'\s*%\S+ = "?(?:vhlo|stablehlo|mhlo|chlo)\.(\w+?)(?:_v\d+)?\b')


def explain_pass_failure(error: ValueError, program: ExportedProgram) -> None:
    """A diagnostic starts with a place in the model's source, which is all that says whose it is."""
    text = str(error)
    heading = HEADING.match(text)
    diagnostic = DIAGNOSTIC.search(text[heading.end() :]) if heading else None
    if heading is None or diagnostic is None:
        return
    stamps = ""
    for node in program.graph.nodes:
        frames = FRAME.findall(node.meta.get("stack_trace") or "")
        if frames and diagnostic[1].startswith("{}:{}:".format(*frames[-1])):
            stamps += stamps_of(node)
    error.args = (f"{heading[0]} {diagnostic[2]}\n{text[heading.end() :].strip()}{stamps}",)


def explain_write_failure(error: ValueError, model: Any) -> None:
    """The writer gives no reason for refusing an unconverted operation, but the model still has it."""
    module = getattr(getattr(model, "_exporter", None), "module", None)
    if module is None or not HEADING.fullmatch(str(error).strip()):
        return
    text = module.operation.get_asm(enable_debug_info=True, use_local_scope=True, large_elements_limit=0)
    found = [(match[1], line) for line in text.splitlines() if (match := HLO_OPERATION.match(line))]
    left = [
        (name, line)
        for name, line in found
        if name != "constant" and not hasattr(BuiltinOperator, f"STABLEHLO_{name.upper()}")
    ]
    if left:
        stamps = next(filter(None, (stamps_in(line) for name, line in left if name == left[0][0])), "")
        lines = (f"{str(error).strip()} (LiteRT has no operator for stablehlo.{name})" for name, _ in left)
        error.args = ("\n".join(dict.fromkeys(lines)) + stamps,)
