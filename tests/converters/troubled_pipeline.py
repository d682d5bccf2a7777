"""A user's pipeline whose artifact is the saved program, with the troubles that its options ask for."""

import io
import os
import resource
import signal
import time
from pathlib import Path

import torch


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


def starve():
    resource.setrlimit(resource.RLIMIT_AS, (64 << 30, 64 << 30))
    bytearray(65 << 30)


TROUBLES = {"kill": kill, "abort": os.abort, "starve": starve, "hang": lambda: time.sleep(3600)}


def convert(program, refuse="", scale=1, always="", agenda=""):
    """`agenda` is a file that lists what befalls each of the next conversions that would be refused."""
    if always:
        TROUBLES[always]()
    if refuse and any(refuse in str(node.target) for node in program.graph.nodes):
        coming = Path(agenda).read_text().split() if agenda else []
        if coming:
            Path(agenda).write_text(" ".join(coming[1:]))
            TROUBLES.get(coming[0], lambda: None)()
        raise NotImplementedError("this backend cannot do that")
    artifact = io.BytesIO()
    torch.export.save(program, artifact, extra_files={"scale": str(scale)})
    return artifact.getvalue()


def run(artifact, inputs):
    extra = {"scale": ""}
    outputs = torch.export.load(io.BytesIO(artifact), extra_files=extra).module()(*inputs)
    return [output * float(extra["scale"]) for output in outputs]
