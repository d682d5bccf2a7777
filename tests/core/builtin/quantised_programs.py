"""Pieces of the programs that PT2E quantisation leaves, and a look at what their artifacts hold."""

import numpy as np
import torch
import torch.ao.quantization.fx._decomposed  # Defines the operators.
from torch import nn

ops = torch.ops.quantized_decomposed


def rounded(x, scale, zero=0, low=-128, high=127, dtype=torch.int8):
    integers = ops.quantize_per_tensor(x, scale, zero, low, high, dtype)
    return ops.dequantize_per_tensor(integers, scale, zero, low, high, dtype)


class Weight(nn.Module):
    """A random symmetric int8 weight: per channel along an axis, or per tensor."""

    def __init__(self, *shape, axis=0, folded=True):
        super().__init__()
        real = torch.randn(shape) / np.sqrt(np.prod(shape) / shape[axis or 0])
        self.axis, self.folded = axis, folded
        if axis is None:
            self.scale = float(real.abs().max() / 127)
        else:
            self.register_buffer("scales", real.movedim(axis, 0).flatten(1).abs().amax(1) / 127)
            self.register_buffer("zeros", torch.zeros(shape[axis], dtype=torch.int64))
        self.register_buffer("stored", self.quantise(real) if folded else real)

    def grid(self):
        own = (self.scale, 0) if self.axis is None else (self.scales, self.zeros, self.axis)
        return *own, -127, 127, torch.int8

    def quantise(self, real):
        return (ops.quantize_per_tensor if self.axis is None else ops.quantize_per_channel)(
            real, *self.grid()
        )

    def forward(self):
        integers = self.stored if self.folded else self.quantise(self.stored)
        dequantise = ops.dequantize_per_tensor if self.axis is None else ops.dequantize_per_channel
        return dequantise(integers, *self.grid())


class Program(nn.Module):
    """Calls function(self, *inputs), with the keywords as its modules and buffers."""

    def __init__(self, function, **parts):
        super().__init__()
        self.function = function
        for name, part in parts.items():
            (self.register_buffer if torch.is_tensor(part) else self.add_module)(name, part)

    def forward(self, *inputs):
        return self.function(self, *inputs)
