"""A warm conversion trial beside the converter's own call on the same, already loaded, candidate."""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.converters import python_of
from tests.support.product import BINARY, CORPUS

CONVERTERS = ["litert-torch", "executorch", "executorch-xnnpack", "tico", "onnx"]
CANDIDATES = {"34 nodes": "0 34", "3 nodes": "4 3"}
ROUNDS = 7


def start(*command):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    return subprocess.Popen(list(map(str, command)), text=True, bufsize=1, **pipes)


def ask(process, line):
    print(line, file=process.stdin)
    return float(process.stdout.readline())


def measure(converter, candidate):
    python = python_of(converter.removesuffix("-xnnpack"))
    with (
        start(BINARY.with_name("trial_timer"), CORPUS / "resnet18.pt2", converter, candidate) as ours,
        start(python, Path(__file__).with_name("own_call.py"), converter, candidate) as peer,
    ):
        for name, nodes in CANDIDATES.items():
            pairs = [(ask(ours, nodes), ask(peer, nodes)) for _ in range(ROUNDS + 1)][1:]
            trial, call = (statistics.median(times) for times in zip(*pairs, strict=True))
            ratio = statistics.median(a / b for a, b in pairs)
            print(f"| `{converter}` | {name} | {trial:.3f} s | {call:.3f} s | {ratio:.2f} |", flush=True)


def main():
    print("| Converter | Candidate | Trial | Own call | Ratio |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for converter in sys.argv[1:] or CONVERTERS:
            measure(converter, Path(folder) / "candidate.pt2")


if __name__ == "__main__":
    main()
