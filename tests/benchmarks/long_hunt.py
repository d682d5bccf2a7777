"""Memory, descriptors and files, early and late in hunts of over 1,000 trials."""

import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import torch

from tests.benchmarks.memory import tree_of
from tests.support.product import BINARY

WINDOWS = {"101 to 200": range(101, 201), "901 to 1,000": range(901, 1001)}
COLUMNS = {
    "own": ("fxsleuth", 1e6, " MB"),
    "workers": ("Its workers", 1e6, " MB"),
    "descriptors": ("Descriptors", 1, ""),
    "files": ("Temporary files", 1, ""),
    "bytes": ("Their size", 1e6, " MB"),
    "journal": ("`hunt.jsonl`", 1e6, " MB"),
}
NEEDED_NODES = 165
#: It prints 24 kB, and fails while the program has all its tanh nodes, which stand apart from each other.
SCRIPT = f"seq 5000; [ $(grep -oa torch.ops.aten.tanh {{}} | wc -l) -lt {NEEDED_NODES} ]"


class Chain(torch.nn.Module):
    def forward(self, x):
        for _ in range(NEEDED_NODES):
            x = x.tanh().sin().cos()
        return x


class Widths(torch.nn.Module):
    """In float16, each product is off by more than the tolerance. Each is a fault of its own."""

    def __init__(self):
        super().__init__()
        shapes = [(rows, columns) for rows in range(8, 44) for columns in range(8, 44)]
        self.weights = torch.nn.ParameterList(torch.randn(shape) for shape in shapes)

    def forward(self, inputs):
        return [torch.nn.functional.linear(inputs[weight.shape[1] - 8], weight) for weight in self.weights]


def sample(pid, folder):
    sizes = Counter()
    for process in tree_of(pid):
        with contextlib.suppress(OSError):  # It may have ended.
            proc = Path(f"/proc/{process}")
            # A script's processes come and go.
            if (proc / "exe").resolve().name.startswith(("fxsleuth", "python")):
                pages = int((proc / "statm").read_text().split()[1])
                sizes["own" if process == pid else "workers"] += pages * os.sysconf("SC_PAGE_SIZE")
                sizes["descriptors"] += len(os.listdir(proc / "fd"))
    for parent, _, names in os.walk(folder / "temporary"):
        for name in names:
            with contextlib.suppress(OSError):
                sizes["bytes"] += Path(parent, name).stat().st_size
                sizes["files"] += 1
    sizes["journal"] = (folder / "out/hunt.jsonl").stat().st_size
    return sizes


def hunt(name, module, inputs, *options):
    samples = {window: [] for window in WINDOWS}
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / "temporary").mkdir()
        torch.export.save(torch.export.export(module, inputs), folder / "model.pt2")
        command = [BINARY, "minify", "model.pt2", "-o", "out", "--no-shrink", "--no-replay", *options]
        environment = {**os.environ, "TMPDIR": str(folder / "temporary")}
        pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
        with subprocess.Popen(command, cwd=folder, env=environment, text=True, **pipes) as process:
            trials = 0
            for line in process.stderr:
                trials += line.startswith("trial ")
                for window, numbers in WINDOWS.items():
                    if trials in numbers:
                        samples[window].append(sample(process.pid, folder))
    if process.returncode != 0 or trials <= 1000:
        sys.exit(f"fxsleuth exited with {process.returncode} after {trials} trials: {line}")
    for window, found in samples.items():
        cells = (
            f"{statistics.median(sizes[key] for sizes in found) / scale:.{1 if unit else 0}f}{unit}"
            for key, (_, scale, unit) in COLUMNS.items()
        )
        print(f"| {name} | {window} of {trials:,} |", " | ".join(cells), "|", flush=True)


def main():
    torch.manual_seed(0)
    print("| Judge | Trials |", " | ".join(title for title, _, _ in COLUMNS.values()), "|")
    print("|---" * (len(COLUMNS) + 2) + "|")
    hunt("A script", Chain(), (torch.randn(64),), "--script", SCRIPT)
    inputs = [torch.randn(2, columns) for columns in range(8, 44)]
    strict = ["--precision", "fp16", "--rtol", "1e-6", "--atol", "1e-6"]
    hunt("`builtin`", Widths(), (inputs,), *strict, "--all", "--budget", "1100")


if __name__ == "__main__":
    main()
