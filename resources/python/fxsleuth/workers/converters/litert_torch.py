"""Drives litert-torch, once called ai-edge-torch. workers/litert_runtime.py runs the result."""

from __future__ import annotations

import contextlib
import importlib
import importlib.util
import inspect
import os
import sys
from typing import Any

import torch
from torch.export import ExportedProgram

from fxsleuth.workers.converters.litert_torch_artifact import (
    capture_artifact,
    restore_flat_order,
    result_origins,
)
from fxsleuth.workers.converters.litert_torch_errors import explain_pass_failure, explain_write_failure
from fxsleuth.workers.converters.litert_torch_stages import Observer
from fxsleuth.workers.job import Job
from fxsleuth.workers.protocol import SetupError

PACKAGES = [
    "litert-torch",
    "litert-converter",
    "ai-edge-litert",
    "ai-edge-quantizer",
    "jax",
    "jaxlib",
    "torchao",
    "tensorflow",
    "numpy",
]
OPTIONS = {
    "pt2e": "static, dynamic or none: how the program was quantised (default: judged by its operators)",
    "recipe": "a function of generative.quantize.quant_recipes, such as full_dynamic_recipe",
    "dynamic_shapes": "False converts at the example sizes",
    "enable_x64": "True keeps 64-bit types",
    "strict_export": "True, False or auto: how the program is exported again",
    "lightweight_conversion": "True handles constants lazily",
    "runtime_constant_folding": "True folds constants with the runtime",
}
DEFAULT_SIGNATURE = "serving_default"
UPGRADE = f"upgrade it with `{sys.executable} -m pip install -U litert-torch`, or leave out --python"

# Its progress lines would bury the errors in the log.
os.environ.setdefault("LITERT_TORCH_SHOW_PROGRESS", "n")
PACKAGE = next(filter(importlib.util.find_spec, ["litert_torch", "ai_edge_torch"]), "litert_torch")
library = importlib.import_module(PACKAGE)
if not hasattr(library, "signature"):
    raise SetupError(f"this {PACKAGE} is too old to drive; {UPGRADE}")


def convert(job: Job) -> None:
    keywords = dict(job.options)
    keeps_sizes = keywords.pop("dynamic_shapes", True)
    config = quant_config(job, keywords.pop("pt2e", None), keywords.pop("recipe", None))
    if config is not None:
        keywords["quant_config"] = config
    for keyword in keywords.keys() - inspect.signature(library.convert).parameters.keys():
        raise SetupError(f"this {PACKAGE} has no option {keyword}; {UPGRADE}")

    converter = library
    for method, program in job.programs.items():
        module = program.module()
        module.training = False  # Its eval() raises.
        shapes = dynamic_shapes(program) if keeps_sizes else None
        inputs = tuple(program.example_inputs[0])
        converter = converter.signature(method or DEFAULT_SIGNATURE, module, inputs, dynamic_shapes=shapes)
    try:
        with Observer(job, PACKAGE).hooks() if job.is_observed else contextlib.nullcontext():
            model = converter.convert(**keywords)
    except ValueError as error:
        explain_pass_failure(error, job.program)
        raise
    stamped = result_origins(job, model) if job.stages_folder is not None else []
    job.begin("write")
    try:
        model.export(str(job.artifact))
    except ValueError as error:
        explain_write_failure(error, model)
        raise
    restore_flat_order(job)
    if job.stages_folder is not None:
        capture_artifact(job, stamped)


def dynamic_shapes(program: ExportedProgram) -> tuple[Any, ...] | None:
    """litert-torch exports the module again, which would fix every size that it is not told about."""
    values = {node.name: node.meta.get("val") for node in program.graph.nodes if node.op == "placeholder"}
    shapes = [getattr(values.get(str(name)), "shape", ()) for name in program.graph_signature.user_inputs]
    axes = [[axis for axis, size in enumerate(shape) if isinstance(size, torch.SymInt)] for shape in shapes]
    if not any(axes):
        return None
    automatic = getattr(torch.export.Dim, "AUTO", None)
    if automatic is None:
        raise SetupError(
            f"dynamic sizes need torch 2.5, not {torch.__version__}; add --option dynamic_shapes=False"
        )
    return tuple(dict.fromkeys(dynamic, automatic) or None for dynamic in axes)


def quant_config(job: Job, pt2e: object, recipe: object) -> Any:
    if pt2e not in (None, "static", "dynamic", "none"):
        raise SetupError(f"the option pt2e is static, dynamic or none, not {pt2e}")
    if recipe is not None:
        recipes = importlib.import_module(f"{PACKAGE}.generative.quantize.quant_recipes")
        known = [
            name for name, _ in inspect.getmembers(recipes, inspect.isfunction) if name.endswith("_recipe")
        ]
        if recipe not in known:
            raise SetupError(f"there is no recipe {recipe}; choose one of {', '.join(known)}")
        if pt2e not in (None, "none"):
            raise SetupError("the options pt2e and recipe exclude each other; drop one")
        return getattr(recipes, str(recipe))()
    mode = pt2e or pt2e_mode(job)
    if mode == "none":
        return None
    quantizers = importlib.import_module(f"{PACKAGE}.quantize.pt2e_quantizer")
    settings = quantizers.get_symmetric_quantization_config(is_dynamic=mode == "dynamic")
    configs = importlib.import_module(f"{PACKAGE}.quantize.quant_config")
    return configs.QuantConfig(pt2e_quantizer=quantizers.PT2EQuantizer().set_global(settings))


def pt2e_mode(job: Job) -> str:
    """A .pt2 does not record its quantiser. A dynamic one quantises weights, but no activation in advance."""
    mode = "none"
    for program in job.programs.values():
        activations = set(program.graph_signature.user_inputs)
        for node in program.graph.nodes:
            if any(operand.name in activations for operand in node.all_input_nodes):
                activations.add(node.name)
            if str(node.target).startswith("quantized_decomposed."):
                if node.name in activations and str(node.target).endswith(".default"):
                    return "static"
                mode = "dynamic"
    return mode
