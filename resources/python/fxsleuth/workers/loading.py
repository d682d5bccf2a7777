"""Gives a converter the program as it was before it was saved."""

import sys
import traceback

import torch
from torch._guards import detect_fake_mode
from torch.export import ExportedProgram

from fxsleuth.composites import restore_composite_attributes
from fxsleuth.workers.protocol import SetupError, first_line
from fxsleuth.workers.provenance import causes_of


def load_program(path: str) -> ExportedProgram:
    try:
        program = torch.export.load(path)
    except Exception as error:
        traceback.print_exc()
        raise SetupError(
            f"torch {torch.__version__} in {sys.executable} cannot load the program "
            f"({first_line(causes_of(error)[-1])[:300]}); if it has operators of your own, name their module "
            "with --import, and if a newer torch exported it, use that one with --python"
        ) from error
    restore_composite_attributes(program)
    drop_derived_ranges(program)
    return program


def drop_derived_ranges(program: ExportedProgram) -> None:
    """Loading lists a size like 2*s among the symbols, which makes every later decomposition fail."""
    derived = [size for size in program.range_constraints if not size.is_Symbol]
    mode = detect_fake_mode([node.meta.get("val") for node in program.graph.nodes]) if derived else None
    if mode is not None and mode.shape_env is not None:
        for size in derived:
            mode.shape_env.var_to_range.pop(size, None)


def load_library(path: str) -> None:
    try:
        torch.ops.load_library(path)  # type: ignore[no-untyped-call]
    except OSError as error:
        raise SetupError(
            f"torch {torch.__version__} cannot load {path}: {first_line(causes_of(error)[-1])}; "
            "build it for that torch, or register the operators with --import"
        ) from error
