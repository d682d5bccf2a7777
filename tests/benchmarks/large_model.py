"""A model with over 4 GiB of weights, and a pipeline file that refuses two of its layers together.

usage: large_model.py MODEL.pt2 CHECKSUMS.json
"""

import json
import sys
from pathlib import Path

import torch

LAYERS, WIDTH, TOKENS = 66, 4096, 128
#: The first weight of each of two layers. Nothing else tells them from the rest, so the search must bisect.
MARKS = {9: 7.0, 50: 9.0}


class Network(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = torch.nn.ModuleList(torch.nn.Linear(WIDTH, WIDTH) for _ in range(LAYERS))

    def forward(self, x):
        for layer in self.layers:
            x = x + layer(x).tanh()
        return x


def checksums_of(weights):
    return {name: int(weight.detach().view(torch.int32).sum()) for name, weight in weights.items()}


def convert(program, checksums):
    weights = program.state_dict
    if len(weights) == 2 * LAYERS:
        is_intact = checksums_of(weights) == json.loads(Path(checksums).read_text())
        Path(checksums).with_suffix(".intact" if is_intact else ".damaged").touch()
    if set(MARKS.values()) <= {float(weight.detach().flatten()[0]) for weight in weights.values()}:
        raise NotImplementedError("this backend cannot do that")
    return b""


if __name__ == "__main__":
    torch.manual_seed(0)
    network = Network().eval()
    for layer, mark in MARKS.items():
        network.layers[layer].weight.data[0, 0] = mark
    torch.export.save(torch.export.export(network, (torch.randn(TOKENS, WIDTH),)), sys.argv[1])
    Path(sys.argv[2]).write_text(json.dumps(checksums_of(network.state_dict())))
