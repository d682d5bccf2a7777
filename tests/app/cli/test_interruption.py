"""However fxsleuth ends, no process and no temporary file of its own stays behind."""

import contextlib
import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from tests.support.product import BINARY, FEATURES, ROOT, fxsleuth

ZETA = ROOT / "resources/examples/zeta_net.pt2"


class Sandbox:
    """A TMPDIR of its own, which also marks every process that descends from the run."""

    def __init__(self, folder):
        self.folder = folder
        self.temporary = folder / "temporary files"
        self.temporary.mkdir()
        self.environment = {**os.environ, "TMPDIR": str(self.temporary)}

    def processes(self):
        found = []
        for entry in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if os.fsencode(f"TMPDIR={self.temporary}") in (entry / "environ").read_bytes():
                    found.append(int(entry.name))
        return found

    def is_clean(self):
        return not self.processes() and not any(self.temporary.iterdir())

    @contextlib.contextmanager
    def stuck(self, *arguments):
        """Starts a command, and yields once something that it runs has made the file `stuck`."""
        command = [BINARY, *arguments]
        with subprocess.Popen(command, cwd=self.folder, env=self.environment, process_group=0) as process:
            try:
                wait_until(lambda: (self.folder / "stuck").exists() or process.poll() is not None)
                assert process.poll() is None
                assert len(self.processes()) > 2
                assert any(self.temporary.iterdir())
                yield process
            finally:
                process.kill()


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def sandbox(tmp_path):
    return Sandbox(tmp_path)


def minify_sticking_at_trial(number):
    stick = "(sleep 600 & touch stuck; wait)"
    script = f"echo {{}} >>trials; [ $(wc -l <trials) -lt {number} ] || {stick}; false"
    return ["minify", ZETA, "-o", "out", "--script", script]


def test_an_orderly_exit_has_cleaned_up_already(sandbox):
    fxsleuth("check", FEATURES / "torch-2.14/cnn.pt2", env=sandbox.environment)
    assert not any(sandbox.temporary.iterdir())
    wait_until(sandbox.is_clean)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_killed_check_takes_a_hung_worker_with_it(sandbox, number):
    python = sandbox.folder / "python"
    python.write_text('#!/bin/sh\ntouch "$TMPDIR/litter" stuck\nsleep 600\n')
    python.chmod(0o755)
    with sandbox.stuck("check", FEATURES / "torch-2.14/cnn.pt2", "--python", python) as process:
        os.killpg(process.pid, number)
        assert process.wait() == -number
    wait_until(sandbox.is_clean)


def test_a_killed_minify_takes_its_script_with_it(sandbox):
    with sandbox.stuck(*minify_sticking_at_trial(3)) as process:
        process.kill()
    wait_until(sandbox.is_clean)
    assert [file.name for file in (sandbox.folder / "out").iterdir()] == ["hunt.jsonl"]


def test_ctrl_c_exports_the_best_result_so_far(sandbox):
    with sandbox.stuck(*minify_sticking_at_trial(3)) as process:
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait() == 0
    result = json.loads((sandbox.folder / "out/result.json").read_text())
    assert result["cancelled"]
    assert 1 < len(result["culprits"][0]["nodes"]) < result["model_nodes"]
    fxsleuth("inspect", sandbox.folder / "out/culprit-1/repro.pt2")
    wait_until(sandbox.is_clean)


def test_ctrl_c_before_any_result_writes_nothing(sandbox):
    with sandbox.stuck(*minify_sticking_at_trial(1)) as process:
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait() == 130
    assert not (sandbox.folder / "out").exists()
