"""`fxsleuth convert` beside a Python process that converts the same file with litert-torch.

usage: python -m tests.benchmarks.conversion [MODEL...]
"""

import contextlib
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

from tests.benchmarks.measure import measure
from tests.benchmarks.memory import tree_of
from tests.support.converters import python_of
from tests.support.product import BINARY, CORPUS

ROUNDS = 5
PEER = """
import sys, litert_torch, torch
program = torch.export.load(sys.argv[1])
litert_torch.convert(program.module(), *program.example_inputs).export(sys.argv[2])
"""


def peak_megabytes(command):
    """The sum of each process's own peak, mapped files included, so no less than the peak of their sum."""
    peaks = {}
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            for pid in tree_of(process.pid):
                with contextlib.suppress(OSError, IndexError):  # It may have ended.
                    peaks[pid] = int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0])
            time.sleep(0.001)
    return sum(peaks.values()) * 1024 / 1e6


def weight_megabytes(model):
    with zipfile.ZipFile(model) as archive:
        entries = archive.infolist()
    return sum(entry.file_size for entry in entries if "/data/weights/weight_" in entry.filename) / 1e6


def main():
    names = sys.argv[1:] or sorted(path.stem for path in CORPUS.glob("*.pt2") if ".core" not in path.name)
    python = python_of("litert-torch")
    measure([python, "-c", "import litert_torch"])  # Brings it into the page cache.
    print(
        "| Model | `convert` | litert-torch | Times faster | Our memory | Allowed | litert-torch's memory |"
    )
    print("|---|---|---|---|---|---|---|")
    seconds, ratios = {}, []
    with tempfile.TemporaryDirectory() as folder:
        for name in names:
            model, artifact = CORPUS / f"{name}.pt2", Path(folder, "model.tflite")
            ours = [BINARY, "convert", model, "-o", artifact]
            memory = peak_megabytes(ours)
            seconds[name] = statistics.median(measure(ours).seconds for _ in range(ROUNDS))
            peer = measure([python, "-c", PEER, model, artifact])
            ratios.append(peer.seconds / seconds[name])
            allowed = 2 * weight_megabytes(model) + 300
            print(
                f"| `{name}` | {seconds[name]:.2f} s | {peer.seconds:.1f} s | {ratios[-1]:.1f}"
                f" | {memory:.0f} MB | {allowed:.0f} MB | {peer.megabytes:.0f} MB |",
                flush=True,
            )
    print(f"\nGeometric mean: {statistics.geometric_mean(ratios):.1f} times faster")
    if {"llama_8", "llama_80"} <= seconds.keys():
        print(f"llama_80 takes {seconds['llama_80'] / seconds['llama_8']:.1f} times as long as llama_8")


if __name__ == "__main__":
    main()
