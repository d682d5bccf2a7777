"""The arguments of a call to a module."""

import inspect
from typing import Any, NamedTuple

import torch


class Call(NamedTuple):
    args: tuple[Any, ...]
    kwargs: dict[str, Any]

    def by_name(self, module: torch.nn.Module) -> dict[str, Any]:
        """The arguments in the order of the call. The members of `*args` are `args_0`, `args_1`, ..."""
        parameters = inspect.signature(module.forward).parameters.values()
        names = [p.name for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
        rest = next((p.name for p in parameters if p.kind is p.VAR_POSITIONAL), "args")
        names += [f"{rest}_{index}" for index in range(len(self.args) - len(names))]
        return {**dict(zip(names, self.args, strict=False)), **self.kwargs}
