#!/usr/bin/env python3
"""Export zeta_net.pt2, a small residual network with one operator that LiteRT cannot express.

usage: zeta_net.py OUT.pt2
"""

import re
import sys

import torch
from torch import Tensor, nn
from torch.export import ExportedProgram


class Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.conv = nn.Conv2d(channels, channels, 3, padding=1, bias=False)
        self.norm = nn.BatchNorm2d(channels)

    def forward(self, x: Tensor) -> Tensor:
        return torch.relu(x + self.norm(self.conv(x)))


class ZetaGate(nn.Module):
    """Scales each feature by a value of the Hurwitz zeta function."""

    def forward(self, x: Tensor) -> Tensor:
        exponent = x.sigmoid() + 2.0
        gate = torch.special.zeta(exponent, 1.0)
        return torch.mul(x, gate)


class GatedBlock(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.residual = Residual(channels)
        self.gate = ZetaGate()

    def forward(self, x: Tensor) -> Tensor:
        gated: Tensor = self.gate(self.residual(x))
        return gated


class ZetaNet(nn.Module):
    def __init__(self, channels: int = 8, classes: int = 10) -> None:
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2d(3, channels, 3, stride=2, padding=1), nn.ReLU())
        self.block1 = Residual(channels)
        self.block2 = GatedBlock(channels)
        self.block3 = Residual(channels)
        self.head = nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(channels, classes))

    def forward(self, image: Tensor) -> Tensor:
        features = self.block3(self.block2(self.block1(self.stem(image))))
        scores: Tensor = self.head(features)
        return scores


def shorten_paths(program: ExportedProgram) -> None:
    """Drops the exporting machine's folders. "torch/" stays, as it tells library frames from the user's."""
    for node in program.graph.nodes:
        if trace := node.meta.get("stack_trace"):
            trace = re.sub(r'File "[^"]*/site-packages/', 'File "', trace)
            node.meta["stack_trace"] = re.sub(r'File "/[^"]*/', 'File "', trace)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    torch.manual_seed(0)
    program = torch.export.export(ZetaNet().eval(), (torch.randn(1, 3, 32, 32),))
    shorten_paths(program)
    torch.export.save(program, sys.argv[1])


if __name__ == "__main__":
    main()
