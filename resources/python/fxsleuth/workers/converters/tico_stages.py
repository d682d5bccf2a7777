"""Watches TICO's passes: those on the FX graph, then those on the Circle model."""

from __future__ import annotations

import contextlib
import importlib
from collections.abc import Callable, Iterator
from typing import Any
from unittest import mock

from fxsleuth.workers import circle_file
from fxsleuth.workers.converters import tico_circle, tico_runtime
from fxsleuth.workers.job import Job
from fxsleuth.workers.lineage import Lineage, Operator


def find(module: str, name: str) -> Any:
    try:
        return getattr(importlib.import_module(module), name, None)
    except ImportError:
        return None


class Observer:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._lineage = Lineage(job.provenance.names)
        self._has_seen_circle = False

    @contextlib.contextmanager
    def hooks(self) -> Iterator[None]:
        with contextlib.ExitStack() as hooks:
            manager = find("tico.utils.passes", "PassManager")
            decompose = find("tico.utils.convert", "traced_run_decompositions")
            if manager is None or decompose is None:
                self._job.warn("the stages before the .circle are unavailable with this version of TICO")
            else:
                module = importlib.import_module("tico.utils.convert")
                hooks.enter_context(mock.patch.object(manager, "run", self._watch_fx_passes(manager.run)))
                hooks.enter_context(
                    mock.patch.object(
                        module, "traced_run_decompositions", self._watch_decomposition(decompose)
                    )
                )
            # Versions before 0.3 leave the model as they serialised it.
            if manager := find("tico.circle.passes.manager", "CirclePassManager"):
                hooks.enter_context(mock.patch.object(manager, "run", self._watch_circle_passes(manager.run)))
            yield

    def finish(self, content: bytes) -> None:
        with self._sparing_the_converter("circle"):
            operators = self._trace(circle_file.unpack(content))
            self._job.capture_artifact(
                "circle",
                {str(place): operator.origins for place, operator in enumerate(operators)},
                [str(place) for place, operator in enumerate(operators) if operator.is_inferred],
            )
        self._climb("artifact on TICO's reference runtime", lambda: content)

    def _watch_decomposition(self, decompose: Callable[..., Any]) -> Callable[..., Any]:
        def watched(*args: Any, **kwargs: Any) -> Any:
            program = decompose(*args, **kwargs)
            self._job.capture("decomposed", program)
            return program

        return watched

    def _watch_fx_passes(self, run: Callable[..., Any]) -> Callable[..., Any]:
        def watched(manager: Any, *args: Any, **kwargs: Any) -> Any:
            with reporting_changes(getattr(manager, "passes", ()), "call", self._job.capture):
                return run(manager, *args, **kwargs)

        return watched

    def _watch_circle_passes(self, run: Callable[..., Any]) -> Callable[..., Any]:
        def watched(manager: Any, document: Any, *args: Any, **kwargs: Any) -> Any:
            if not self._has_seen_circle:
                self._has_seen_circle = True
                self._capture_circle("serialised", document)
            with reporting_changes(getattr(manager, "passes", ()), "run", self._capture_circle):
                return run(manager, document, *args, **kwargs)

        return watched

    def _capture_circle(self, name: str, document: Any) -> None:
        with self._sparing_the_converter(name):
            self._job.capture(name, tico_circle.stage_of(document.model, self._trace(document.model)))
        self._climb(name, lambda: document.to_bytes())

    def _trace(self, model: Any) -> list[Operator]:
        graph = model.subgraphs[0]
        operators, names = (
            tico_circle.operators_of(model, self._job.provenance),
            circle_file.tensor_names(graph),
        )
        inputs, outputs = (
            [names[i] for i in circle_file.items(ports)] for ports in (graph.inputs, graph.outputs)
        )
        self._lineage.advance(operators, inputs, outputs)
        return operators

    def _climb(self, name: str, content: Callable[[], bytes]) -> None:
        if self._job.report_rung is None:
            return
        try:
            outputs = tico_runtime.run_on_reference(content(), self._job.inputs)
        except Exception:
            return  # That runtime is new and lacks kernels, which is no fault of the pass.
        self._job.report_rung(name, lambda: outputs)

    @contextlib.contextmanager
    def _sparing_the_converter(self, stage: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._job.warn(f"the stage {stage} is unavailable: {type(error).__name__}: {error}")


@contextlib.contextmanager
def reporting_changes(passes: Any, method: str, report: Callable[[str, Any], None]) -> Iterator[None]:
    """Calls `report` with a pass's name and its first argument whenever it says that it modified that."""

    def watch(each: Any) -> Callable[..., Any]:
        original = getattr(each, method)

        def watched(subject: Any, *args: Any, **kwargs: Any) -> Any:
            result = original(subject, *args, **kwargs)
            if result.modified:
                report(type(each).__name__, subject)
            return result

        return watched

    with contextlib.ExitStack() as hooks:
        for each in passes:
            hooks.enter_context(mock.patch.object(each, method, watch(each)))
        yield
