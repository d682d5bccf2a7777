"""Whole-process measurements, each beside its peer in the same run."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass


@dataclass
class Cost:
    seconds: float
    megabytes: float


def measure(command):
    # A peer's warnings would break up the tables.
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            log.seek(0)
            sys.stderr.buffer.write(log.read())
            raise subprocess.CalledProcessError(process.returncode, command)
    return Cost(seconds, usage.ru_maxrss * 1024 / 1e6)


def paired(ours, peer, rounds=3):
    """The median cost of each, taking turns so that a drifting machine treats both alike."""
    measure(ours)  # Brings the files into the page cache.
    pairs = [(measure(ours), measure(peer)) for _ in range(rounds)]
    return [
        Cost(statistics.median(c.seconds for c in costs), statistics.median(c.megabytes for c in costs))
        for costs in zip(*pairs, strict=True)
    ]
