"""Trials on planted faults: `fxsleuth minify` beside PyTorch's FX minifier.

usage: python -m tests.benchmarks.trial_counts [--no-peer]
"""

import contextlib
import io
import json
import shlex
import statistics
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from tests.benchmarks import planted
from tests.support.product import CORPUS, fxsleuth_json

MODELS = ["resnet18", "mobilenet_v3_small", "minilm", "vit_tiny", "llama_8"]
SEEDS = [1, 2, 3]
PEER_SECONDS = 10


@dataclass
class Count:
    search: int
    total: int
    is_smallest: bool
    own_seconds: float = 0
    was_stopped: bool = False


def cases_in(model):
    calls = planted.read_calls(str(model))
    return [case for seed in SEEDS for case in planted.make_cases(calls, seed)]


def ours(model, case):
    """Counts every call of the script from outside, the replay of the repro included."""
    with tempfile.TemporaryDirectory() as folder:
        clock = Path(folder, "clock")
        stamp = f"date +%s.%N >> {shlex.quote(str(clock))}"
        check = shlex.join([sys.executable, "-S", planted.__file__, "check", json.dumps(case)])
        script = f"{stamp}; {check} {{}}; code=$?; {stamp}; exit $code"
        start = time.perf_counter()
        result = fxsleuth_json(
            "minify", model, "-o", Path(folder, "out"), "--script", script, "--jobs", 1, "--no-shrink"
        )
        seconds = time.perf_counter() - start
        stamps = list(map(float, clock.read_text().split()))
    is_smallest = set(result["culprits"][0]["nodes"]) == set(case["nodes"])
    in_script = sum(stamps[1::2]) - sum(stamps[::2])
    return Count(result["search_trials"], len(stamps) // 2, is_smallest, seconds - in_script)


def peer(program, case):
    import torch
    from torch._functorch.fx_minifier import minifier

    trials, smallest = 0, None
    deadline = time.process_time() + PEER_SECONDS

    def fails(module, _):
        nonlocal trials, smallest
        if time.process_time() > deadline:
            raise TimeoutError
        trials += 1
        nodes = [node for node in module.graph.nodes if node.op == "call_function"]
        calls = {node.name: [operand.name for operand in node.all_input_nodes] for node in nodes}
        if not planted.holds(case, calls):
            return False
        smallest = min(smallest or len(calls), len(calls))
        return True

    inputs = program._graph_module_flat_inputs(*program.example_inputs)
    was_stopped = True
    with contextlib.suppress(TimeoutError), contextlib.redirect_stderr(io.StringIO()), torch.no_grad():
        minifier(program.graph_module, list(inputs), fails, dump_state=lambda *_: None)
        was_stopped = False
    return Count(trials, trials, smallest == len(case["nodes"]), was_stopped=was_stopped)


def print_row(name, counts):
    search = statistics.geometric_mean(count.search for count in counts)
    total = statistics.geometric_mean(count.total for count in counts)
    smallest = sum(count.is_smallest for count in counts)
    stopped = sum(count.was_stopped for count in counts)
    worst = max(count.total for count in counts)
    print(
        f"| {name} | {search:.1f} | {total:.1f} | {worst} | {smallest} of {len(counts)} | {stopped} |",
        flush=True,
    )


def main():
    models = [CORPUS / f"{name}.core.pt2" for name in MODELS]
    print(
        "| Search | For the search | In all | Worst | Smallest answer | Stopped |\n|---|---|---|---|---|---|"
    )
    print_row("fxsleuth", [ours(model, case) for model in models for case in cases_in(model)])
    if "--no-peer" not in sys.argv:
        import torch

        loaded = ((model, torch.export.load(model)) for model in models)
        print_row(
            "FX minifier", [peer(program, case) for model, program in loaded for case in cases_in(model)]
        )

    large = CORPUS / "llama_80.core.pt2"
    counts = [ours(large, case) for case in cases_in(large)]
    print_row(f"fxsleuth on `{large.name}`", counts)
    each = [1000 * count.own_seconds / count.total for count in counts]
    print(f"\nOutside the script, a trial: median {statistics.median(each):.0f} ms, worst {max(each):.0f} ms")


if __name__ == "__main__":
    main()
