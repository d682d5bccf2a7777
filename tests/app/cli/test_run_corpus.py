"""`run` against the outputs that PyTorch itself saved for each real architecture."""

import numpy as np
import pytest
import torch

from tests.support.product import CORPUS, fxsleuth

MODELS = [
    "convnext_tiny",
    "efficientnet_b0",
    "gpt2",
    "llama_8",
    "llama_80",
    "lraspp",
    "minilm",
    "mobilenet_v2",
    "mobilenet_v3_small",
    "resnet18",
    "swin_t",
    "vit_tiny",
    "whisper_encoder",
]


@pytest.mark.parametrize("suffix", [".pt2", ".core.pt2"])
@pytest.mark.parametrize("name", MODELS)
def test_run_matches_pytorch(name, suffix, tmp_path):
    fxsleuth("run", CORPUS / f"{name}{suffix}", "-o", tmp_path / "out.npz")
    expected = [tensor.numpy() for tensor in torch.load(CORPUS / f"{name}.expected.pt")]
    actual = np.load(tmp_path / "out.npz")
    assert list(actual) == [f"output_{i}" for i in range(len(expected))]
    for got, wanted in zip(actual.values(), expected, strict=True):
        np.testing.assert_allclose(got, wanted, rtol=0, atol=1e-4 * abs(wanted).max(), strict=True)
