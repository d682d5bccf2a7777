"""What the inputs and outputs of .tflite and .circle files have in common."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

DYNAMIC_SIZE = -1


def allows_shape(sizes: Sequence[int], shape: Sequence[int]) -> bool:
    return len(sizes) == len(shape) and all(
        size in (DYNAMIC_SIZE, given) for size, given in zip(sizes, shape, strict=True)
    )


def quantised(array: NDArray[Any], scale: float, zero_point: int, dtype: Any) -> NDArray[Any]:
    limits = np.iinfo(dtype)
    steps = np.rint(array / np.float32(scale)) + zero_point
    return np.asarray(np.clip(steps, limits.min, limits.max), dtype, order="C")


def dequantised(array: NDArray[Any], scale: float, zero_point: int) -> NDArray[Any]:
    return np.asarray((array.astype(np.float32) - zero_point) * np.float32(scale))
