"""Converts saved programs and runs the artifacts in two warm workers. It does not need torch."""

import itertools
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from ai_edge_litert import schema_py_generated as schema

from tests.support.judge_comparison import differences
from tests.support.judge_worker import Worker, WorkerError
from tests.support.product import BINARY, ROOT

# Only pytest puts the package on the path.
sys.path.append(str(ROOT / "resources/python"))

from fxsleuth.workers.data_transfer import export_arrays, import_arrays
from fxsleuth.workers.litert_file import items_of, open_model

PRECISIONS = ["fp32", "fp16", "int8-dynamic"]
#: As core/converter/messages.cpp encodes them.
DEFAULT_SETTINGS = {
    "name": "builtin",
    "precision": "fp32",
    "channels_last_io": False,
    "composites": False,
    "fixed_sizes": False,
    "disabled_passes": [],
    "last_pass": "",
}
OPERATOR_NAMES = {code: name for name, code in vars(schema.BuiltinOperator).items() if name.isupper()}


@dataclass
class Conversion:
    model: Path
    #: The artifact, which exists unless there is a failure.
    path: Path
    warnings: list[str] = field(default_factory=list)
    #: With the keys type, stage and message; a refusal also has op and nodes.
    failure: dict | None = None

    @property
    def is_refused(self):
        return self.failure is not None and self.failure["type"] == "unsupported"

    @property
    def has_dynamic_inputs(self):
        graph = open_model(self.path).Subgraphs(0)
        return any(-1 in items_of(graph.Tensors(i), "ShapeSignature") for i in items_of(graph, "Inputs"))

    @property
    def operators(self):
        """How often each LiteRT operator occurs, over all subgraphs: {"CONV_2D": 2}."""
        model = open_model(self.path)
        codes = items_of(model, "OperatorCodes")
        names = [OPERATOR_NAMES[max(code.BuiltinCode(), code.DeprecatedBuiltinCode())] for code in codes]
        graphs = items_of(model, "Subgraphs")
        return Counter(names[op.OpcodeIndex()] for graph in graphs for op in items_of(graph, "Operators"))


class Session:
    """A context manager. Its artifacts last until it ends."""

    def __init__(self, timeout=120):
        self.scratch = tempfile.TemporaryDirectory(prefix="judge-")
        self.folder = Path(self.scratch.name)
        self.numbers = itertools.count()
        self.converter = Worker([BINARY.with_name("fxsleuth-worker")], self.folder / "converter.log", timeout)
        runtime = [sys.executable, "-I", "-B", ROOT / "resources/python/start_worker.py", "litert_runtime"]
        self.runtime = Worker(runtime, self.folder / "runtime.log", timeout)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.converter.stop()
        self.runtime.stop()
        self.scratch.cleanup()

    def new_path(self, suffix):
        return self.folder / f"{next(self.numbers)}{suffix}"

    def convert_file(self, model, **settings):
        if unknown := settings.keys() - DEFAULT_SETTINGS.keys():
            raise TypeError(f"{unknown} are not among the settings {list(DEFAULT_SETTINGS)}")
        settings = DEFAULT_SETTINGS | settings
        conversion = Conversion(Path(model), self.new_path(".tflite"))
        request = {
            "command": "convert",
            "model": {"path": str(Path(model).absolute()), "method": "", "seeded": False, "inputs": ""},
            "settings": settings | {"precision": PRECISIONS.index(settings["precision"])},
            "artifact": str(conversion.path),
        }
        events = [{"started": "load"}]
        try:
            conversion.failure = self.converter.call(request, events.append).get("failure")
        except WorkerError as error:
            stage = [event["started"] for event in events if "started" in event][-1]
            conversion.failure = {"type": "worker error", "stage": stage, "message": str(error)}
        conversion.warnings = [event["warning"] for event in events if "warning" in event]
        return conversion

    def run(self, artifact, arrays, xnnpack=True, method="", output_count=None):
        """The outputs of a fresh interpreter; given the program's count, without the updated inputs that
        follow them. Raises WorkerError if the artifact does not run."""
        request = {
            "command": "run",
            "artifact": str(artifact),
            "method": method,
            "inputs": export_arrays(arrays, str(self.folder / "inputs")),
            "output_count": output_count,
            "outputs_file": str(self.folder / "outputs"),
            "delegated": xnnpack,
        }
        reply = self.runtime.call(request)
        if "failure" in reply:
            raise WorkerError(reply["failure"]["message"])
        return import_arrays(reply["outputs"])

    def faults(self, artifact, arrays, expected, xnnpack=(True, False), rtol=None, atol=None):
        """A line for each way in which the artifact fails to run or to give the expected arrays."""
        found = []
        for is_delegated in [xnnpack] if isinstance(xnnpack, bool) else xnnpack:
            try:
                outputs = self.run(artifact, arrays, is_delegated, output_count=len(expected))
                lines = differences(outputs, expected, rtol, atol)
            except WorkerError as error:
                lines = [f"does not run: {error}"]
            found += [f"{'with' if is_delegated else 'without'} XNNPACK, {line}" for line in lines]
        return found
