"""Tensors in a file, described by JSON, as core/process/data_transfer.cpp reads and writes them."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fxsleuth.workers.protocol import Message

ALIGNMENT = 64


def import_arrays(description: Message) -> list[NDArray[Any]]:
    """Every value must be a tensor of a type that NumPy has."""
    content = memoryview(Path(description["file"]).read_bytes())
    arrays: list[NDArray[Any]] = []
    for value in description["values"]:
        dtype = np.dtype(value["dtype"])
        start = value["storage_start"]
        storage = content[start : start + value["storage_size"]]
        strides = [stride * dtype.itemsize for stride in value["strides"]]
        arrays.append(np.ndarray(value["shape"], dtype, storage, value["offset"] * dtype.itemsize, strides))
    return arrays


def export_arrays(arrays: Sequence[NDArray[Any]], path: str) -> Message:
    values = []
    with open(path, "wb") as file:
        for given in arrays:
            array = np.asarray(given, order="C")
            file.write(bytes(-file.tell() % ALIGNMENT))
            values.append(
                {
                    "dtype": array.dtype.name,
                    "shape": array.shape,
                    "strides": [stride // array.itemsize for stride in array.strides],
                    "offset": 0,
                    "storage_start": file.tell(),
                    "storage_size": array.nbytes,
                }
            )
            file.write(array.tobytes())
    return {"file": path, "values": values}
