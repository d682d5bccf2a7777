"""Infers origins across a rewrite that keeps the names of values, but not what their operators came from."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass
class Operator:
    kind: str
    inputs: list[str]
    outputs: list[str]
    #: What the converter itself says, until `Lineage.advance` completes it.
    origins: list[str]
    only_moves_data: bool
    is_inferred: bool = False


class Lineage:
    """Follows one graph from rewrite to rewrite."""

    def __init__(self, node_names: Sequence[str]) -> None:
        self._order = {name: index for index, name in enumerate(node_names)}
        self._producers: dict[str, Operator] = {}
        #: The values that depend on the graph's inputs.
        self._variable: set[str] = set()

    def advance(self, operators: Sequence[Operator], inputs: Iterable[str], outputs: Iterable[str]) -> None:
        """Completes the origins of the graph's next state, whose operators are in order."""
        variable = set(inputs)
        for operator in operators:
            if variable.intersection(operator.inputs):
                variable.update(operator.outputs)
        # A fusion may leave what it replaced for a later pass to delete.
        needed = set(outputs)
        for operator in reversed(operators):
            if needed.intersection(operator.outputs):
                needed.update(operator.inputs)
        for operator in operators:
            for earlier in self._replaced_by(operator, needed, variable):
                operator.is_inferred |= earlier.is_inferred
                self._add(operator, earlier.origins)
        self._producers = {name: operator for operator in operators for name in operator.outputs}
        self._variable = variable
        self._ask_neighbours(operators)

    def _replaced_by(self, operator: Operator, surviving: set[str], variable: set[str]) -> list[Operator]:
        """The operators that made its results before, and the vanished ones that computed their operands."""
        makers = [self._producers[name] for name in operator.outputs if name in self._producers]
        pending = [name for maker in makers for name in maker.inputs]
        seen, reached, absorbed = set(), set(), []
        while pending:
            name = pending.pop()
            if name in seen or name not in self._variable:
                continue
            seen.add(name)
            if name in surviving or name not in self._producers:
                reached.add(name)
                continue
            earlier = self._producers[name]
            pending += earlier.inputs
            if not earlier.only_moves_data:
                absorbed.append(earlier)
        # An operator may just be pointed at another copy of its operand, or past an addition of zero. One
        # that takes over work changes its kind, or reads that work's operands with new constants.
        constants = set(operator.inputs) - variable
        is_rewired = all(
            maker.kind == operator.kind
            and (constants <= set(maker.inputs) or not reached <= set(operator.inputs))
            for maker in makers
        )
        return makers if is_rewired or operator.only_moves_data else makers + absorbed

    def _ask_neighbours(self, operators: Sequence[Operator]) -> None:
        """An inserted operator serves the one that reads its result, or else finishes the one before it."""
        for reader in reversed(operators):
            for name in reader.inputs:
                if name in self._producers and not self._producers[name].origins:
                    self._add(self._producers[name], reader.origins)
        for operator in operators:
            for name in operator.inputs:
                if name in self._producers and not operator.origins:
                    self._add(operator, self._producers[name].origins)

    def _add(self, operator: Operator, origins: Iterable[str]) -> None:
        merged = sorted({*operator.origins, *origins}, key=self._order.__getitem__)
        operator.is_inferred |= len(merged) > len(operator.origins)
        operator.origins = merged
