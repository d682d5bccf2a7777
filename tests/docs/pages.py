"""Reads the commands, and the output that is shown for them, from the manual."""

import re
from dataclasses import dataclass, field

from tests.support.product import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@dataclass
class Step:
    command: str
    shown: list[str] = field(default_factory=list)


def steps_of(text):
    """A `console` block has `$ COMMAND` lines and their output. A Python block that starts with the name of a
    file is that file."""
    steps = []
    for language, body in BLOCK.findall(text):
        lines = body.splitlines()
        if language == "console":
            for line in lines:
                if line.startswith("$ "):
                    steps.append(Step(line[2:]))
                else:
                    steps[-1].shown.append(line)
        elif language == "python" and re.fullmatch(r"# \w+\.py", lines[0]):
            steps.append(Step(f"cat > {lines[0][2:]} <<'END'\n{body}END"))
        elif language == "sh" or body.startswith(("fxsleuth ", "./dev ")):
            steps += [Step(line) for line in lines if line]
    return steps


def first_missing(shown, output):
    """The first shown line that the output lacks, in order. `...` stands for any text, and times and errors,
    which have a decimal point, differ between machines."""
    lines = iter(output.splitlines())
    number = r"\d+\.\d+(?:e[-+]?\d+)?"
    for line in shown:
        parts = (re.split(number, " ".join(part.split())) for part in line.split("..."))
        pattern = ".*".join(r"[-+.e\d]+".join(map(re.escape, part)) for part in parts)
        if pattern not in ("", ".*") and not any(re.fullmatch(pattern, " ".join(x.split())) for x in lines):
            return line
    return None
