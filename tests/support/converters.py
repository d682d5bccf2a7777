"""The real converters, which ./dev test installs, and the models that they fail on."""

import json

from tests.support.product import HOME, ROOT, fxsleuth_json

CASES = ROOT / "build/cases"
OLD_EXECUTORCH_PYTHON = ROOT / "build/old-executorch-env/bin/python"


def python_of(environment):
    return HOME / "environments" / environment / "bin/python"


def packages_of(environment):
    return next((HOME / "environments" / environment).glob("lib/python3.*/site-packages"))


def cases_of(*converters):
    lines = (ROOT / "tests/corpus/cases.jsonl").read_text().splitlines()
    return [case for case in map(json.loads, lines) if case["converter"] in converters]


def case_name(case):
    return f"{case['model']}-{case['converter']}"


def assert_minifies(case, folder):
    result = fxsleuth_json("minify", CASES / f"{case['model']}.pt2", "-c", case["converter"], "-o", folder)
    [culprit] = result["culprits"]
    assert set(culprit["nodes"]) in [set(case["nodes"]), set(case.get("or", []))]
    assert (culprit["kind"], result["converter"]) == (case["kind"], case["converter"])
    assert case.get("says", "") in (folder / "culprit-1/report.md").read_text()
    assert culprit["replay"]["status"] == "reproduced", culprit["replay"]
    script = (folder / "culprit-1/repro.py").read_text()
    assert "class Repro" in script
    assert len(script.splitlines()) < 60
