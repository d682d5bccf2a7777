"""Captures the arguments of a real call, as example inputs."""

import contextlib
import inspect
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import torch

from fxsleuth.calls import Call
from fxsleuth.errors import Error
from fxsleuth.objects import snapshot


class Recording:
    """A copy of one call's arguments, as they were before the call."""

    def __init__(self, module_name: str) -> None:
        self._module_name = module_name
        self._call: Call | None = None
        self._calls_seen = 0

    @property
    def args(self) -> tuple[Any, ...]:
        return self._recorded().args

    @property
    def kwargs(self) -> dict[str, Any]:
        return self._recorded().kwargs

    def _recorded(self) -> Call:
        if self._call is not None:
            return self._call
        if self._calls_seen:
            raise Error(
                f"no call to {self._module_name} met the condition ({self._calls_seen} seen); "
                "loosen the condition, or run the model for longer"
            )
        raise Error(
            f"{self._module_name} was not called inside the with block; "
            "call it there as module(...), since module.forward(...) bypasses the recording"
        )


@contextlib.contextmanager
def record_inputs(
    module: torch.nn.Module,
    condition: Callable[[dict[str, Any]], object] | None = None,
    drop: str | Iterable[str] = (),
) -> Iterator[Recording]:
    """Records the first call to `module` that meets `condition`, without the arguments named in `drop`.

    `condition` gets a dict of the call's arguments by name, defaults included. Leaving the block raises
    Error if no call met it.
    """
    dropped = {drop} if isinstance(drop, str) else set(drop)
    parameters = inspect.signature(module.forward).parameters.values()
    defaults = {p.name: p.default for p in parameters if p.default is not p.empty}
    recording = Recording(type(module).__name__)

    def record(_: torch.nn.Module, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        if recording._call is not None:
            return
        recording._calls_seen += 1
        call = Call(args, kwargs)
        if condition is None or condition(defaults | call.by_name(module)):
            recording._call = snapshot(_without(dropped, call, module))

    # First in line, because the module's other hooks run again when the arguments are used.
    with module.register_forward_pre_hook(record, with_kwargs=True, prepend=True):
        yield recording
    recording._recorded()


def _without(dropped: set[str], call: Call, module: torch.nn.Module) -> Call:
    named = call.by_name(module)
    if unknown := dropped - {*named, *inspect.signature(module.forward).parameters}:
        raise Error(f"cannot drop {', '.join(sorted(unknown))}; the call's arguments are {', '.join(named)}")
    # What follows a dropped positional argument has to go by name.
    names = list(named)
    kept = next((index for index in range(len(call.args)) if names[index] in dropped), len(call.args))
    return Call(call.args[:kept], {name: named[name] for name in names[kept:] if name not in dropped})
