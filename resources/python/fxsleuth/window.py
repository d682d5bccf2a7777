"""Opens the window on a model."""

import contextlib
import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch

from fxsleuth.binary import find_binary
from fxsleuth.errors import Error
from fxsleuth.saving import Arguments, save
from fxsleuth.scratch import temporary_folder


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
            folder, descriptor = stack.enter_context(temporary_folder())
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
