"""The real window, offscreen at 1920x1080: its first picture, its answers to the mouse, and its stalls."""

import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from tests.support.product import BINARY, CORPUS

MODEL = CORPUS / "llama_80.core.pt2"
OPERATOR = "aten._softmax.default"
SIZES = [12_500, 25_000, 50_000, 100_000]
ROUNDS = 3
LOAD = """
import sys, time, torch
imported = time.monotonic()
torch.export.load(sys.argv[1])
print(imported, time.monotonic())
"""


def drive(*arguments):
    """Each name's samples, as pairs of milliseconds: by the clock, and of the GUI thread's CPU time."""
    with tempfile.TemporaryDirectory() as preferences:
        environment = {**os.environ, "QT_QPA_PLATFORM": "offscreen", "XDG_CONFIG_HOME": preferences}
        environment["QT_LOGGING_RULES"] = "default.warning=false"  # Of what an offscreen window cannot do.
        command = [BINARY.with_name("window_timer"), *map(str, arguments)]
        start = time.monotonic()
        output = subprocess.run(
            command, env=environment, stdout=subprocess.PIPE, text=True, check=True
        ).stdout
    samples = defaultdict(list)
    for name, wall, cpu in map(str.split, output.splitlines()):
        samples[name].append((float(wall) - (1e3 * start if name == "picture" else 0), float(cpu)))
    return samples


def open_in_window(model):
    """Seconds from the start of the process to the painted graph, peak megabytes, and the longest stall."""
    samples = drive("open", model)
    return samples["picture"][0][0] / 1e3, samples["megabytes"][0][0], *samples["stall-load"][0]


def load_in_torch(model):
    """Seconds from the start of the process until torch.export.load returns, and of that call alone."""
    start = time.monotonic()
    imported, loaded = map(float, subprocess.check_output([sys.executable, "-c", LOAD, model]).split())
    return loaded - start, loaded - imported


def medians(rows):
    return [statistics.median(column) for column in zip(*rows, strict=True)]


def percentile_95(values):
    return sorted(values)[math.ceil(0.95 * len(values)) - 1]


def print_first_picture():
    open_in_window(MODEL)  # Brings the files into the page cache.
    ours, *_, process, call = medians(
        [(*open_in_window(MODEL), *load_in_torch(MODEL)) for _ in range(ROUNDS)]
    )
    print(f"| `{MODEL.name}` | Seconds | The picture is sooner by |\n|---|---|---|")
    print(f"| First picture, from the start of the process | {ours:.2f} | |")
    print(f"| `torch.export.load` returns, likewise | {process:.2f} | {process / ours:.1f} times |")
    print(f"| That call alone, with torch imported | {call:.2f} | {call / ours:.1f} times |\n")


def print_responses():
    samples = drive("work", MODEL, OPERATOR)
    print(f"| `{MODEL.name}` | Target | Measured | CPU of the GUI thread |\n|---|---|---|---|")
    for name, title, target in [
        ("expand", "Expanding a module", 200),
        ("pan", "A frame of pan, all open", 33),
        ("zoom", "A frame of zoom, all open", 33),
        ("stall-load", "Longest stall while loading", 100),
        ("stall-conversion", "Longest stall while converting", 100),
        ("stall-stages", "Longest stall while stepping through the stages", 100),
        ("stall-hunt", "Longest stall during a hunt, all open", 100),
    ]:
        wall, cpu = map(percentile_95, zip(*samples[name], strict=True))
        count = f", 95th percentile of {len(samples[name])}" if len(samples[name]) > 1 else ""
        print(f"| {title}{count} | {target} ms | {wall:.0f} ms | {cpu:.0f} ms |")
    print()


def print_growth():
    print("| Generated graph | Nodes | First picture | Peak memory | Longest stall (CPU) |")
    print("|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for kind in ["modules", "flat"]:
            results = []
            for size in SIZES:
                model = Path(folder) / f"{kind}_{size}.pt2"
                drive("generate", model, size, kind)
                results.append(medians([open_in_window(model) for _ in range(ROUNDS)]))
                seconds, megabytes, stall, cpu = results[-1]
                stalls = f"{stall:.0f} ms ({cpu:.0f} ms)"
                print(f"| {kind} | {size:,} | {seconds:.2f} s | {megabytes:.0f} MB | {stalls} |")
            seconds, megabytes = (results[-1][column] / results[0][column] for column in range(2))
            nodes = SIZES[-1] // SIZES[0]
            print(f"| {kind}, growth | {nodes} times | {seconds:.1f} times | {megabytes:.1f} times | |")


def main():
    print_first_picture()
    print_responses()
    print_growth()


if __name__ == "__main__":
    main()
