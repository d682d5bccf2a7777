"""Opens the window on a model."""

import contextlib
import os
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import torch

from fxsleuth.binary import find_binary
from fxsleuth.errors import Error
from fxsleuth.saving import Arguments, save


def show(
    model_or_program: torch.nn.Module | torch.export.ExportedProgram | str | os.PathLike[str],
    args: Arguments | None = None,
    kwargs: Mapping[str, Any] | None = None,
    *,
    converter: str | None = None,
    block: bool = True,
    flags: Sequence[str | os.PathLike[str]] = (),
    **export_options: Any,
) -> subprocess.Popen[bytes]:
    """Opens a model, a program or a .pt2 file in the window, and returns the window's process.

    The model is exported as by `save`. `flags` go to the command line. With `block=False` the call
    returns once the window has started, and the window may outlive Python.
    """
    command = [find_binary(), *(["--converter", converter] if converter else []), *flags]
    with contextlib.ExitStack() as stack:
        descriptors = []
        if isinstance(model_or_program, (str, os.PathLike)):
            if args is not None or kwargs is not None or export_options:
                raise TypeError("a file is exported already; for other inputs, give flags=['--inputs', NPZ]")
            path = Path(model_or_program).absolute()
            if not path.is_file():
                raise Error(f"there is no file {path}; write one with fxsleuth.save")
        else:
            folder, descriptor = stack.enter_context(_temporary_folder())
            descriptors.append(descriptor)
            path = folder / f"{type(model_or_program).__name__}.pt2"
            save(model_or_program, args, kwargs, path, **export_options)
        window = subprocess.Popen(
            [*command, path],
            stdin=subprocess.DEVNULL,
            stderr=subprocess.PIPE if block else None,
            pass_fds=descriptors,
            start_new_session=not block,
        )
    if block:
        _wait(window)
    return window


def _wait(window: subprocess.Popen[bytes]) -> None:
    with window:
        try:
            log = window.communicate()[1].decode(errors="replace").strip()
        except KeyboardInterrupt:
            window.terminate()
            raise
    # 1 says that the conversion failed, which is what the window is there to show.
    if window.returncode not in (0, 1):
        raise Error(log or f"fxsleuth ended with status {window.returncode}")


@contextlib.contextmanager
def _temporary_folder() -> Iterator[tuple[Path, int]]:
    """A folder that lasts as long as the block, and as any process that inherits the descriptor."""
    folder = tempfile.mkdtemp(prefix="fxsleuth-")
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
