"""The worker's side of the protocol in docs/architecture.md. It needs only the standard library."""

from __future__ import annotations

import importlib
import json
import socket
import sys
import traceback
from collections.abc import Callable
from typing import Any

VERSION = 1
SOCKET_DESCRIPTOR = 3

Message = dict[str, Any]
SendEvent = Callable[[Message], None]
Handler = Callable[[Message, SendEvent], Message]


def first_line(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".strip().splitlines()[0]


def failure_of(error: BaseException, stage: str) -> Message:
    """The reply for an exception of the tool under test. That is a verdict, unlike one of our own."""
    name = type(error).__name__
    return {"failure": {"stage": stage, "type": name, "message": str(error).strip() or name}}


def serve(module_name: str) -> None:
    """Imports the module, then answers requests with its HANDLERS until the parent hangs up."""
    connection = socket.socket(fileno=SOCKET_DESCRIPTOR)
    connection.set_inheritable(False)

    def send(**message: Any) -> None:
        line = json.dumps(message, ensure_ascii=False, allow_nan=False) + "\n"
        connection.sendall(line.encode("utf-8", "surrogateescape"))

    try:
        handlers: dict[str, Handler] = importlib.import_module(module_name).HANDLERS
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
        except OSError as error:
            send(error=f"a worker cannot use its temporary files: {error}; free some space, or set TMPDIR")
        except Exception as error:
            traceback.print_exc()
            send(error=f"internal error in {module_name}: {first_line(error)}; please report this")
