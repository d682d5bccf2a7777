"""Finds the innermost submodule that does not export."""

import contextlib
from typing import Any

import torch

from fxsleuth.calls import Call
from fxsleuth.errors import ExportError
from fxsleuth.exporting import export
from fxsleuth.module_state import scratch_state
from fxsleuth.objects import snapshot


def diagnose(model: torch.nn.Module, call: Call, options: dict[str, Any], error: Exception) -> ExportError:
    """Explains `error`, which exporting `model` raised."""
    paths = {module: path for path, module in model.named_modules()}

    def describe(module: torch.nn.Module) -> str:
        return f"{f'submodule {paths[module]!r}' if paths[module] else 'the model'} ({type(module).__name__})"

    run = _Run(model, call)
    if run.error is not None:
        return ExportError(
            f"{describe(run.failed_in)} fails on these inputs even without torch.export: "
            f"{_summary(run.error)}; check args and kwargs",
            paths[run.failed_in],
        )
    # The other options speak of the model's own arguments and paths.
    inner_options = {"strict": options.get("strict", False)}
    culprit = model
    while failing := next((c for c in run.inner_calls if _fails_like(error, *c, inner_options)), None):
        culprit = failing[0]
        run = _Run(*failing)
    if culprit is not model:
        advice = "rewrite its forward, or save a part of the model without it"
    elif options.get("dynamic_shapes") is not None:
        advice = (
            "no submodule fails like that with static shapes, so check dynamic_shapes and its own forward"
        )
    else:
        advice = "no submodule fails like that, so check its own forward and the export options"
    return ExportError(f"{describe(culprit)} does not export: {_summary(error)}; {advice}", paths[culprit])


class _Run:
    """Runs a module for real, and keeps the calls that it makes directly to its submodules."""

    def __init__(self, module: torch.nn.Module, call: Call) -> None:
        self.inner_calls: list[tuple[torch.nn.Module, Call]] = []
        self.error: Exception | None = None
        self._stack = [module]
        with scratch_state(module), contextlib.ExitStack() as hooks:
            for inner in module.modules():
                if inner is not module and not isinstance(inner, torch.jit.ScriptModule):
                    hooks.enter_context(
                        inner.register_forward_pre_hook(self._enter, with_kwargs=True, prepend=True)
                    )
                    hooks.enter_context(inner.register_forward_hook(self._leave))
            args, kwargs = snapshot(call)
            try:
                module(*args, **kwargs)
            except Exception as error:
                self.error = error
        self.failed_in = self._stack[-1]

    def _enter(self, module: torch.nn.Module, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        if len(self._stack) == 1:
            self.inner_calls.append((module, snapshot(Call(args, kwargs))))
        self._stack.append(module)

    def _leave(self, *_: object) -> None:
        self._stack.pop()


def _fails_like(error: Exception, module: torch.nn.Module, call: Call, options: dict[str, Any]) -> bool:
    try:
        export(module, call, options)
    except Exception as inner_error:
        # A module may fail alone for a reason that it does not have in its place.
        return type(inner_error) is type(error)
    return False


def _summary(error: Exception) -> str:
    first_line = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {first_line.rstrip('.')}"
