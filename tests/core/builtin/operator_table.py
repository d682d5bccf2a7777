"""Rewrites the table at the end of docs/builtin/operators.md from the converter's registry."""

from collections import defaultdict

from tests.support.product import ROOT, fxsleuth_json

PAGE = ROOT / "docs/builtin/operators.md"
HEADER = "| Family | Initial | Operators |\n|---|---|---|\n"


def entries(full_names):
    overloads = defaultdict(list)
    for full_name in full_names:
        name, overload = full_name.removeprefix("aten.").rsplit(".", 1)
        overloads[name].append(overload)
    return {
        name: f"`{name}`" if known == ["default"] else f"`{name}` ({', '.join(known)})"
        for name, known in overloads.items()
    }


def current_page():
    """A row for each initial keeps the lines short, and so the diffs."""
    rows = defaultdict(list)
    for family, full_names in fxsleuth_json("converters", "operators")["operators"].items():
        for name, entry in entries(full_names).items():
            rows[family, name.lstrip("_")[0]].append(entry)
    lines = [
        f"| {family} | {initial} | {', '.join(row)} |\n" for (family, initial), row in sorted(rows.items())
    ]
    return PAGE.read_text().partition(HEADER)[0] + HEADER + "".join(lines)


if __name__ == "__main__":
    PAGE.write_text(current_page())
