"""What every Python converter shares, tried on a pipeline file."""

import sys
from pathlib import Path

import pytest

from tests.support.product import FEATURES, fxsleuth, fxsleuth_json

CNN = FEATURES / "torch-2.14/cnn.pt2"
PIPELINE = ["-c", Path(__file__).with_name("troubled_pipeline.py"), "--python", sys.executable]


def test_a_pipeline_gets_flat_inputs_from_any_layout():
    verdict = fxsleuth_json("check", FEATURES / "torch-2.5/nested_and_keyword_inputs.pt2", *PIPELINE)
    assert [output["difference"] for output in verdict["outputs"]] == ["none", "none"]


def test_the_ladder_blames_the_first_rung_that_breaks():
    verdict = fxsleuth_json("check", CNN, *PIPELINE, "--option", "scale=1.5", expect=1)
    assert [(step["name"], step["failure"] is None) for step in verdict["ladder"]] == [
        ("reference", True),
        ("loaded", True),
        ("artifact", False),
    ]
    assert verdict["rung"] == "artifact"


def test_a_crash_is_a_verdict_with_its_stage():
    failure = fxsleuth_json("check", CNN, *PIPELINE, "--option", "always=abort", expect=1)["failure"]
    assert (failure["kind"], failure["stage"], failure["type"]) == ("convert", "convert", "SIGABRT")


def test_a_search_survives_a_killed_a_hung_and_a_starved_worker(tmp_path):
    # Each trouble strikes a candidate that holds the fault, so taking it for an answer would lose the way.
    agenda = tmp_path / "agenda"
    agenda.write_text("none kill none hang none starve")
    options = ["--option", "refuse=max_pool", "--option", f"agenda={agenda}", "--timeout", "15"]
    model = FEATURES.parents[2] / "build/corpus/resnet18.pt2"
    done = fxsleuth("minify", model, "-o", tmp_path / "out", *PIPELINE, *options)
    assert "to 1 in" in done.stdout
    assert "max_pool2d: aten.max_pool2d.default" in done.stdout
    assert agenda.read_text() == ""
    assert done.stderr.count("(worker lost)") == 3


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        ("import not_installed_anywhere", "not_installed_anywhere"),
        ("def convert(program):\n    import not_installed_anywhere", "mend the environment"),
        ("def convert():\n    pass", "mend its parameters"),
        ("convert = None", "no function convert"),
        ("def convert(program):\n    return program", "make it return bytes"),
    ],
)
def test_a_broken_set_up_is_not_the_converters_failure(source, complaint, tmp_path):
    (tmp_path / "mine.py").write_text(source)
    done = fxsleuth("check", CNN, "-c", tmp_path / "mine.py", "--python", sys.executable, expect=2)
    [line] = done.stderr.splitlines()
    assert complaint in line
