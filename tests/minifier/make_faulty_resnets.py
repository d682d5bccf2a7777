"""Export resnet18 with a fault in its middle. Needs torchvision.

usage: make_faulty_resnets.py OUT_DIR
"""

import sys
from pathlib import Path

import torch
import torchvision


class Zeta(torch.nn.Module):
    def forward(self, x):
        return torch.special.zeta(x + 2, x + 1)


def resnet18():
    torch.manual_seed(0)
    return torchvision.models.resnet18().eval()


def save(model, name):
    program = torch.export.export(model, (torch.randn(1, 3, 64, 64),))
    torch.export.save(program, Path(sys.argv[1]) / f"{name}.pt2")
    torch.export.save(program.run_decompositions(), Path(sys.argv[1]) / f"{name}.core.pt2")


with_zeta = resnet18()
with_zeta.layer2.append(Zeta())
save(with_zeta, "zeta")

with_large_weight = resnet18()
with_large_weight.layer3[0].conv2.weight.data[5, 7, 1, 1] = 1e6
save(with_large_weight, "large_weight")
