"""Finds the origins of each operator in an XNNPACK blob.

An operator's debug handle names one node only, and none if a pass rebuilt it. So origins are handed on
whenever one of the delegate's passes replaces a node, and read where the node is serialised.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any
from unittest import mock

import torch

from fxsleuth.workers.converters.executorch_stages import Link, Observer

PREPROCESS_MODULE = "executorch.backends.xnnpack.xnnpack_preprocess"
PURPOSE = "origins inside delegates"
#: What replaces one of these does not do its work: it had none.
COPIES = ("clone", "_to_copy", "_to_dim_order_copy")


def follow_xnnpack(observer: Observer) -> None:
    links: dict[int, Link] = {}

    def transform(run_passes: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        replace = torch.fx.Node.replace_all_uses_with

        def replace_and_hand_on(old: torch.fx.Node, new: torch.fx.Node, *rest: Any, **keywords: Any) -> Any:
            users = replace(old, new, *rest, **keywords)
            hand_on_origins(old, new)
            return users

        with mock.patch.object(torch.fx.Node, "replace_all_uses_with", replace_and_hand_on):
            return run_passes(*args, **kwargs)

    def define(original: Callable[..., Any], node: torch.fx.Node, graph: Any, *args: Any) -> None:
        first = len(graph.xnodes)
        original(node, graph, *args)
        links.update(dict.fromkeys(range(first, len(graph.xnodes)), observer.link_of(node)))

    def get_visitors(original: Callable[..., Any], *args: Any) -> Any:
        links.clear()
        visitors = original(*args)
        with observer.guarded(PURPOSE):
            for visitor in visitors.values():
                visitor.define_node = functools.partial(define, visitor.define_node)
        return visitors

    def serialise(original: Callable[..., bytes], graph: Any, *args: Any) -> bytes:
        blob = original(graph, *args)
        # Another method, which has no origins, may make an equal blob.
        if any(link.origins for link in links.values()):
            observer.delegates[blob] = list(links.values())
        return blob

    observer.hook(f"{PREPROCESS_MODULE}:XNNPACKPassManager", "transform", transform, "origins of fused nodes")
    observer.hook(PREPROCESS_MODULE, "get_node_visitors", get_visitors, PURPOSE)
    observer.hook(PREPROCESS_MODULE, "serialize_xnnpack_binary", serialise, PURPOSE)


def hand_on_origins(old: torch.fx.Node, new: object) -> None:
    if not isinstance(new, torch.fx.Node) or new.op != "call_function":
        return
    is_copy = any(word in getattr(old.target, "__name__", "") for word in COPIES)
    # A node that reads the old one was inserted after it, and fuses nothing.
    if not is_copy and old not in new.all_input_nodes:
        stacks = [node.meta.get("nn_module_stack") or {} for node in (new, old)]
        new.meta["nn_module_stack"] = {**stacks[0], **stacks[1]}
