"""Operators that exist only in Python, as a user's own do."""

import os
import signal

import torch
from torch import Tensor


@torch.library.custom_op("user::blend", mutates_args=())
def blend(
    parts: list[Tensor], bias: Tensor | None, weights: list[float], mode: str, *, dtype: torch.dtype
) -> tuple[Tensor, Tensor]:
    total = sum(part * weight for part, weight in zip(parts, weights, strict=True))
    return getattr(total if bias is None else total + bias, mode)().to(dtype).T, total[:0].clone()


@blend.register_fake
def _(parts, bias, weights, mode, *, dtype):
    return torch.empty_like(parts[0], dtype=dtype).T, parts[0][:0].clone()


@torch.library.custom_op("user::accumulate", mutates_args=["total"])
def accumulate(total: Tensor, x: Tensor, times: int = 2) -> None:
    total += x * times


@torch.library.custom_op("user::drain", mutates_args=["parts"])
def drain(parts: list[Tensor]) -> Tensor:
    total = sum(part.sum() for part in parts)
    for part in parts:
        part.mul_(0.5)
    return total


@drain.register_fake
def _(parts):
    return parts[0].sum()


@torch.library.custom_op("user::fail", mutates_args=())
def fail(x: Tensor, crash: bool) -> Tensor:
    if crash:
        os.kill(os.getpid(), signal.SIGKILL)
    raise ValueError("not today")


@fail.register_fake
def _(x, crash):
    return x.clone()
