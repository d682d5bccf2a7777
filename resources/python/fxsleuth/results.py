"""What a search yields. The names are those of litert-torch's own results."""

from dataclasses import dataclass
from typing import Any

import torch

from fxsleuth.composites import restore_composite_attributes
from fxsleuth.module_code import CLASS_NAME, definitions_of


def load_subgraph(file: str) -> tuple[torch.fx.GraphModule, tuple[Any, ...]]:
    """A plain module, with its weights as attributes, and its inputs."""
    program = torch.export.load(file)
    restore_composite_attributes(program)
    exported = program.module()
    # Torch's own module checks its inputs, nests its outputs and refuses eval(). A new graph does none of it.
    graph = torch.fx.Graph()
    copies: dict[torch.fx.Node, torch.fx.Node] = {}
    for node in exported.graph.nodes:
        if not (node.op == "call_module" and node.target == "_guards_fn"):
            copies[node] = graph.node_copy(node, copies.__getitem__)
    return torch.fx.GraphModule(exported, graph, CLASS_NAME), tuple(program.example_inputs[0])


@dataclass(eq=False)
class SearchResult:
    """A subgraph of the model, with the model's weights and the values that reached it in a real run."""

    graph_module: torch.fx.GraphModule
    inputs: tuple[Any, ...]
    nodes: list[str]
    """Their names in the exported program."""

    @property
    def graph(self) -> torch.fx.Graph:
        return self.graph_module.graph

    @graph.setter
    def graph(self, graph: torch.fx.Graph) -> None:
        self.graph_module.graph = graph

    @property
    def stack_traces(self) -> list[str]:
        """Where the model calls the operators, each place once."""
        traces = (node.stack_trace for node in self.graph.nodes if node.op == "call_function")
        return list(dict.fromkeys(trace for trace in traces if trace))


@dataclass(eq=False, repr=False)
class Culprit(SearchResult):
    """A subgraph that the converter, or its runtime, fails on."""

    kind: str
    """The step that fails: "convert" or "run"."""
    message: str
    _litert_package: str | None
    _flags: list[str]

    @property
    def code(self) -> str:
        """A script that builds the module and fails as it does."""
        imports, definitions = definitions_of(self.graph_module, self.inputs)
        module = f"{CLASS_NAME}().eval()"
        if self._litert_package:
            imports.append(f"import {self._litert_package}")
            calls = [f"_edge_model = {self._litert_package}.convert({module}, _args)"]
            calls += ["_edge_model(*_args)"] if self.kind == "run" else []
        else:
            imports += ["import subprocess", "import fxsleuth"]
            command = ["check"] if self.kind == "run" else ["convert", "-o", "culprit.out"]
            calls = [
                f'_path = fxsleuth.save({module}, _args, path="culprit.pt2")',
                f"subprocess.run([fxsleuth.find_binary(), *{command + self._flags}, _path], check=True)",
            ]
        return "\n".join([*imports, "", "", definitions, "", *calls, ""])

    def print_code(self, print_output: bool = True) -> str | None:
        """Prints `code`, or returns it."""
        return _print_or_return(self.code, print_output)

    def print_readable(self, print_output: bool = True) -> str | None:
        """Prints the module and its inputs as Python, or returns that."""
        return _print_or_return(repr(self), print_output)

    def __repr__(self) -> str:
        return definitions_of(self.graph_module, self.inputs)[1]


def _print_or_return(text: str, prints: bool) -> str | None:
    if not prints:
        return text
    print(text)
    return None
