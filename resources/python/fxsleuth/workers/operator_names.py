"""Finds torch's operators by name."""

from __future__ import annotations

from typing import Any

import torch


def find_operator(name: str) -> Any:
    """None unless `name` is an overload, such as torchvision.nms.default."""
    found: Any = torch.ops
    for part in name.split("."):
        found = getattr(found, part, None)
    return found if isinstance(found, torch._ops.OpOverload) else None
