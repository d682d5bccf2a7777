"""Where the inputs and outputs of the built-in converter's files differ from the program's."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from numpy.typing import NDArray

Arrays = Sequence[NDArray[Any]]

# As in core/artifact/io_layout.h.
LAYOUT_KEY = b"fxsleuth_io_layout"
CHANNELS_LAST = b"NHWC"


def has_channels_last_io(model: Any) -> bool:
    """The model is a .tflite or a .circle, through its own bindings."""
    entries = (model.Metadata(i) for i in range(model.MetadataLength()))
    notes = (model.Buffers(entry.Buffer()) for entry in entries if entry.Name() == LAYOUT_KEY)
    return any(bytes(note.DataAsNumpy()) == CHANNELS_LAST for note in notes)


def run_in_torch_order(model: Any, inputs: Arrays, run: Callable[[Arrays], Arrays]) -> list[NDArray[Any]]:
    if not has_channels_last_io(model):
        return list(run(inputs))
    outputs = run([array.transpose(0, 2, 3, 1) if array.ndim == 4 else array for array in inputs])
    return [array.transpose(0, 3, 1, 2) if array.ndim == 4 else array for array in outputs]


def without_updated_inputs(outputs: Arrays, names: Sequence[str], count: int | None) -> list[NDArray[Any]]:
    """An input that the program writes to is returned after the program's own `count` outputs."""
    return [
        array
        for place, (array, name) in enumerate(zip(outputs, names, strict=True))
        if count is None or place < count or "_updated" not in name
    ]
