"""Tells a variable that a frame is working on from one that a finished loop left behind."""

from __future__ import annotations

import ast
import functools
import linecache


@functools.cache
def is_left_over(name: str, file: str, first_line: int, line: int) -> bool:
    """Whether, from a function's first line to this one, it was last set by a loop that has ended."""
    try:
        tree = ast.parse("".join(linecache.getlines(file)))
    except (SyntaxError, ValueError):
        return False
    earlier = [part for part in ast.walk(tree) if first_line <= getattr(part, "lineno", 0) <= line]
    private = {
        inner
        for part in earlier
        for clause in getattr(part, "generators", [])
        for inner in ast.walk(clause.target)
    }
    stores = [
        part
        for part in earlier
        if isinstance(part, ast.Name)
        and isinstance(part.ctx, ast.Store)
        and part.id == name
        and part not in private
    ]
    latest = max(stores, key=lambda store: store.lineno, default=None)
    return any(
        isinstance(loop, ast.For)
        and any(target is latest for target in ast.walk(loop.target))
        and (loop.end_lineno or line) < line
        and not any(isinstance(inner, ast.Break) for inner in ast.walk(loop))
        for loop in earlier
    )
