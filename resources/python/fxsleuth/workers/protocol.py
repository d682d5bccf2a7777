"""The worker's side of the protocol in docs/architecture.md. It needs only the standard library."""

from __future__ import annotations

import contextlib
import fcntl
import gc
import importlib
import json
import os
import socket
import sys
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

VERSION = 1
#: A conversion builds graphs that live until it ends. Collecting every 700 objects only walks them again.
YOUNG_OBJECTS = 100_000
SOCKET_DESCRIPTOR = 3
#: In an environment that `fxsleuth converters install` made.
ENVIRONMENT_RECORD = ".fxsleuth-environment.yml"

Message = dict[str, Any]
SendEvent = Callable[[Message], None]
Handler = Callable[[Message, SendEvent], Message]


class SetupError(Exception):
    """Bad input or a broken environment, in one line that says what to do. It is never a verdict."""


def first_line(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".strip().splitlines()[0]


def failure_of(error: BaseException, stage: str) -> Message:
    """The reply for an exception of the tool under test. That is a verdict, unlike one of our own."""
    name = type(error).__name__
    return {"failure": {"stage": stage, "type": name, "message": str(error).strip() or name}}


@contextlib.contextmanager
def without_collection() -> Iterator[None]:
    """Imports make many objects and little garbage, so walking them is wasted, then and later."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.set_threshold(YOUNG_OBJECTS)
        gc.enable()


@without_collection()
def load_handlers(module_name: str) -> dict[str, Handler]:
    if ".converters." not in module_name:
        return dict(importlib.import_module(module_name).HANDLERS)
    converter = importlib.import_module(module_name)
    return dict(importlib.import_module("fxsleuth.workers.conversion").handlers_for(converter))


def volunteer_for_the_oom_killer() -> None:
    """When memory runs out, the kernel should end this process, which can be replaced, and not its parent."""
    with contextlib.suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")


def hold_environment() -> None:
    """Until this process ends, no installation replaces the packages that it has yet to import."""
    with contextlib.suppress(OSError):
        fcntl.flock(os.open(Path(sys.prefix, ENVIRONMENT_RECORD), os.O_RDONLY), fcntl.LOCK_SH)


def serve(module_name: str) -> None:
    """Imports the module, then answers requests with its HANDLERS until the parent hangs up."""
    connection = socket.socket(fileno=SOCKET_DESCRIPTOR)
    connection.set_inheritable(False)
    volunteer_for_the_oom_killer()
    hold_environment()

    def send(**message: Any) -> None:
        line = json.dumps(message, ensure_ascii=False, allow_nan=False) + "\n"
        connection.sendall(line.encode("utf-8", "surrogateescape"))

    try:
        handlers = load_handlers(module_name)
    except SetupError as error:
        send(error=str(error))
        return
    except Exception as error:
        send(
            error=f"{first_line(error)}; mend the environment of {sys.executable}, or choose another --python"
        )
        return

    send(protocol=VERSION)
    for line in connection.makefile("rb"):
        try:
            request = json.loads(line.decode("utf-8", "surrogateescape"))
            send(reply=handlers[request["command"]](request, lambda event: send(event=event)))
        except SetupError as error:
            send(error=str(error))
        except OSError as error:
            send(error=f"a worker cannot use its temporary files: {error}; free some space, or set TMPDIR")
        except Exception as error:
            traceback.print_exc()
            send(error=f"internal error in {module_name}: {first_line(error)}; please report this")
