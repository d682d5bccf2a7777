"""`fxsleuth minify` beside litert-torch's find_culprits, from the start of a process to the first culprit.

usage: first_culprit.py [CASE...]
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.support.converters import CASES, cases_of, python_of
from tests.support.product import BINARY

CONVERTER = "litert-torch"


def timed(*command):
    start = time.perf_counter()
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{command[0]} exited with {done.returncode}:\n{done.stderr}")
    return time.perf_counter() - start, done.stdout


def compare(case):
    model = CASES / f"{case['model']}.pt2"
    with tempfile.TemporaryDirectory() as folder:
        ours, output = timed(BINARY, "minify", model, "-c", CONVERTER, "-o", folder, "--json")
    result = json.loads(output)
    nodes = result["culprits"][0]["nodes"]
    if nodes != case["nodes"]:
        sys.exit(f"{case['model']}: the culprit is {case['nodes']}, and fxsleuth found {nodes}")
    peer, output = timed(python_of(CONVERTER), Path(__file__).with_name("own_search.py"), model)
    answer = ", ".join(f"`{operator}`" for operator in output.splitlines()[-1].split())
    cells = [f"`{case['model']}`", f"{ours:.1f} s", result["trials"], f"{peer:.1f} s", f"{peer / ours:.1f}"]
    print("|", " | ".join(map(str, [*cells, answer])), "|", flush=True)


def main():
    cases = {case["model"]: case for case in cases_of(CONVERTER) if case["kind"] == "convert"}
    names = sys.argv[1:] or list(cases)
    if not set(names) <= set(cases):
        sys.exit(f"{__doc__}\ncases: {' '.join(cases)}")
    # Neither side should pay for bringing the converter into the page cache.
    timed(python_of(CONVERTER), "-c", "import litert_torch.debug")
    print("| Case | `minify` | Its trials | `find_culprits` | Times faster | The answer of `find_culprits` |")
    print("|---|---|---|---|---|---|")
    for name in names:
        compare(cases[name])


if __name__ == "__main__":
    main()
