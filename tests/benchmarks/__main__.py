"""Runs the benchmarks behind the manual's figures, one after another.

usage: python -m tests.benchmarks [NAME...]

One that fails does not stop the others, and the exit code is then 1.
"""

import subprocess
import sys
import time


def module(name, *runs):
    return name, [f"tests.benchmarks.{name} {arguments}" for arguments in runs or [""]]


BENCHMARKS = dict(
    [
        module("opening"),
        module("window"),
        module("conversion"),
        module("latency"),
        module("first_culprit"),
        module("trials"),
        module("trial_counts"),
        # The rest measure no time, so the machine need not be idle.
        module("large_artifact"),
        module("memory"),
        module("long_hunt"),
        module("opinfo", "--seeds 1 7", "--seeds 1 --core --known masked.logsumexp"),
        module("false_alarms"),
        ("provenance", ["pytest tests/converters -s -k link"]),
    ]
)


def main():
    names = sys.argv[1:] or list(BENCHMARKS)
    if unknown := set(names) - set(BENCHMARKS):
        print(f"no benchmark is called {unknown.pop()}; choose from {', '.join(BENCHMARKS)}", file=sys.stderr)
        return 2
    failed = []
    for name in names:
        print(f"\n## {name}\n", flush=True)
        start = time.monotonic()
        codes = [subprocess.call([sys.executable, "-m", *run.split()]) for run in BENCHMARKS[name]]
        failed += [name] * any(codes)
        print(f"\n{name} took {(time.monotonic() - start) / 60:.1f} minutes", flush=True)
    return f"these failed: {', '.join(failed)}" if failed else 0


if __name__ == "__main__":
    sys.exit(main())
