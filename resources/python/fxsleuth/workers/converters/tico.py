"""TICO, which converts to Circle, and the onert runtime."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from typing import Any

import tico
import torch

from fxsleuth.workers.converters import tico_runtime
from fxsleuth.workers.converters.tico_stages import Observer
from fxsleuth.workers.job import Call, Job
from fxsleuth.workers.protocol import SetupError
from fxsleuth.workers.provenance import list_faults, tracebacks_of

if not hasattr(tico, "convert_from_exported_program") or not hasattr(tico, "get_default_config"):
    raise SetupError(
        "this TICO is too old to convert an exported program; "
        "run `fxsleuth converters install tico` and leave out --python"
    )

PACKAGES = ["tico", "circle-schema", "onert"]
DEFAULTS = tico.get_default_config().to_dict()
OPTIONS: dict[str, str] | None = {
    name: f"a field of the compile config (default: {value})" for name, value in DEFAULTS.items()
}
UNSUPPORTED = "NOT SUPPORTED OPERATOR"
TRAINING = "Detected training-mode ops"


def convert(job: Job) -> None:
    if len(job.programs) > 1:
        raise SetupError("TICO converts one method at a time; choose it with --method")
    config = config_from(job.options)
    observer = Observer(job)
    try:
        with observer.hooks() if job.is_observed else contextlib.nullcontext():
            model = tico.convert_from_exported_program(job.program, config=config)
    except Exception as error:
        name_operators(error)
        raise
    job.artifact.write_bytes(model.circle_binary)
    if job.is_observed:
        observer.finish(model.circle_binary)


def run(call: Call) -> Sequence[Any]:
    return tico_runtime.run_on_onert(call.artifact, call.inputs)


def config_from(options: dict[str, Any]) -> Any:
    config = tico.get_default_config()
    for name, value in options.items():
        if name not in DEFAULTS:
            raise SetupError(f"TICO has no option {name}; it has {', '.join(DEFAULTS)}")
        # Any text would count as true.
        if isinstance(DEFAULTS[name], bool) and not isinstance(value, bool):
            raise SetupError(f"the option {name} takes True or False, not {value}")
        config.set(name, value)
    return config


def name_operators(error: Exception) -> None:
    """Two checks gather all that they refuse before they raise. One says what that was only in the log."""
    variables = tracebacks_of(error)[0].tb_frame.f_locals
    if str(error).startswith(UNSUPPORTED):
        heading, nodes = str(error), variables.get("unsupported", [])
    elif str(error).startswith(TRAINING) and "exported_program" in variables:
        graph = variables["exported_program"].graph
        heading, nodes = TRAINING, [node for node in graph.nodes if node.target in variables.get("found", ())]
    else:
        return
    list_faults(error, heading, [(str(n.target), n) for n in nodes if isinstance(n, torch.fx.Node)])
