"""Runs the built program as a user would."""

import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("FXSLEUTH_BINARY", ROOT / "build/release/bin/fxsleuth"))
CORPUS = ROOT / "build/corpus"
FEATURES = ROOT / "tests/data/pt2"
HOME = ROOT / "build/home"

# Tests see the converters that ./dev test installed, and never the user's own.
os.environ["FXSLEUTH_HOME"] = str(HOME)


def fxsleuth(*arguments, expect=0, **options):
    """Returns the finished process, once its exit code is the expected one."""
    command = [str(BINARY), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=900, check=False, **options)
    assert done.returncode == expect, f"{' '.join(command)}\n{done.stdout}\n{done.stderr}"
    return done


def fxsleuth_json(*arguments, expect=0, **options):
    return json.loads(fxsleuth(*arguments, "--json", expect=expect, **options).stdout)
