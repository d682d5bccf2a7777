"""Talks to `fxsleuth search`, which does the searching."""

import contextlib
import json
import os
import subprocess
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from pathlib import Path
from typing import IO, Any

import torch

from fxsleuth.binary import find_binary
from fxsleuth.errors import Error
from fxsleuth.saving import Arguments, save
from fxsleuth.scratch import temporary_folder

Event = dict[str, Any]
Flags = Sequence[str | os.PathLike[str]]

_PROTOCOL_VERSION = 1


def search(
    model_or_program: torch.nn.Module | torch.export.ExportedProgram,
    args: Arguments | None,
    flags: Flags,
    *,
    holds: Callable[[str], bool] | None = None,
    logs: bool = False,
) -> Generator[Event, None, None]:
    """Yields each culprit's event, whose file lasts until the next one is asked for.

    `holds` judges the file of a candidate, in place of a converter.
    """
    with temporary_folder() as (folder, _):
        model, log = folder / "model.pt2", folder / "log.txt"
        callback = ["--callback"] if holds else []
        with _running(["search", model, "--for-torch", torch.__version__, *callback, *flags], log) as child:
            assert child.stdin is not None
            assert child.stdout is not None
            # Meanwhile the child starts the converter. It opens the file after the first reply.
            save(model_or_program, args, path=model)
            for line in child.stdout:
                event, reply = json.loads(line.decode(errors="surrogateescape")), {}
                match event["event"]:
                    case "ready" if event["version"] != _PROTOCOL_VERSION:
                        raise Error(f"{find_binary()} is not of this package's version; update the older")
                    case "candidate" if holds:
                        reply["holds"] = holds(event["file"])
                    case "trial" if logs:
                        print("trial {trial} ({pass}): {nodes} nodes, {outcome}".format_map(event))
                    case "culprit":
                        yield event
                    case "done":
                        for warning in event["warnings"]:
                            warnings.warn(warning, stacklevel=3)
                        return
                _send(child.stdin, reply)
            status = child.wait()
            raise Error(log.read_text(errors="replace").strip() or f"fxsleuth ended with status {status}")


def _send(pipe: IO[bytes], reply: Event) -> None:
    # If the child has gone, the end of its output says so next.
    with contextlib.suppress(BrokenPipeError):
        os.write(pipe.fileno(), json.dumps(reply).encode() + b"\n")


@contextlib.contextmanager
def _running(arguments: Flags, log: Path) -> Iterator[subprocess.Popen[bytes]]:
    with log.open("wb") as errors:
        # In a session of its own, since Ctrl-C is for Python to handle.
        child = subprocess.Popen(
            [find_binary(), *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            start_new_session=True,
        )
    with child:
        try:
            yield child
        finally:
            child.kill()  # Its janitor then stops the workers and removes the files.
