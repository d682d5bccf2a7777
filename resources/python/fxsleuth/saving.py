"""Writes a model or a program as a .pt2 that loads without the model's library."""

import errno
import io
import os
import shutil
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch

from fxsleuth.calls import Call
from fxsleuth.composites import composite_attributes_encoded
from fxsleuth.diagnosis import diagnose
from fxsleuth.errors import Error
from fxsleuth.exporting import export
from fxsleuth.portable import portable
from fxsleuth.scratch import temporary_folder

Arguments = tuple[Any, ...] | list[Any] | torch.Tensor


def save(
    model_or_program: torch.nn.Module | torch.export.ExportedProgram,
    args: Arguments | None = None,
    kwargs: Mapping[str, Any] | None = None,
    path: str | os.PathLike[str] = "model.pt2",
    **export_options: Any,
) -> Path:
    """Exports the model on `args` and `kwargs`, and writes it to `path`, which is returned.

    `export_options`, such as `dynamic_shapes`, go to `torch.export.export`. For a program, `args` and
    `kwargs` are optional and replace its example inputs. A failure leaves `path` as it was.
    """
    call = _call(args, kwargs)
    target = Path(os.path.realpath(path))
    if target.is_dir() or not target.parent.is_dir():
        raise Error(f"cannot write {path}; name a file in a folder that exists")
    if isinstance(model_or_program, torch.export.ExportedProgram):
        if export_options:
            raise TypeError(f"the program is exported already, so leave out {', '.join(export_options)}")
        program = portable(model_or_program, call)
    elif isinstance(model_or_program, torch.nn.Module):
        program = portable(_export(model_or_program, call or Call((), {}), export_options), None)
    else:
        raise TypeError(f"expected an nn.Module or an ExportedProgram, not {type(model_or_program).__name__}")
    _write(program, target)
    return Path(path)


def _call(args: Arguments | None, kwargs: Mapping[str, Any] | None) -> Call | None:
    if args is None and kwargs is None:
        return None
    if isinstance(args, torch.Tensor):
        args = (args,)
    if not isinstance(args, tuple | list | None):
        raise TypeError(f"args must be a tuple of positional arguments, not {type(args).__name__}")
    if not isinstance(kwargs, Mapping | None):
        raise TypeError(f"kwargs must be a dict, not {type(kwargs).__name__}; give a file name as path=...")
    return Call(tuple(args or ()), dict(kwargs or {}))


def _export(model: torch.nn.Module, call: Call, options: dict[str, Any]) -> torch.export.ExportedProgram:
    mode_dependent = (torch.nn.modules.dropout._DropoutNd, torch.nn.modules.batchnorm._BatchNorm)
    if any(module.training and isinstance(module, mode_dependent) for module in model.modules()):
        warnings.warn("the model is exported in training mode; call model.eval() for inference", stacklevel=3)
    try:
        return export(model, call, options)
    except Error:
        raise
    except Exception as error:
        raise diagnose(model, call, options, error) from error


def _write(program: torch.export.ExportedProgram, target: Path) -> None:
    try:
        with temporary_folder(target.parent) as (folder, _):
            try:
                with _Draft(folder / "model.pt2", "w") as draft, composite_attributes_encoded(program):
                    draft.fill_with(program)
                (folder / "model.pt2").replace(target)
            finally:
                shutil.rmtree(folder, ignore_errors=True)
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        remedy = "free some space there, or choose another" if is_full else "choose another"
        message = f"cannot write to the folder {target.parent}: {error.strerror or error}; {remedy}"
        raise OSError(error.errno, message) from error


class _Draft(io.FileIO):
    """Keeps the error of a write from torch, whose writer aborts the process on one."""

    _error: OSError | None = None

    def fill_with(self, program: torch.export.ExportedProgram) -> None:
        try:
            torch.export.save(program, self)
        finally:
            if self._error is not None:
                raise self._error
        os.fsync(self.fileno())

    def write(self, data: Any) -> int:
        left = whole = memoryview(data).cast("B")
        try:
            while left and self._error is None:
                left = left[super().write(left) :]
        except OSError as error:
            self._error = error
        return len(whole)
