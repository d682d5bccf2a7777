"""Watches ExecuTorch from inside its public entries, for the stages and the origin of each instruction."""

from __future__ import annotations

import contextlib
import functools
import pkgutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any
from unittest import mock

import torch
from torch.export import ExportedProgram

from fxsleuth.workers.job import Job
from fxsleuth.workers.protocol import first_line

PROGRAM_MODULE = "executorch.exir.program._program"


@dataclass
class Link:
    """Where one operator of the artifact came from."""

    origins: list[str]
    is_inferred: bool = False


class Observer(contextlib.ExitStack):
    """Its hooks last for the `with` block. For a job that is not observed it has none."""

    def __init__(self, job: Job) -> None:
        super().__init__()
        self.job = job
        self.method = next(iter(job.programs)) or "forward"
        #: For each blob, its operators in order.
        self.delegates: dict[bytes, list[Link]] = {}
        self._links: dict[str, Link] = {}
        self._has_seen_edge = False

    def __enter__(self) -> Observer:
        if self.job.is_observed:
            self.hook(PROGRAM_MODULE, "_generate_edge_program", self._generate_edge, "ATen and edge stages")
        if self.job.stages_folder is not None:
            self.hook(PROGRAM_MODULE, "emit_program", self._emit_program, "memory plans")
            emitter = "executorch.exir.emit._emitter:_TopLevelEmitter"
            self.hook(emitter, "run_node", self._emit_node, "origins of instructions")
        return self

    def hook(self, owner: str, name: str, wrapper: Callable[..., Any], purpose: str) -> None:
        """The wrapper gets the original function, then its arguments."""
        try:
            holder = pkgutil.resolve_name(owner)
            original = getattr(holder, name)
        except (ImportError, AttributeError):
            self.job.warn(f"{purpose} are unavailable: this ExecuTorch has no {name}")
            return

        @functools.wraps(original)
        def replacement(*args: Any, **kwargs: Any) -> Any:
            return wrapper(original, *args, **kwargs)

        self.enter_context(mock.patch.object(holder, name, replacement))

    @contextlib.contextmanager
    def guarded(self, purpose: str) -> Iterator[None]:
        """Private data may have another form in another release, which must not fail the conversion."""
        try:
            yield
        except Exception as error:
            self.job.warn(f"{purpose} are unavailable: {first_line(error)}")

    def link_of(self, node: torch.fx.Node) -> Link:
        """An inserted node is put down to the nearest one that it serves, or else that feeds it."""
        if origins := self.job.provenance.of_node(node):
            return Link(origins)
        for neighbours in (lambda n: n.users, lambda n: n.all_input_nodes):
            queue = [node]
            for visited in queue:
                if origins := self.job.provenance.of_node(visited):
                    return Link(origins, is_inferred=True)
                queue += [n for n in neighbours(visited) if n.op == "call_function" and n not in queue]  # type: ignore[no-untyped-call]
        return Link([])

    def capture_artifact(self) -> None:
        if self.job.stages_folder is not None:
            origins = {position: link.origins for position, link in self._links.items() if link.origins}
            inferred = [position for position, link in self._links.items() if link.is_inferred]
            self.job.capture_artifact("pte", origins, inferred)

    def _generate_edge(self, generate: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        if self._has_seen_edge:  # Methods come in order, and only the first is shown.
            return generate(*args, **kwargs)
        self._has_seen_edge = True
        for argument in [*args, *kwargs.values()]:
            if isinstance(argument, ExportedProgram):
                self.job.capture("aten", argument)
        edge = generate(*args, **kwargs)
        self.job.capture("edge", edge)
        return edge

    def _emit_program(self, emit: Callable[..., Any], methods: Any, *args: Any, **kwargs: Any) -> Any:
        with self.guarded("memory plans"):
            self.job.capture_text("memory_plan", self._memory_plan(methods[self.method].graph_module))
        return emit(methods, *args, **kwargs)

    def _emit_node(self, emit: Callable[..., Any], emitter: Any, node: torch.fx.Node) -> Any:
        # Unlike the map of debug handles, this covers control flow and the nodes that late passes insert.
        instructions = getattr(getattr(emitter, "chain", None), "instructions", [])
        first = len(instructions)
        result = emit(emitter, node)
        with self.guarded("origins of instructions"):
            if emitter.name == self.method:
                for index in range(first, len(emitter.chain.instructions)):
                    self._links[str(index)] = self._link_outside(node)
                    inside = self.delegates.get(getattr(delegate_of(node), "processed_bytes", b""), [])
                    self._links.update({f"{index}/{inner}": link for inner, link in enumerate(inside)})
        return result

    def _link_outside(self, node: torch.fx.Node) -> Link:
        if (delegate := delegate_of(node)) is None:
            return self.link_of(node)
        inside = delegate.original_module.graph.nodes
        return Link(list(dict.fromkeys(name for n in inside for name in self.job.provenance.of_node(n))))

    def _memory_plan(self, module: torch.fx.GraphModule) -> list[tuple[str, list[str]]]:
        sizes = module.meta["non_const_buffer_sizes"]
        # Arena 0 is reserved.
        lines: list[tuple[str, list[str]]] = [
            (f"arena {arena}: {size} bytes", []) for arena, size in enumerate(sizes) if arena > 0
        ]
        lines.append((f"{'arena':>5} {'offset':>12} {'bytes':>12} {'live':>12}  tensor", []))
        planned = set()
        for node in module.graph.nodes:
            # The operator that fills an allocation has the same spec, and a name that says more.
            if node.op == "output" or getattr(node.target, "__name__", "") == "alloc":
                continue
            for spec in torch.utils._pytree.tree_leaves(node.meta.get("spec")):
                if getattr(spec, "mem_offset", None) is None or id(spec) in planned:
                    continue
                planned.add(id(spec))
                live = "{}..{}".format(*spec.lifetime)
                place = f"{spec.mem_id:>5} {spec.mem_offset:>12} {spec.allocated_memory:>12} {live:>12}"
                tensor = f"{node.name}: {str(spec.dtype).removeprefix('torch.')}{list(spec.shape)}"
                origins = self._link_outside(node).origins if node.op == "call_function" else []
                lines.append((f"{place}  {tensor}", origins))
        return lines


def delegate_of(node: torch.fx.Node) -> Any:
    """The LoweredBackendModule that the node calls, if it calls one."""
    if getattr(node.target, "__name__", "") != "executorch_call_delegate":
        return None
    return getattr(node.graph.owning_module, str(node.all_input_nodes[0].target))
