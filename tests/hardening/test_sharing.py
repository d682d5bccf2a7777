"""Two runs in one output folder, one TMPDIR or one home: both end well, or one is refused."""

import contextlib
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.app.cli.test_interruption import wait_until
from tests.hardening.places import CNN, MEGABYTE, QUICK, TWO_FAULTS, ZETA, Disk, contents
from tests.support.product import BINARY, fxsleuth, fxsleuth_json


class Gate:
    """A shell command that waits until the test lets it go on."""

    def __init__(self, folder):
        self.reached, self.opened = folder / "reached", folder / "opened"
        self.command = f"touch {self.reached}; until [ -e {self.opened} ]; do sleep 0.02; done"

    @contextlib.contextmanager
    def holding(self, *arguments, env=None):
        """Starts a command, and yields it once it is at the gate."""
        with start(*arguments, env=env) as process:
            try:
                wait_until(lambda: self.reached.exists() or process.poll() is not None)
                assert process.poll() is None, process.communicate()
                yield process
            finally:
                process.kill()

    def let_end(self, process):
        self.opened.touch()
        output, errors = process.communicate()
        assert process.returncode == 0, errors
        return output


def start(*arguments, env):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([BINARY, *map(str, arguments)], env=env, text=True, **pipes)


@pytest.fixture
def gate(tmp_path):
    return Gate(tmp_path)


def hunt_held_at_first_cut(gate, out):
    script = f"case {{}} in *candidate.pt2) {gate.command};; esac; {TWO_FAULTS}"
    return ["minify", ZETA, "-o", out, "--script", script, "--json", *QUICK]


def test_a_folder_takes_one_run_at_a_time_and_a_tmpdir_many(gate, tmp_path):
    out, temporary = tmp_path / "out", tmp_path / "temporary"
    temporary.mkdir()
    env = {**os.environ, "TMPDIR": str(temporary)}
    with gate.holding(*hunt_held_at_first_cut(gate, out), env=env) as first:
        before = contents(out), contents(temporary)
        for second in (
            ["minify", CNN, "-o", out, "--predicate", "op=conv2d"],
            [*hunt_held_at_first_cut(gate, out), "--resume"],
            ["convert", CNN, "-o", tmp_path / "cnn.tflite", "--stages", out],
        ):
            [error] = fxsleuth(*second, expect=2, env=env).stderr.splitlines()
            assert f"another fxsleuth is writing to the folder {out}; wait" in error
        fxsleuth("run", CNN, "-o", tmp_path / "cnn.npz", env=env)
        assert (contents(out), contents(temporary)) == before
        assert json.loads(gate.let_end(first))["culprits"][0]["nodes"] == ["special_zeta"]
    assert contents(temporary) == {}


def test_the_next_run_removes_what_a_killed_janitor_left(gate, tmp_path):
    temporary = tmp_path / "temporary"
    (temporary / "fxsleuth-tmp-mine").mkdir(parents=True)
    env = {**os.environ, "TMPDIR": str(temporary)}
    with gate.holding(*hunt_held_at_first_cut(gate, tmp_path / "out"), env=env) as hunt:
        hunt.send_signal(signal.SIGSTOP)
        for children in Path(f"/proc/{hunt.pid}/task").glob("*/children"):
            for child in children.read_text().split():
                os.killpg(int(child), signal.SIGKILL)
    assert any(name.endswith("candidate.pt2") for name in contents(temporary))
    fxsleuth("run", CNN, "-o", tmp_path / "cnn.npz", env=env)
    assert list(contents(temporary)) == ["fxsleuth-tmp-mine"]


def test_conversions_into_one_file_all_end_well(tmp_path):
    command = ["convert", CNN, "-o", tmp_path / "cnn.tflite"]
    fxsleuth(*command)
    alone = contents(tmp_path)
    for process in [start(*command, env=None) for _ in range(3)]:
        errors = process.communicate()[1]
        assert process.returncode == 0, errors
    assert contents(tmp_path) == alone


# A worker that has every package.
PYTHON = """#!/bin/sh
echo '{"protocol": 1}' >&3
while read -r _ <&3; do
    echo '{"reply": {"torch": "2.14", "onnx": "1", "onnxscript": "1", "onnxruntime": "1"}}' >&3
done
"""


class Home:
    """With a package manager that takes no time, unless it is told to do more."""

    def __init__(self, folder):
        self.folder, self.calls = folder, folder / "calls"
        self.environments = folder / "home/environments"
        self.onnx = self.environments / "onnx"
        (folder / "temporary").mkdir()
        self.env = {
            **os.environ,
            "FXSLEUTH_HOME": str(folder / "home"),
            "TMPDIR": str(folder / "temporary"),
            "PATH": f"{folder}:{os.environ['PATH']}",
        }
        self.write_program("python-to-install", PYTHON)
        self.make_manager(":")

    def write_program(self, name, text):
        (self.folder / name).write_text(text)
        (self.folder / name).chmod(0o755)

    def make_manager(self, more):
        copy = f'mkdir -p "$5/bin"; cp {self.folder}/python-to-install "$5/bin/python"'
        self.write_program("micromamba", f"#!/bin/sh -e\necho >>{self.calls}; {copy}\n{more}\n")

    def install(self, expect=0):
        return fxsleuth("converters", "install", "onnx", env=self.env, expect=expect)

    def outdate(self):
        (self.onnx / ".fxsleuth-environment.yml").write_text("an earlier list of packages")

    def is_ready(self):
        states = fxsleuth_json("converters", env=self.env)["converters"]
        return next(state["ready"] for state in states if state["name"] == "onnx")


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path)


def test_installations_take_turns_and_no_run_meets_half_of_one(home, gate):
    home.make_manager(gate.command)
    with (
        gate.holding("converters", "install", "onnx", env=home.env) as first,
        start("converters", "install", "onnx", env=home.env) as second,
    ):
        try:
            assert "not installed" in fxsleuth("check", CNN, "-c", "onnx", expect=2, env=home.env).stderr
        finally:
            assert "onnx: installed" in gate.let_end(first)
        assert "already installed" in gate.let_end(second)
    assert home.calls.read_text() == "\n"


def test_a_killed_update_gives_the_working_environment_back(home, gate):
    home.install()
    home.outdate()
    before = contents(home.environments)
    home.make_manager(f'touch "$TMPDIR/download"; {gate.command}')
    with gate.holding("converters", "install", "onnx", env=home.env):
        assert not home.is_ready()
    wait_until(lambda: not any((home.folder / "temporary").iterdir()))
    assert home.is_ready()
    assert contents(home.environments) == before


def test_an_update_leaves_alone_an_environment_that_is_in_use(home, gate):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", home.onnx], check=True)
    packages = next(home.onnx.glob("lib/python3*/site-packages"))
    (packages / "torch.py").write_text(f"import os; os.system({gate.command!r})")
    home.outdate()
    with gate.holding("check", CNN, "-c", "onnx", env=home.env):
        assert "another fxsleuth is using it" in home.install(expect=2).stderr
        assert (packages / "torch.py").exists()
    wait_until(lambda: not any((home.folder / "temporary").iterdir()))
    assert "onnx: installed" in home.install().stdout
    assert sorted(path.name for path in home.environments.iterdir()) == [".lock", "onnx"]


def test_an_update_that_fills_the_disk_keeps_the_working_environment(home):
    with Disk(home.folder / "home", MEGABYTE) as disk:
        disk.fxsleuth("converters", "install", "onnx", **home.env)
        (disk.view / "environments/onnx/.fxsleuth-environment.yml").write_text("an earlier list of packages")
        before = contents(disk.view)
        home.make_manager('cat /dev/zero >"$5/package"')
        error = disk.refusal("converters", "install", "onnx", **home.env)
        assert f"free some space in {home.environments}" in error
        assert contents(disk.view) == before
