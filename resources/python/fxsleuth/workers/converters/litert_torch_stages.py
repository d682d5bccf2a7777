"""Hooks into litert-torch to report its FX passes, its StableHLO and its native passes."""

from __future__ import annotations

import functools
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from torch.export import ExportedProgram
from torch.utils._pytree import tree_leaves

from fxsleuth.workers.job import Job
from fxsleuth.workers.provenance import Provenance

LARGEST_SHOWN_CONSTANT = 16
DECOMPOSITIONS = ["pre_convert_decomp", "pre_lower_decomp", "final_decomp"]
LOCATION_ALIAS = re.compile(r"#loc\d*\b")
CALL = re.compile(r"\bcall @([\w.]+)")
FUNCTION = re.compile(r"\s*func\.func (?:\w+ )?@([\w.]+)")

Original = Callable[..., Any]


class Observer:
    """Follows the first program. The others go through the same functions, and so do passes within passes."""

    def __init__(self, job: Job, package: str) -> None:
        self.job = job
        self.package = package
        self.followed: ExportedProgram | None = None
        self.decompositions = 0

    @contextmanager
    def hooks(self) -> Iterator[None]:
        hooks: list[tuple[str, str, str, Original]] = [
            ("decompositions", "fx_infra", "safe_run_decompositions", self.decompose),
            ("FX passes", "fx_infra", "run_passes", self.run_passes),
        ]
        if self.job.stages_folder is not None:
            hooks += [
                ("StableHLO", "backend.export", "exported_program_to_mlir", self.lower),
                (
                    "native passes",
                    "_convert.litert_converter",
                    "converter_api_ext.run_convert_to_tfl_passes",
                    self.run_native_passes,
                ),
            ]
        missing = []
        with ExitStack() as undo:
            for stages, module, path, hook in hooks:
                owner: Any = sys.modules.get(f"{self.package}.{module}")
                *parents, name = path.split(".")
                for parent in parents:
                    owner = getattr(owner, parent, None)
                if (original := getattr(owner, name, None)) is None:
                    missing.append(stages)
                    continue
                setattr(owner, name, functools.partial(hook, original))
                undo.callback(setattr, owner, name, original)
            if missing:
                self.job.warn(
                    f"these stages are unavailable in this release of {self.package}: {', '.join(missing)}"
                )
            yield

    def decompose(
        self, original: Original, exported_program: ExportedProgram, *args: Any, **kwargs: Any
    ) -> Any:
        if self.decompositions == 0 and self.followed is None:
            self.followed = exported_program
            self.job.capture("export", exported_program)
        if exported_program is not self.followed:
            return original(exported_program, *args, **kwargs)
        name = DECOMPOSITIONS[min(self.decompositions, len(DECOMPOSITIONS) - 1)]
        self.decompositions += 1
        return self.step(name, functools.partial(original, exported_program, *args, **kwargs))

    def run_passes(self, original: Original, exported_program: ExportedProgram, passes: Any) -> Any:
        if exported_program is not self.followed:
            return original(exported_program, passes)
        for one in tree_leaves(passes):
            name = getattr(one, "__name__", type(one).__name__)
            exported_program = self.step(name, functools.partial(original, exported_program, [one]))
        return exported_program

    def step(self, name: str, run: Callable[[], ExportedProgram]) -> ExportedProgram:
        self.followed = None
        self.followed = run()
        self.job.capture(name, self.followed)
        return self.followed

    def lower(self, original: Original, exported_program: ExportedProgram, *args: Any, **kwargs: Any) -> Any:
        is_followed = exported_program is self.followed
        lowered = original(exported_program, *args, **kwargs)
        if is_followed:
            with self.optional("StableHLO"):
                text = lowered.module.operation.get_asm(
                    enable_debug_info=True, large_elements_limit=LARGEST_SHOWN_CONSTANT
                )
                self.job.capture_text("stablehlo", lines_with_origins(text, self.job.provenance))
        return lowered

    def run_native_passes(
        self, original: Original, module: Any, manager: Any, *args: Any, **kwargs: Any
    ) -> Any:
        with tempfile.TemporaryDirectory(dir=self.job.stages_folder) as folder:
            with self.optional("the native passes"):
                module.context.enable_multithreading(False)
                manager.enable_ir_printing(
                    print_module_scope=True,
                    print_after_change=True,
                    large_elements_limit=LARGEST_SHOWN_CONSTANT,
                    enable_debug_info=True,
                    tree_printing_dir_path=folder,
                )
            try:
                return original(module, manager, *args, **kwargs)
            finally:
                with self.optional("the native passes"):
                    self.capture_dumps(Path(folder))

    def capture_dumps(self, folder: Path) -> None:
        """A file is named after its pass and its position at each level, as in 3_0_canonicalize.mlir."""
        dumps = {}
        for path in folder.rglob("*.mlir"):
            if match := re.fullmatch(r"((?:\d+_)+)(.*)", path.stem):
                dumps[path.stat().st_mtime_ns, tuple(map(int, match[1].split("_")[:-1])), path] = match[2]
        previous = None
        for (_, _, path), name in sorted(dumps.items()):
            lines = lines_with_origins(path.read_text(errors="replace"), self.job.provenance)
            if lines != previous:
                self.job.capture_text(name or "unnamed-pass", lines)
            previous = lines

    @contextmanager
    def optional(self, stages: str) -> Iterator[None]:
        """Another release's bindings may differ, which is no failure of the conversion."""
        try:
            yield
        except Exception as error:
            self.job.warn(f"cannot show {stages}: {type(error).__name__}: {error}")


def lines_with_origins(mlir: str, provenance: Provenance) -> list[tuple[str, list[str]]]:
    """Takes the locations out of MLIR text, and gives each line the nodes that its location names."""
    aliases: dict[str, list[str]] = {}

    def origins_in(location: str) -> list[str]:
        indirect = (name for alias in LOCATION_ALIAS.findall(location) for name in aliases.get(alias, []))
        return list(dict.fromkeys([*provenance.in_text(location), *indirect]))

    body = []
    for line in mlir.splitlines():
        if line.startswith("#loc"):
            alias, _, location = line.partition(" = ")
            aliases[alias] = origins_in(location)
        elif line.strip() and not line.startswith("// -----"):
            body.append(line)
    return with_callers([(text, origins_in(locations)) for text, locations in map(split_locations, body)])


def with_callers(lines: list[tuple[str, list[str]]]) -> list[tuple[str, list[str]]]:
    """A lowering written in JAX is a function with no locations, so its lines take those of its calls."""
    callers: dict[str, list[str]] = {}
    for text, origins in lines:
        if call := CALL.search(text):
            callers.setdefault(call[1], []).extend(origins)
    linked, inherited = [], []
    for text, origins in lines:
        if function := FUNCTION.match(text):
            inherited = list(dict.fromkeys(callers.get(function[1], [])))
        linked.append((text, origins or inherited))
    return linked


def split_locations(line: str) -> tuple[str, str]:
    """The line without each ` loc(...)`, and those alone."""
    text, locations, start, depth = "", "", 0, 0
    for token in re.finditer(r'"(?:[^"\\]|\\.)*"| loc\(|[()]', line):
        if depth == 0 and token[0] == " loc(":
            text, start, depth = text + line[start : token.start()], token.start(), 1
        elif depth > 0 and not token[0].startswith('"'):
            depth += -1 if token[0] == ")" else 1
            if depth == 0:
                locations, start = locations + line[start : token.end()], token.end()
    return text + line[start:], locations
