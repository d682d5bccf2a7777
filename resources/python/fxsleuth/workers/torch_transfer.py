"""As data_transfer.py, for torch's tensors, which have types that NumPy lacks."""

from __future__ import annotations

import ctypes
import functools
import mmap
import os
from collections.abc import Sequence
from typing import Any, BinaryIO

import torch

from fxsleuth.workers.protocol import Message

ALIGNMENT = 64


def import_values(description: Message) -> list[Any]:
    """The file is mapped, so that writes to a tensor reach the caller."""
    with open(description["file"], "r+b") as file:
        mapping = mmap.mmap(file.fileno(), 0) if os.path.getsize(file.name) > 0 else None

    @functools.cache
    def storage_at(start: int, size: int) -> torch.UntypedStorage:
        if size == 0:
            return torch.empty(0, device="cpu").untyped_storage()
        return torch.frombuffer(mapping, dtype=torch.uint8, count=size, offset=start).untyped_storage()

    def read(value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        if "float" in value:
            return float(value["float"])
        storage = storage_at(value["storage_start"], value["storage_size"])
        tensor = torch.empty(0, dtype=getattr(torch, value["dtype"]), device="cpu")
        return tensor.set_(storage, value["offset"], value["shape"], value["strides"])

    return [read(value) for value in description["values"]]


def layout_of(tensor: torch.Tensor) -> Message:
    return {"shape": list(tensor.shape), "strides": tensor.stride(), "offset": tensor.storage_offset()}


def write_tensor(file: BinaryIO, tensor: torch.Tensor) -> Message:
    storage = tensor.untyped_storage()
    file.write(bytes(-file.tell() % ALIGNMENT))
    start = file.tell()
    # Not through NumPy, which may be absent and lacks some of the types.
    file.write((ctypes.c_char * storage.nbytes()).from_address(storage.data_ptr()))
    dtype = str(tensor.dtype).removeprefix("torch.")
    return {"dtype": dtype, "storage_start": start, "storage_size": storage.nbytes(), **layout_of(tensor)}


def export_tensors(tensors: Sequence[torch.Tensor], path: str) -> Message:
    with open(path, "wb") as file:
        values = [write_tensor(file, t.detach().cpu().resolve_conj().resolve_neg()) for t in tensors]
    return {"file": path, "values": values}
