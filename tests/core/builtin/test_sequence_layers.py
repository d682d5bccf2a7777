"""Matrix products, norms, attention and recurrent layers, compared with PyTorch on LiteRT."""

import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch.export import Dim

from tests.core.builtin.operator_cases import Each, flags, floats, integers

aten = torch.ops.aten
SEQUENCE = floats(3, 5, 8)


class Calling(nn.Module):
    """Gives the function a layer whose parameters become constants."""

    def __init__(self, function, layer):
        super().__init__()
        self.function = function
        self.layer = layer

    def forward(self, *inputs):
        return self.function(self.layer, *inputs)


def products(x, y, weight):
    return (
        torch.addbmm(x[0, :, :4], x, y, beta=0.5, alpha=2),
        torch.addmv(x[0, :, 0], x[0], y[0, :, 0], alpha=3),
        torch.baddbmm(x[..., :4] / 0, x, y, beta=0),
        torch.vdot(x[0, 0], x[1, 1]),
        x.view(3, 1, 1, 1, 5, 8) @ y.view(3, 1, 1, 8, 4),
        x.view(3, 1, 1, 1, 5, 8) @ y[0],
        x[..., :0] @ y[:, :0],
        F.bilinear(x, x[..., :4], weight, x[0, 0, :2]),
    )


def integer_products(layer, x, y):
    return x @ y, x.int() @ y[0, :, 0].int(), x.to(torch.int8) @ y.to(torch.int8), x @ layer.weight.long()


def norms(x, mean, variance):
    return (
        aten._native_batch_norm_legit.no_stats(x, variance, mean, True, 0.1, 1e-3),
        aten._native_batch_norm_legit_functional(x, None, mean, mean, variance, True, 0.3, 1e-3),
        F.batch_norm(x[..., 0], mean, variance),
        aten.native_group_norm(x, variance, mean, 3, 5, 8, 1, 1e-5),
        aten.native_layer_norm(x, [5, 8], None, x[0], 1e-5),
        F.instance_norm(x, mean, variance, use_input_stats=False),
        F.rms_norm(x, [8], x[0, 0]),
        F.normalize(x, dim=1),
        aten._weight_norm(x, variance.view(1, 5, 1), 1),
    )


def fused_attention(q, k, v, mask):
    bias = torch.zeros(mask.shape).masked_fill(mask, -torch.inf)
    return (
        aten._scaled_dot_product_flash_attention_for_cpu(q, k, v, is_causal=True, attn_mask=bias),
        aten._scaled_dot_product_attention_math(q, k, v, bias, enable_gqa=True),
    )


def fast_paths(layer, x, padding):
    attention = layer.self_attn
    common = (8, 2, attention.in_proj_weight, attention.in_proj_bias, *attention.out_proj.parameters())
    rest = [p for part in (layer.norm1, layer.norm2, layer.linear1, layer.linear2) for p in part.parameters()]
    common, rest = ([p.detach() if torch.is_tensor(p) else p for p in items] for items in (common, rest))
    return (
        aten._native_multi_head_attention(x, x, x, *common, padding, True, True, 1),
        aten._transformer_encoder_layer_fwd(x, *common, True, True, 1e-5, *rest),
        aten._transformer_encoder_layer_fwd(x, *common, False, False, 1e-5, *rest, padding, 1),
    )


HIDES_ONE_ROW = flags(5, 7).index_fill(0, torch.tensor([2]), True)
PADDING = torch.arange(5) >= torch.tensor([[5], [2], [4]])

CASES = {
    "products": (products, SEQUENCE, floats(3, 8, 4), floats(2, 8, 4)),
    "integer_products": (
        Calling(integer_products, nn.Embedding.from_pretrained(floats(8, 3) * 9)),
        integers(-(2**14), 2**14, 3, 5, 8),
        integers(-(2**12), 2**12, 1, 8, 4),
    ),
    "norms": (norms, SEQUENCE, floats(5), torch.rand(5) + 0.5),
    "fused_attention": (fused_attention, floats(2, 4, 5, 8), *floats(2, 2, 2, 7, 8), HIDES_ONE_ROW),
    "fast_paths": (Calling(fast_paths, nn.TransformerEncoderLayer(8, 2, 16)), SEQUENCE, PADDING),
    "recurrent_layers": (
        Each(
            nn.LSTM(8, 6, 2, bidirectional=True, proj_size=4),
            nn.LSTM(8, 3, bias=False, batch_first=True),
            nn.GRU(8, 4, 2, batch_first=True, bidirectional=True),
            nn.RNN(8, 4),
            nn.RNN(8, 4, 2, nonlinearity="relu"),
        ),
        SEQUENCE,
    ),
    "cells": (
        Calling(
            lambda cells, x, h: [cells[0](x, (h, -h)), *(cell(x, h) for cell in cells[1:])],
            nn.ModuleList(
                [nn.LSTMCell(8, 4), nn.GRUCell(8, 4), nn.RNNCell(8, 4), nn.RNNCell(8, 4, False, "relu")]
            ),
        ),
        SEQUENCE[0],
        floats(5, 4),
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_matches_torch(name, judge):
    judge.check(*CASES[name])


def test_attention_as_exported_on_cuda(judge):
    """These kernels do not run on a CPU, so the plain operator says what they give."""

    def kernels(q, k, v, bias):
        return (
            aten._scaled_dot_product_efficient_attention(q, k, v, bias, False, scale=0.3)[0],
            aten._scaled_dot_product_cudnn_attention(q, k, v, bias, False)[0],
            aten._scaled_dot_product_flash_attention(q, k, v, is_causal=True)[0],
        )

    q, k, v, bias = inputs = (*floats(3, 2, 4, 5, 8), floats(2, 4, 5, 5))
    variants = [{"attn_mask": bias, "scale": 0.3}, {"attn_mask": bias}, {"is_causal": True}]
    expected = [F.scaled_dot_product_attention(q, k, v, **options).numpy() for options in variants]
    path = judge.convert(kernels, *inputs).path
    assert judge.faults(path, [tensor.numpy() for tensor in inputs], expected) == []


def attend(layers, x, visible):
    x = layers[1](layers[0](x), src_key_padding_mask=~visible)
    q = x.unflatten(2, (4, 2)).transpose(1, 2)
    k = layers[2](q[:, :2])
    return (
        F.scaled_dot_product_attention(q, k, k, is_causal=True, enable_gqa=True),
        F.scaled_dot_product_attention(q, q, q, (visible[:, :, None] & visible[:, None])[:, None]),
    )


def test_a_transformer_takes_any_batch_and_length(judge):
    layers = [nn.Linear(8, 8), nn.TransformerEncoderLayer(8, 2, 16, batch_first=True), nn.RMSNorm(2)]
    sizes = {0: Dim.DYNAMIC, 1: Dim.DYNAMIC}
    others = [
        (floats(n, length, 8), torch.arange(length).expand(n, -1) < 6) for n, length in [(1, 1), (2, 9)]
    ]
    model = Calling(attend, nn.ModuleList(layers))
    judge.check(model, SEQUENCE, ~PADDING, dynamic_shapes={"inputs": (sizes, sizes)}, more_inputs=others)


def test_a_recurrent_layer_takes_any_batch_and_multiplies_its_input_once(judge):
    conversion = judge.check(
        nn.LSTM(8, 4, batch_first=True),
        SEQUENCE,
        dynamic_shapes=({0: Dim.DYNAMIC},),
        more_inputs=[(floats(1, 5, 8),), (floats(4, 5, 8),)],
    )
    assert conversion.operators["FULLY_CONNECTED"] <= 1 + 5
