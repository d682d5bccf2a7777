"""The reference against PyTorch's saved outputs, on everything that a .pt2 can hold."""

import numpy as np
import pytest

from tests.support.product import FEATURES, fxsleuth

PROGRAMS = sorted(FEATURES.glob("torch-*/*.pt2"))


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_run_matches_pytorch(program, tmp_path):
    fxsleuth("run", program, "-o", tmp_path / "out.npz")
    actual, expected = np.load(tmp_path / "out.npz"), np.load(program.with_suffix(".npz"))
    assert actual.files == expected.files
    for name in expected.files:
        np.testing.assert_allclose(actual[name], expected[name], rtol=1e-5, atol=1e-6, strict=True)
