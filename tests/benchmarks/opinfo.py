"""PyTorch's OpInfo samples through the built-in converter and LiteRT, with and without XNNPACK.

Exits with 1 if any sample ends in a wrong file, a file that does not run, or an internal error.
"""

import argparse
import json
import re
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tests.support.circle_judge import CircleSession
from tests.support.judge_session import Session
from tests.support.product import ROOT

REFUSED_NODE = re.compile(r"^node \S+ \((\S+)\): (.*)$", re.MULTILINE)


@dataclass
class Outcome:
    operator: str
    model: Path
    #: Each refused ATen operator, with the reason.
    refusals: list[tuple[str, str]]
    faults: list[str]


def cached_samples(cache, seed, is_wanted, count=2, core=False):
    """The models of each wanted operator that has any. Makes those that the cache lacks."""
    folder = cache / f"seed-{seed}{'' if count == 2 else f'-samples-{count}'}{'-core' if core else ''}"
    index = folder / "counts.json"
    counts = json.loads(index.read_text()) if index.exists() else {}
    if not counts or any(made is None and is_wanted(name) for name, made in counts.items()):
        # Importing PyTorch's samples takes longer than judging a few cached ones.
        from tests.corpus import make_opinfo

        folder.mkdir(parents=True, exist_ok=True)
        counts = dict.fromkeys(make_opinfo.operators()) | counts
        missing = [name for name, made in counts.items() if made is None and is_wanted(name)]
        counts |= make_opinfo.make(folder, seed, missing, count, core)
        index.write_text(json.dumps(counts))
    return {
        name: [folder / f"{name}__{number}.pt2" for number in range(made)]
        for name, made in counts.items()
        if made and is_wanted(name)
    }


def judge_sample(session, operator, model, **settings):
    conversion = session.convert_file(model, **settings)
    if conversion.is_refused:
        message = conversion.failure["message"]
        return Outcome(operator, model, REFUSED_NODE.findall(message) or [("the program", message)], [])
    if conversion.failure:
        return Outcome(operator, model, [], ["{type} in {stage}: {message}".format(**conversion.failure)])
    with np.load(model.with_suffix(".npz")) as arrays:
        inputs, outputs = ([arrays[key] for key in arrays if side in key] for side in ("input", "output"))
    return Outcome(operator, model, [], session.faults(conversion.path, inputs, outputs))


def judge_samples(session, samples, **settings):
    return [judge_sample(session, name, model, **settings) for name in samples for model in samples[name]]


def print_refusals(outcomes):
    groups = defaultdict(set)
    for outcome in outcomes:
        for refusal in outcome.refusals:
            groups[refusal].add(outcome.operator)
    for (refused, reason), operators in sorted(groups.items()):
        print(f"refused {refused}: {reason} [{', '.join(sorted(operators))}]")


def print_faults(outcomes):
    for outcome in outcomes:
        if outcome.faults:
            print(f"BAD {outcome.model}", *outcome.faults, sep="\n    ")


def summary(outcomes):
    operators = {outcome.operator for outcome in outcomes}
    faulty = {outcome.operator for outcome in outcomes if outcome.faults}
    refused = {outcome.operator for outcome in outcomes if outcome.refusals} - faulty
    return (
        f"{len(operators)} operators, {len(outcomes)} samples; {len(operators - refused - faulty)} operators "
        f"pass all samples, {len(refused)} are refused, {len(faulty)} have a bad sample"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--only", default=".*", help="a regular expression for whole OpInfo names")
    parser.add_argument("--samples", type=int, default=2, help="the most samples of each operator")
    parser.add_argument("--core", action="store_true", help="decompose the samples to core ATen first")
    parser.add_argument("--circle", action="store_true", help="convert to Circle, and run on onert")
    parser.add_argument("--known", nargs="+", default=[], help="operators whose faults do not fail the run")
    parser.add_argument("--cache", type=Path, default=ROOT / "build/opinfo", help="where samples are kept")
    options = parser.parse_args()

    outcomes, summaries = [], []
    with CircleSession() if options.circle else Session() as session:
        for seed in options.seeds:
            is_wanted = re.compile(options.only).fullmatch
            samples = cached_samples(options.cache, seed, is_wanted, options.samples, options.core)
            if not samples:
                parser.error(f"no operator with samples matches {options.only}")
            judged = judge_samples(session, samples)
            summaries.append(f"seed {seed}: {summary(judged)}")
            outcomes += judged
    print_refusals(outcomes)
    print_faults(outcomes)
    print(*summaries, sep="\n")
    if len(summaries) > 1:
        print(f"together: {summary(outcomes)}")
    return any(outcome.faults for outcome in outcomes if outcome.operator not in options.known)


if __name__ == "__main__":
    sys.exit(main())
