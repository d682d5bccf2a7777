"""`fxsleuth inspect` beside a Python process that calls torch.export.load."""

import sys

from tests.benchmarks.measure import paired
from tests.support.product import BINARY, CORPUS


def main():
    print("| Model | `inspect` | `torch.export.load` | Times faster |\n|---|---|---|---|")
    for name in ["llama_80.core.pt2", "gpt2.pt2"]:
        load = [sys.executable, "-c", "import sys, torch; torch.export.load(sys.argv[1])", CORPUS / name]
        ours, peer = paired([BINARY, "inspect", CORPUS / name], load)
        cells = [f"{cost.seconds:.2f} s, {cost.megabytes:.0f} MB" for cost in (ours, peer)]
        print(f"| `{name}` | {cells[0]} | {cells[1]} | {peer.seconds / ours.seconds:.0f} |")


if __name__ == "__main__":
    main()
