"""What a converter's module is given, and how it reports its stages."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch.export import ExportedProgram
from torch.export.graph_signature import InputKind, OutputKind

from fxsleuth.workers.protocol import Message, SendEvent
from fxsleuth.workers.provenance import Provenance, without_stamps
from fxsleuth.workers.stage_graph import StageGraph, from_fx


@dataclass
class Call:
    """One run of an artifact."""

    artifact: Path
    #: Empty for an artifact's only method.
    method: str
    inputs: list[torch.Tensor]
    #: How many tensors the program returns to its user.
    output_count: int


@dataclass
class Job:
    #: By method; the only one has an empty name. Each takes flat inputs by position and returns a tuple.
    programs: dict[str, ExportedProgram]
    options: dict[str, Any]
    #: Write the result here. Files beside it whose names start with its stem go with it.
    artifact: Path
    #: For the first program, which is the one whose stages are shown.
    provenance: Provenance
    send_event: SendEvent
    stages_folder: Path | None = None
    #: Set while looking for the first rung that breaks. Runs the function, and reports how that went.
    report_rung: Callable[[str, Callable[[], Sequence[Any]]], None] | None = None

    stage: str = "load"
    _started: float = field(default_factory=time.perf_counter)
    _previous: str = ""
    _captured: int = 0

    @property
    def program(self) -> ExportedProgram:
        return next(iter(self.programs.values()))

    @property
    def inputs(self) -> list[torch.Tensor]:
        """Copies of the first program's example inputs."""
        return [tensor.clone() for tensor in self.program.example_inputs[0]]

    @property
    def is_observed(self) -> bool:
        """If not, install no hook: the converter must run as it does for its users, and as fast."""
        return self.stages_folder is not None or self.report_rung is not None

    def begin(self, stage: str) -> None:
        """Names what runs next, for a failure or a crash. Use the same names whether observed or not."""
        self.stage = stage
        self.send_event({"started": stage})

    def warn(self, warning: str) -> None:
        self.send_event({"warning": warning})

    def capture(self, name: str, source: ExportedProgram | torch.fx.GraphModule | StageGraph) -> None:
        """Reports a graph as a pass left it. An ExportedProgram is also a rung of the ladder."""
        if not self.is_observed:
            return
        with self._capturing(name) as stage:
            graph = source if isinstance(source, StageGraph) else from_fx(source, self.provenance)
            text = json.dumps(graph.to_program())
            stage["changed"] = text != self._previous
            self._previous = text
            if stage["changed"] and self.stages_folder is not None:
                self._captured += 1
                stage["graph_json"] = str(self.stages_folder / f"stage-{self._captured}.json")
                Path(stage["graph_json"]).write_text(text)
                stage["inferred"] = graph.inferred
        if self.report_rung is not None and isinstance(source, ExportedProgram):
            self._climb(name, source)

    def capture_text(self, name: str, lines: Sequence[tuple[str, Sequence[str]]]) -> None:
        """Reports a stage that is only text: each line with its origins."""
        with self._capturing(name) as stage:
            stage["text"] = [{"text": without_stamps(t), "node": "", "origins": list(o)} for t, o in lines]
            self._previous = ""

    def capture_artifact(
        self, name: str, origins: Mapping[str, Sequence[str]], inferred: Sequence[str] = ()
    ) -> None:
        """Reports the written artifact, with origins by each operator's position: "3", or "3/7" in it."""
        with self._capturing(name) as stage:
            stage.update(artifact=str(self.artifact), origins=origins, inferred=list(inferred))
            stage["method"] = next(iter(self.programs))

    @contextmanager
    def _capturing(self, name: str) -> Iterator[Message]:
        """A fault of ours in here must not pass for the converter's."""
        stage: Message = {"name": name, "changed": True, "seconds": time.perf_counter() - self._started}
        try:
            yield stage
        except Exception as error:
            self.warn(f"the stage {name} is unavailable: {type(error).__name__}: {error}")
        else:
            if self.stages_folder is not None:
                self.send_event({"finished": stage})
        self._started = time.perf_counter()

    def _climb(self, name: str, program: ExportedProgram) -> None:
        assert self.report_rung is not None
        try:
            outputs = run_program(program, self.inputs)
        except Exception:
            return  # Not every dialect has kernels, and that is no fault of the pass.
        self.report_rung(name, lambda: outputs)


def run_program(program: ExportedProgram, inputs: Sequence[object]) -> list[torch.Tensor]:
    """Runs the graph itself on copies, since a pass may leave a program that cannot make a module."""
    state = {**program.state_dict, **program.constants}
    given = iter(inputs)
    signature = program.graph_signature
    values = [
        next(given) if s.kind == InputKind.USER_INPUT else state[str(s.target)] for s in signature.input_specs
    ]
    with torch.no_grad():
        copies = [value.clone() if isinstance(value, torch.Tensor) else value for value in values]
        outputs = torch.fx.Interpreter(program.graph_module).run(*copies)
    pairs = zip(signature.output_specs, outputs, strict=True)
    return [value for spec, value in pairs if spec.kind == OutputKind.USER_OUTPUT and torch.is_tensor(value)]
