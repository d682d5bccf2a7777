"""What a hunt holds does not grow with its trials. tests/benchmarks/long_hunt.py measures its memory."""

import os

from tests.hardening.places import QUICK, ZETA
from tests.support.product import fxsleuth

# Each trial counts the descriptors of fxsleuth and its other children, and the temporary files and folders.
# It fails on any 15 nodes, which takes many trials to find out.
SCRIPT = """
others=$(cat /proc/$PPID/task/*/children | tr ' ' '\\n' | grep -vx $$)
echo $(for pid in $PPID $others; do ls /proc/$pid/fd; done | wc -l) $(find "$TMPDIR" | wc -l) >>census
[ $(grep -oa torch.ops.aten {} | wc -l) -lt 15 ]
"""


def test_descriptors_and_temporary_files_stay_level(tmp_path):
    (tmp_path / "temporary").mkdir()
    env = {**os.environ, "TMPDIR": str(tmp_path / "temporary")}
    fxsleuth("minify", ZETA, "-o", "out", "--script", SCRIPT, *QUICK, env=env, cwd=tmp_path)
    census = [tuple(map(int, line.split())) for line in (tmp_path / "census").read_text().splitlines()]
    assert len(census) > 50
    # The least of several, since a script may count what fxsleuth has open while it starts that script.
    early, late = (list(map(min, zip(*trials, strict=True))) for trials in (census[10:20], census[-10:]))
    assert early == late
