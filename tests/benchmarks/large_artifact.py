"""Converts a model with 2.4 GB of weights, and runs it on LiteRT. It needs 5 GB of temporary space.

usage: python -m tests.benchmarks.large_artifact
"""

import sys

import torch
from torch import nn

from tests.benchmarks.conversion import peak_megabytes
from tests.support.judge import arrays_in
from tests.support.judge_session import Session
from tests.support.product import BINARY

ROWS, WIDTH = 200_000, 1000


class Tables(nn.Module):
    """Its last table, and the layer after it, lie beyond 2 GB in the file."""

    def __init__(self):
        super().__init__()
        self.tables = nn.ParameterList(torch.rand(ROWS, 1) + torch.rand(WIDTH) for _ in range(3))
        self.head = nn.Linear(WIDTH, 8)

    def forward(self, rows):
        return self.head(sum(nn.functional.embedding(rows, table) for table in self.tables))


def main():
    model, rows = Tables(), torch.tensor([0, ROWS // 2, ROWS - 1])
    with Session() as session:
        program, artifact = session.new_path(".pt2"), session.new_path(".tflite")
        torch.export.save(torch.export.export(model, (rows,)), program)
        memory = peak_megabytes([BINARY, "convert", program, "-o", artifact])
        print(f"{artifact.stat().st_size / 1e6:.0f} MB, converted in {memory:.0f} MB of memory")
        faults = session.faults(artifact, arrays_in(rows), arrays_in(model(rows)))
    print(*faults or ["it matches PyTorch, with and without XNNPACK"], sep="\n")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
