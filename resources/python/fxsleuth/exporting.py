"""Exports a module whatever the types of its arguments and results."""

import inspect
from collections import OrderedDict
from typing import Any, cast

import torch

from fxsleuth.calls import Call
from fxsleuth.flattening import flatten_input, flatten_output, flatten_shapes, rebuild_input, shapes_by_key
from fxsleuth.module_state import attributes_restored
from fxsleuth.objects import named_tensors


def export(model: torch.nn.Module, call: Call, options: dict[str, Any]) -> torch.export.ExportedProgram:
    """`torch.export.export` with `options`, non-strict unless they say otherwise."""
    options = {"strict": False, **options}
    with attributes_restored(model):
        # Dynamo cannot trace the rebuilding of objects, and torch never calls a GraphModule's forward.
        if options["strict"] or isinstance(model, torch.fx.GraphModule):
            return torch.export.export(model, call.args, call.kwargs, **options)
        shapes = options.get("dynamic_shapes")
        if isinstance(shapes, (dict, tuple, list)):
            options["dynamic_shapes"] = _flat_shapes(model, call, shapes)
        flat_model = _with_flat_interface(model, call)
        return torch.export.export(
            flat_model, flatten_input(call.args), flatten_input(call.kwargs), **options
        )


def _flat_shapes(model: torch.nn.Module, call: Call, shapes: Any) -> dict[str, Any]:
    named = call.by_name(model)
    # torch groups the shapes of *args and of **kwargs; here each member has a name of its own.
    for parameter in inspect.signature(model.forward).parameters.values():
        name = parameter.name
        if parameter.kind is parameter.VAR_POSITIONAL and isinstance(shapes, dict) and name in shapes:
            shapes = shapes | {f"{name}_{index}": shape for index, shape in enumerate(shapes[name])}
            del shapes[name]
        elif parameter.kind is parameter.VAR_KEYWORD and isinstance(shapes, dict) and name in shapes:
            shapes = shapes | shapes[name]
            del shapes[name]
    by_name = shapes_by_key(list(named), shapes, "dynamic_shapes")
    return {
        name: flatten_shapes(value, by_name.get(name), f"dynamic_shapes[{name!r}]")
        for name, value in named.items()
    }


def _with_flat_interface(model: torch.nn.Module, example: Call) -> torch.nn.Module:
    """A shallow copy of `model` that takes and returns plain containers.

    Unlike a wrapper, it leaves the paths of modules and weights as they are.
    """
    twin: Any = object.__new__(type(model))
    vars(twin).update(vars(model))

    def call_flat(*args: Any, **kwargs: Any) -> Any:
        copies: dict[int, Any] = {}
        call = Call(rebuild_input(example.args, args, copies), rebuild_input(example.kwargs, kwargs, copies))
        # The model's own forward and hooks see the rebuilt objects.
        for name in overrides:
            del vars(twin)[name]
        vars(twin).update({name: vars(model)[name] for name in overrides if name in vars(model)})
        # The tracer learns paths from attribute access, which a Sequential bypasses.
        vars(twin)["_modules"] = {name: getattr(twin, name) for name in model._modules}
        try:
            result = flatten_output(twin._call_impl(*call.args, **call.kwargs))
        finally:
            vars(twin).update(overrides, _modules=model._modules)
        updates = _updates(call.by_name(model), known=(args, kwargs, result))
        return (result, updates) if updates else result

    # torch names the inputs, and matches dynamic shapes, by the signature.
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    parameters = [inspect.Parameter(name, kind) for name in example.by_name(model)]
    vars(call_flat)["__signature__"] = inspect.Signature(parameters)
    overrides = {"forward": call_flat, "_forward_pre_hooks": OrderedDict[int, Any]()}
    overrides["_forward_hooks"] = OrderedDict()
    vars(twin).update(overrides)
    return cast(torch.nn.Module, twin)


def _updates(arguments: dict[str, Any], known: object) -> dict[str, Any]:
    """The tensors that a call put into its arguments and did not return, as an attention layer's cache."""
    known_ids = {id(tensor) for tensor in named_tensors(known).values()}
    return {name: tensor for name, tensor in named_tensors(arguments).items() if id(tensor) not in known_ids}
