"""When an artifact's outputs count as PyTorch's. The rule is the product's, and the same for every operator.

Shapes, element types, integers, booleans and the places of NaN and of each infinity must be equal. A finite
float may be off by atol + rtol * |expected|. rtol is 1e-4, 1e-2 for float16 and 4e-2 for bfloat16; atol
is rtol times the largest expected magnitude in that output, and at least 1e-7.
"""

import ml_dtypes
import numpy as np

SMALLEST_ATOL = 1e-7
#: Masks hold the lowest float in place of minus infinity, which says nothing about a tensor's scale.
MASK_MAGNITUDE = 1e30


def wrong_floats(actual, expected, rtol, atol):
    if rtol is None:
        rtol = 1e-2 if expected.dtype == np.float16 else 1e-4
    if atol is None:
        sizes = np.abs(expected).astype(np.float64)
        atol = max(rtol * sizes[sizes < MASK_MAGNITUDE].max(initial=0), SMALLEST_ATOL)
    wide = np.promote_types(expected.dtype, np.float64)
    return ~np.isclose(actual.astype(wide), expected.astype(wide), rtol, atol, equal_nan=True)


def difference(actual, expected, rtol=None, atol=None):
    """Describes how two arrays differ, or returns None."""
    # PyTorch's bfloat16 arrives as float32, so only its values tell.
    if actual.dtype == ml_dtypes.bfloat16:
        narrowed = expected.astype(actual.dtype).astype(np.float32)
        if np.array_equal(narrowed, expected, equal_nan=True):
            actual, rtol = actual.astype(np.float32), 4e-2 if rtol is None else rtol
    if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
        return f"expected {expected.dtype} {list(expected.shape)}, got {actual.dtype} {list(actual.shape)}"
    wrong = wrong_floats(actual, expected, rtol, atol) if expected.dtype.kind in "fc" else actual != expected
    if not wrong.any():
        return None
    places = [tuple(place) for place in np.argwhere(wrong)[:3].tolist()]
    examples = "; ".join(f"at {list(at)} expected {expected[at]!s}, got {actual[at]!s}" for at in places)
    return f"{wrong.sum()} of {wrong.size} elements differ: {examples}"


def differences(actual, expected, rtol=None, atol=None):
    """A line for each output that differs."""
    if len(actual) != len(expected):
        return [f"expected {len(expected)} outputs, got {len(actual)}"]
    found = [difference(*pair, rtol, atol) for pair in zip(actual, expected, strict=True)]
    return [f"output {position}: {text}" for position, text in enumerate(found) if text]
