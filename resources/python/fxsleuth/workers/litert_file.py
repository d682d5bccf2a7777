"""Finds a method's subgraph, inputs and outputs in a .tflite file."""

from __future__ import annotations

import mmap
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ai_edge_litert import schema_py_generated as schema

from fxsleuth.workers.protocol import SetupError

# How litert-torch names flat inputs and outputs, and the items of nested ones.
NUMBERED = re.compile(r"(args|output)(_\d+)+")


@dataclass
class Method:
    #: The signature's key, which is empty if the file has no signatures.
    key: str
    subgraph: int
    #: Each tensor's index and its name in the signature, in the program's flat order.
    inputs: list[tuple[int, str]]
    outputs: list[tuple[int, str]]


def open_model(path: Path, *, writable: bool = False) -> Any:
    with path.open("r+b" if writable else "rb") as file:
        content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_WRITE if writable else mmap.ACCESS_READ)
    return schema.Model.GetRootAs(content)


def items_of(table: Any, field: str) -> list[Any]:
    return [getattr(table, field)(i) for i in range(getattr(table, f"{field}Length")())]


def text_of(field: bytes | None) -> str:
    return (field or b"").decode(errors="replace")


def find_method(model: Any, name: str) -> Method:
    """With no name, the first signature."""
    signatures = {text_of(entry.SignatureKey()): entry for entry in items_of(model, "SignatureDefs")}
    if name and name not in signatures and len(signatures) > 1:
        raise SetupError(f"the artifact has no signature {name}; it has {', '.join(signatures)}")
    key = name if name in signatures else next(iter(signatures), "")
    signature = signatures.get(key)
    number = signature.SubgraphIndex() if signature else 0
    inputs, outputs = (
        in_flat_order(items_of(model.Subgraphs(number), side), items_of(signature, side) if signature else [])
        for side in ("Inputs", "Outputs")
    )
    return Method(key, number, inputs, outputs)


def in_flat_order(tensors: list[int], entries: list[Any]) -> list[tuple[int, str]]:
    """Releases that convert through TensorFlow shuffle the subgraph's lists, so numbered names come first."""
    named = [(entry.TensorIndex(), text_of(entry.Name())) for entry in entries]
    if named and all(NUMBERED.fullmatch(name) for _, name in named):
        return sorted(named, key=lambda pair: [int(number) for number in pair[1].split("_")[1:]])
    names = dict(named)
    return [(tensor, names.get(tensor, "")) for tensor in tensors]
