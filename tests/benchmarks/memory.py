"""The peak memory of `fxsleuth minify` on a model with over 4 GiB of weights, apart from the converter's."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from tests.support.product import BINARY

PIPELINE = Path(__file__).with_name("large_model.py")
CULPRIT = ["linear_9", "linear_50"]
SECONDS_BETWEEN_SAMPLES = 0.1


def tree_of(pid):
    yield pid
    with contextlib.suppress(OSError):  # It may have ended.
        for thread in Path(f"/proc/{pid}/task").iterdir():
            for child in (thread / "children").read_text().split():
                yield from tree_of(child)


def sample(pid, temporary):
    """In bytes. A page that several processes map counts once among them."""
    sizes = Counter()
    for process in tree_of(pid):
        with contextlib.suppress(OSError, KeyError):
            is_converter = Path(f"/proc/{process}/exe").resolve() == Path(sys.executable).resolve()
            lines = map(str.split, Path(f"/proc/{process}/smaps_rollup").read_text().splitlines()[1:])
            fields = {name: int(kilobytes) * 1024 for name, kilobytes, _ in lines}
            sizes["converter" if is_converter else "ours"] += fields["Pss:"]
            sizes["allocated"] += 0 if is_converter else fields["Pss_Anon:"]
    for folder, _, names in os.walk(temporary):
        for name in names:
            with contextlib.suppress(OSError):
                sizes["files"] += Path(folder, name).stat().st_size
    return sizes


def minify(folder, *arguments):
    """Returns the result, and the peak of each size."""
    temporary, output, peaks = folder / "temporary", folder / "result.json", Counter()
    temporary.mkdir()
    command = list(map(str, [BINARY, "minify", *arguments, "-o", folder / "out", "--json"]))
    environment = {**os.environ, "TMPDIR": str(temporary)}
    with output.open("w") as file, subprocess.Popen(command, stdout=file, env=environment) as process:
        while process.poll() is None:
            peaks |= sample(process.pid, temporary)
            time.sleep(SECONDS_BETWEEN_SAMPLES)
    if process.returncode != 0:
        sys.exit(f"fxsleuth exited with {process.returncode}")
    return json.loads(output.read_text()), peaks


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        model, checksums = folder / "model.pt2", folder / "checksums.json"
        subprocess.run([sys.executable, PIPELINE, model, checksums], check=True)
        converter = ["-c", PIPELINE, "--python", sys.executable, "--option", f"checksums={checksums}"]
        result, peaks = minify(folder, model, *converter, "--predicate", "convert")
        if checksums.with_suffix(".damaged").exists() or not checksums.with_suffix(".intact").exists():
            sys.exit("PyTorch did not load the right weights from the whole model as fxsleuth wrote it")
        if (nodes := result["culprits"][0]["nodes"]) != CULPRIT:
            sys.exit(f"the culprit is {CULPRIT}, and fxsleuth found {nodes}")
        sizes = [model.stat().st_size, *(peaks[key] for key in ("ours", "allocated", "converter", "files"))]
    print("| Trials | Model | fxsleuth | Of that, allocated | The converter | Temporary files |")
    print("|---|---|---|---|---|---|")
    print(f"| {result['trials']} |", " | ".join(f"{size / 1e9:.2f} GB" for size in sizes), "|")


if __name__ == "__main__":
    main()
