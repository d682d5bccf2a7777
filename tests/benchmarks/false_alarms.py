"""Checks each corpus model on each converter under the default tolerances, smallest model first.

usage: python -m tests.benchmarks.false_alarms [--models NAME...] [--converters NAME...] [--cpu-minutes N]

Unless models are named, the real converters get only those as exported, and not the slow llama_80.
Exits with 1 if any is reported as a mismatch, or could not be checked.
"""

import argparse
import itertools
import json
import math
import os
import subprocess
import sys
from collections import Counter

from tests.support.product import BINARY, CORPUS

CONVERTERS = ["builtin", "litert-torch", "executorch", "executorch-xnnpack", "tico", "onnx"]


def cpu_minutes_spent():
    times = os.times()
    return (times.children_user + times.children_system) / 60


def check(model, converter):
    """The result, and what there is to say about it."""
    command = [BINARY, "check", model, "-c", converter, "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        return "error", done.stderr.strip().rpartition("\n")[2]
    verdict = json.loads(done.stdout)
    if failure := verdict["failure"]:
        return failure["kind"], failure["message"].partition("\n")[0][:100]
    error = max(output["largest_error"] / (output["largest_expected"] or 1) for output in verdict["outputs"])
    sets = 1 + sum(inputs["skipped"] is None for inputs in verdict["other_inputs"])
    return "passed", "; ".join([f"{sets} input sets, error {error:.1e} of the scale", *verdict["excuses"]])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--models", nargs="+", default=[])
    parser.add_argument("--converters", nargs="+", default=CONVERTERS)
    parser.add_argument("--cpu-minutes", type=float, default=math.inf, help="start no check after that")
    options = parser.parse_args()
    named = [CORPUS / f"{name}.pt2" for name in options.models]
    models = sorted(named or CORPUS.glob("*.pt2"), key=lambda path: path.stat().st_size)

    results = Counter()
    print("| Model | Converter | Result | Detail |\n|---|---|---|---|")
    for model, converter in itertools.product(models, options.converters):
        if not named and converter != "builtin" and (".core" in model.name or model.stem == "llama_80"):
            continue
        if cpu_minutes_spent() > options.cpu_minutes:
            results["not run"] += 1
            continue
        result, detail = check(model, converter)
        results[result] += 1
        print(f"| `{model.stem}` | `{converter}` | {result} | {detail} |", flush=True)
    counts = ", ".join(f"{count} {result}" for result, count in results.items())
    print(f"\n{counts}, in {cpu_minutes_spent():.1f} CPU minutes")
    sys.exit(1 if results["mismatch"] or results["error"] else 0)


if __name__ == "__main__":
    main()
