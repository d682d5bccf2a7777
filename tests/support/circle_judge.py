"""The judge for builtin-circle, whose files run on onert. That has no XNNPACK, so each runs once."""

from tests.support.converters import python_of
from tests.support.judge_session import Session
from tests.support.judge_worker import Worker
from tests.support.product import ROOT


class CircleSession(Session):
    def __init__(self, timeout=120):
        super().__init__(timeout)
        command = [python_of("tico"), "-I", "-B", ROOT / "resources/python/start_worker.py", "circle_runtime"]
        self.runtime = Worker(command, self.folder / "runtime.log", timeout)

    def convert_file(self, model, **settings):
        return super().convert_file(model, name="builtin-circle", **settings)

    def faults(self, artifact, arrays, expected, xnnpack=None, rtol=None, atol=None):
        found = super().faults(artifact, arrays, expected, False, rtol, atol)
        return [line.removeprefix("without XNNPACK, ") for line in found]
