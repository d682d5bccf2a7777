"""Temporary folders that go even if Python is killed."""

import contextlib
import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path


@contextlib.contextmanager
def temporary_folder(parent: Path | None = None) -> Iterator[tuple[Path, int]]:
    """A folder that lasts as long as the block, and as any process that inherits the descriptor.

    In a `parent` of the user's, it is hidden.
    """
    folder = tempfile.mkdtemp(prefix="fxsleuth-" if parent is None else ".fxsleuth-", dir=parent)
    read_end, write_end = os.pipe()
    try:
        # A process of its own waits for the pipe to close, since Python may be gone by then.
        subprocess.run(
            ["/bin/sh", "-c", 'exec 3<&0; (read -r _ <&3; command -p rm -rf -- "$0") &', folder],
            stdin=read_end,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            check=True,
        )
        yield Path(folder), write_end
    finally:
        os.close(read_end)
        os.close(write_end)
