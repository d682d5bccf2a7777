"""How long LiteRT takes to run the built-in converter's artifacts, beside litert-torch's."""

import argparse
import io
import statistics
import tempfile
import time
import zipfile
from pathlib import Path

import numpy as np
import torch
from ai_edge_litert.interpreter import Interpreter
from torch.utils import _pytree as pytree

from tests.support.product import CORPUS, fxsleuth

#: Where an interpreter's memory happens to lie shifts its speed by some per cent, so each round has new ones.
MIN_ROUNDS = 6
ROUND_SECONDS = 0.1
MIN_PAIRS = 3


def example_inputs(model):
    with zipfile.ZipFile(model) as archive:
        entry = next(name for name in archive.namelist() if "sample_inputs" in name)
        return [leaf.numpy() for leaf in pytree.tree_leaves(torch.load(io.BytesIO(archive.read(entry))))]


def prepared(artifact, inputs, threads):
    """An interpreter with its inputs set, which has run once."""
    interpreter = Interpreter(model_path=str(artifact), num_threads=threads)
    interpreter.allocate_tensors()
    for slot, array in zip(interpreter.get_input_details(), inputs, strict=True):
        interpreter.set_tensor(slot["index"], array.astype(slot["dtype"]))
    interpreter.invoke()
    return interpreter


def require_same_outputs(ours, peer):
    for pair in zip(ours.get_output_details(), peer.get_output_details(), strict=True):
        actual, expected = (
            side.get_tensor(slot["index"]) for side, slot in zip((ours, peer), pair, strict=True)
        )
        np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-3 * np.abs(expected).max())


def fastest_runs(interpreters, seconds, clock):
    """The least time that each takes. They take turns, so that a drifting machine treats both alike."""
    times = [[] for _ in interpreters]
    end = clock() + seconds
    while clock() < end or len(times[0]) < MIN_PAIRS:
        for interpreter, taken in zip(interpreters, times, strict=True):
            start = clock()
            interpreter.invoke()
            taken.append(clock() - start)
    return [min(taken) for taken in times]


def time_afresh(artifacts, inputs, options):
    interpreters = [prepared(artifact, inputs, options.threads) for artifact in artifacts]
    require_same_outputs(*interpreters)
    # On one thread, its own CPU time leaves out whatever else the machine does.
    clock = time.thread_time if options.threads == 1 else time.perf_counter
    return fastest_runs(interpreters, ROUND_SECONDS, clock)


def compare(ours, peer, inputs, options):
    """The median latency of each, and the median ratio. Each is loaded first in half of the rounds."""
    rounds = []
    end = time.perf_counter() + options.seconds
    while time.perf_counter() < end or len(rounds) < MIN_ROUNDS:
        for turn in [1, -1]:
            first, second = time_afresh([ours, peer][::turn], inputs, options)[::turn]
            rounds.append((first, second, first / second))
    return [statistics.median(column) for column in zip(*rounds, strict=True)]


def parse_options():
    exported = sorted(path.stem for path in CORPUS.glob("*.pt2") if "." not in path.stem)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=exported, help="such as minilm or minilm.core")
    parser.add_argument("--peer", type=Path, help="keep litert-torch's artifacts here, and reuse them")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=10, help="the least time to spend on a model")
    return parser.parse_args()


def main():
    options = parse_options()
    print("| Model | `builtin` | `litert-torch` | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        ours = Path(scratch) / "builtin.tflite"
        folder = options.peer or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for name in options.models:
            # The peer always gets the model as exported, which is its best case.
            exported = CORPUS / f"{name.removesuffix('.core')}.pt2"
            peer = folder / f"{exported.stem}.tflite"
            if not peer.exists():
                fxsleuth("convert", exported, "-c", "litert-torch", "-o", peer)
            fxsleuth("convert", CORPUS / f"{name}.pt2", "-o", ours)
            first, second, ratio = compare(ours, peer, example_inputs(exported), options)
            print(f"| `{name}` | {first * 1e3:.2f} ms | {second * 1e3:.2f} ms | {ratio:.3f} |", flush=True)


if __name__ == "__main__":
    main()
