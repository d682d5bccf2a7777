"""Calls ExecuTorch's public entries with the user's options, and writes what they make."""

from __future__ import annotations

import dataclasses
import importlib.util
import os
import sys
import sysconfig
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from executorch import exir
from torch.export import ExportedProgram
from torch.export.graph_signature import InputKind

from fxsleuth.workers.converters.executorch_errors import explain_conversion_failure, remember_instructions
from fxsleuth.workers.converters.executorch_stages import Observer
from fxsleuth.workers.job import Job
from fxsleuth.workers.operator_names import find_operator
from fxsleuth.workers.protocol import SetupError
from fxsleuth.workers.provenance import causes_of

PACKAGES = ["executorch", "torchao"]
COMMON_OPTIONS = {
    "compile": "compile.KEY is a keyword of EdgeCompileConfig, such as compile._check_ir_validity=False",
    "backend": "backend.KEY is a keyword of ExecutorchBackendConfig, such as backend.external_constants=True",
}
#: The name that ExecuTorch gives to the file of external constants.
EXTERNAL_TAG = "_default_external_constant"
OPERATOR_LISTS = ("preserve_ops", "_core_aten_ops_exception_list", "reinplace_extra_ops")

try:
    to_edge_transform_and_lower = exir.to_edge_transform_and_lower
    importlib.import_module("executorch.runtime")
except (AttributeError, ModuleNotFoundError) as error:
    raise SetupError(
        f"the ExecuTorch of {sys.executable} is too old to drive ({error}); upgrade it, or run "
        "`fxsleuth converters install executorch` and leave out --python"
    ) from error

# The kernels of quantised operators that no delegate takes. They link to the runtime, which is loaded by now.
if importlib.util.find_spec("executorch.kernels") is not None:
    importlib.import_module("executorch.kernels.quantized")

# Older releases look for flatc on the PATH, as if their environment were active.
os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)])


def lower(job: Job, partitioners: list[Any], observer: Observer) -> Any:
    """Returns the ExecutorchProgramManager."""
    compile_config = make_config(exir.EdgeCompileConfig, job, "compile")
    backend_config = make_config(exir.ExecutorchBackendConfig, job, "backend")
    programs = {method or "forward": program for method, program in job.programs.items()}
    if partitioners and backend_config.external_constants:
        for program in programs.values():
            tag_delegate_constants(program)

    try:
        job.begin("to_edge_transform_and_lower")
        edge = to_edge_transform_and_lower(
            programs, partitioner=partitioners or None, compile_config=compile_config
        )
        if partitioners:
            job.capture("partitions", edge.exported_program(observer.method))
        job.begin("to_executorch")
        manager = edge.to_executorch(backend_config)
    except Exception as error:
        cause = causes_of(error)[-1]
        if isinstance(cause, OSError) and "flatc" in str(cause.filename):
            raise SetupError(
                f"ExecuTorch cannot start flatc ({cause}); reinstall it, or set FLATC_EXECUTABLE"
            ) from error
        with observer.guarded("the nodes that it refused"):
            explain_conversion_failure(error)
        raise
    if job.provenance.names:
        with observer.guarded("origins of instructions"):
            method = next(iter(job.programs))
            remember_instructions(job.artifact, method, manager.exported_program(observer.method).graph)
    return manager


def write_artifact(manager: Any, artifact: Path) -> None:
    artifact.write_bytes(manager.buffer)
    if getattr(manager, "_tensor_data", None):
        with tempfile.TemporaryDirectory(dir=artifact.parent) as folder:
            manager.write_tensor_data_to_file(folder)
            [written] = Path(folder).iterdir()
            written.replace(artifact.with_suffix(".ptd"))


def tag_delegate_constants(program: ExportedProgram) -> None:
    """`external_constants` leaves a delegate's weights in the .pte unless they are tagged before lowering."""
    weights = {
        spec.arg.name for spec in program.graph_signature.input_specs if spec.kind != InputKind.USER_INPUT
    }
    for node in program.graph.nodes:
        if node.name in weights:
            node.meta["custom"] = {**node.meta.get("custom", {}), "delegate_constant_tag": EXTERNAL_TAG}


def keywords_of(job: Job, group: str) -> dict[str, Any]:
    if group in job.options:
        raise SetupError(f"the option {group} needs a keyword; write --option {group}.KEY=VALUE")
    # As text, "false" would count as true.
    words = {"true": True, "false": False}
    return {
        key.partition(".")[2]: words.get(value, value) if isinstance(value, str) else value
        for key, value in job.options.items()
        if key.startswith(f"{group}.")
    }


def make_config(kind: Any, job: Job, group: str) -> Any:
    keywords = keywords_of(job, group)
    defaults = {field.name: field.default for field in dataclasses.fields(kind)}
    for key, value in keywords.items():
        if key not in defaults:
            raise SetupError(f"{kind.__name__} has no keyword {key}; it has {', '.join(defaults)}")
        expected = int if defaults[key] is None else type(defaults[key])
        if key in OPERATOR_LISTS:
            keywords[key] = named(value, find_operator, "an operator, such as aten.linear.default")
        elif expected not in (bool, int):
            raise SetupError(
                f"{group}.{key} takes a Python object; set it in a pipeline file, with -c FILE.py"
            )
        elif type(value) is not expected:
            raise SetupError(
                f"{group}.{key} cannot be {value!r}; give it a value of type {expected.__name__}"
            )
    return kind(**keywords)


def named(names: object, find: Callable[[str], Any], expected: str) -> list[Any]:
    """The objects for an option that is one name or a list of them."""
    found = []
    for name in names if isinstance(names, list | tuple) else [names]:
        found.append(find(str(name)))
        if found[-1] is None:
            raise SetupError(f"an option names {name}, which is unknown; name {expected}")
    return found
