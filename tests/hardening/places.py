"""Small disks, and what is in a folder."""

import os
import subprocess
from pathlib import Path

from tests.support.product import BINARY, FEATURES, ROOT

CNN = FEATURES / "torch-2.14/cnn.pt2"
ZETA = ROOT / "resources/examples/zeta_net.pt2"
QUICK = ["--no-shrink", "--no-replay"]
#: A script that finds two faults in ZETA.
TWO_FAULTS = "grep -qa aten.special_zeta {} && exit 3; grep -qa aten.linear {} && exit 4; exit 0"
MEGABYTE = 1_000_000


class Disk:
    """A tmpfs in a mount namespace of its own, which needs no privilege and ends with its holder."""

    def __init__(self, folder, size):
        folder.mkdir()
        mount = f'mount -t tmpfs -o size={size} tmpfs "$0" && echo mounted && exec cat'
        command = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, folder]
        self.holder = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.holder.stdout.readline() == b"mounted\n", "these tests need user namespaces"
        #: For the programs that run() starts, and for the test.
        self.path = folder
        self.view = Path(f"/proc/{self.holder.pid}/root{folder}")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.holder.communicate()

    def run(self, *command, expect=0, **variables):
        enter = ["nsenter", "--target", self.holder.pid, "--user", "--mount", "--preserve-credentials"]
        environment = {**os.environ, **{name: str(value) for name, value in variables.items()}}
        done = subprocess.run(
            list(map(str, [*enter, *command])), env=environment, capture_output=True, text=True, timeout=300
        )
        assert done.returncode == expect, f"{command}\n{done.stdout}\n{done.stderr}"
        return done

    def fxsleuth(self, *arguments, **options):
        return self.run(BINARY, *arguments, **options)

    def refusal(self, *arguments, **variables):
        """The error of a command that must end with one, and with no result."""
        done = self.fxsleuth(*arguments, expect=2, **variables)
        assert done.stdout == ""
        return done.stderr.splitlines()[-1]

    def leave_free(self, size):
        self.free_all()
        status = os.statvfs(self.view)
        with (self.view / "ballast").open("wb") as ballast:
            os.posix_fallocate(ballast.fileno(), 0, status.f_bavail * status.f_frsize - size)

    def free_all(self):
        (self.view / "ballast").unlink(missing_ok=True)

    def make_read_only(self):
        self.run("mount", "-o", "remount,bind,ro", self.path)


def contents(folder, *ignored):
    """Every file's bytes, and None for every folder, hidden ones included."""
    return {
        str(path.relative_to(folder)): path.read_bytes() if path.is_file() else None
        for path in folder.rglob("*")
        if path.name not in ignored
    }
