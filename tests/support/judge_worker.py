"""The parent's side of the worker protocol in docs/architecture.md."""

import json
import os
import signal
import socket
import subprocess


class WorkerError(Exception):
    """A crash, a time-out, or an error in place of a reply."""


class Worker:
    """Starts on its first request, and again on the request after it was lost."""

    def __init__(self, command, log, timeout):
        self.command, self.log, self.timeout = list(map(str, command)), log, timeout
        self.process = None

    def call(self, request, on_event=lambda event: None):
        try:
            if self.process is None:
                self.start()
            self.log.write_bytes(b"")
            self.connection.sendall(json.dumps(request, ensure_ascii=False).encode() + b"\n")
            while "event" in (message := self.receive()):
                on_event(message["event"])
        except TimeoutError:
            self.stop()
            raise WorkerError(f"no answer within {self.timeout} s") from None
        except (EOFError, ConnectionError):
            code = self.process.wait()
            self.stop()
            ending = signal.Signals(-code).name if code < 0 else f"exit code {code}"
            log = self.log.read_text(errors="replace")[-1000:]
            raise WorkerError(f"crashed with {ending}\n{log}".strip()) from None
        if "error" in message:
            raise WorkerError(message["error"])
        return message["reply"]

    def start(self):
        self.connection, theirs = socket.socketpair()
        self.connection.settimeout(self.timeout)
        self.lines = self.connection.makefile("rb")
        with theirs, self.log.open("ab") as log:
            # Popen cannot choose a descriptor's number, so a shell moves the socket to 3.
            self.process = subprocess.Popen(
                ["/bin/sh", "-c", 'exec "$@" 3<&0 </dev/null', "sh", *self.command],
                stdin=theirs,
                stdout=log,
                stderr=log,
                env=os.environ | {"TMPDIR": str(self.log.parent)},
            )
        if "error" in (greeting := self.receive()):
            self.stop()
            raise WorkerError(greeting["error"])

    def receive(self):
        line = self.lines.readline()
        if not line.endswith(b"\n"):
            raise EOFError
        return json.loads(line.decode(errors="replace"))

    def stop(self):
        if self.process is not None:
            self.process.kill()
            self.process.wait()
            self.lines.close()
            self.connection.close()
            self.process = None
