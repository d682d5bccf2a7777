"""Which fault and which node a failure names."""

import subprocess
from pathlib import Path

import pytest

from tests.support.converters import python_of
from tests.support.product import ROOT


@pytest.mark.parametrize(
    ("environment", "checks"), [("executorch", ["ExecuTorch"]), ("tico", ["Tico", "Pipeline"])]
)
def test_a_failure_names_one_fault_and_its_node(environment, checks):
    script = Path(__file__).with_name("blame_checks.py")
    command = [python_of(environment), "-B", script, *checks, ROOT / "resources/python"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
