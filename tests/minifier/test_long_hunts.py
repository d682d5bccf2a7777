"""Hunts that are stopped, killed and resumed, run in parallel or go on after the first culprit."""

import json
import signal
import subprocess

import pytest
import torch

from tests.minifier.test_minifier import load_and_run, minify, node_names, rejecting
from tests.support.product import BINARY, CORPUS, fxsleuth

MODEL = CORPUS / "resnet18.pt2"
QUICK = ["--no-shrink", "--no-replay"]


def interrupt(out, script, after_trial, how, *options):
    command = [BINARY, "minify", MODEL, "-o", out, "--script", script, *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as hunt:
        assert any(line.startswith(f"trial {after_trial} ") for line in hunt.stderr)
        hunt.send_signal(how)
        hunt.communicate()


@pytest.fixture
def kept(tmp_path):
    (tmp_path / "kept").mkdir()
    return tmp_path / "kept"


def test_ctrl_c_keeps_the_best_so_far(tmp_path, kept):
    hang_on_third_trial = f"if [ -e {kept}/1.pt2 ]; then sleep 200; fi; "
    interrupt(
        tmp_path / "out", hang_on_third_trial + rejecting(["conv2d_1"], tmp_path, kept), 2, signal.SIGINT
    )

    result = json.loads((tmp_path / "out/result.json").read_text())
    assert result["cancelled"]
    assert result["culprits"][0]["nodes"] == node_names(kept / "1.pt2")
    assert "cancelled" in (tmp_path / "out/culprit-1/report.md").read_text()
    load_and_run(tmp_path / "out/culprit-1/repro.pt2")


def test_a_killed_hunt_resumes(tmp_path, kept):
    planted = ["relu__2", "conv2d_17"]
    (tmp_path / "hang").touch()
    script = f"if [ -e {kept}/9.pt2 -a -e {tmp_path}/hang ]; then sleep 200; fi; " + rejecting(
        planted, tmp_path, kept
    )
    interrupt(tmp_path / "out", script, 10, signal.SIGKILL, *QUICK)
    (tmp_path / "hang").unlink()

    other = fxsleuth("minify", MODEL, "-o", tmp_path / "out", "--script", "true {}", "--resume", expect=2)
    assert "other options" in other.stderr
    resumed = minify(MODEL, tmp_path / "out", "--script", script, "--resume", *QUICK)
    assert len(list(kept.iterdir())) == 10 + resumed["trials"]
    fresh = minify(MODEL, tmp_path / "out", "--script", script, *QUICK)
    assert resumed["culprits"] == fresh["culprits"]
    assert (resumed["trials"], resumed["resumed_trials"]) == (fresh["trials"] - 8, 9)


def test_a_resume_notices_an_edited_script_and_survives_a_skip(tmp_path):
    script = f"[ -e {tmp_path}/unplugged ] && exit 125; " + rejecting(["linear"], tmp_path)
    options = ["--script", script, "--resume", *QUICK]
    first = minify(MODEL, tmp_path / "out", *options)
    (tmp_path / "unplugged").touch()
    assert minify(MODEL, tmp_path / "out", *options, expect=1) == first
    (tmp_path / "unplugged").unlink()
    assert minify(MODEL, tmp_path / "out", *options)["trials"] == 2
    with (tmp_path / "judge.py").open("a") as judge:
        judge.write("# Edited.")
    edited = minify(MODEL, tmp_path / "out", *options)
    assert (edited["trials"], edited["resumed_trials"]) == (first["trials"], 0)


def test_ctrl_c_leaves_no_secret(tmp_path, kept):
    script = f"if [ -e {kept}/1.pt2 ]; then sleep 200; fi; " + rejecting(["conv2d_1"], tmp_path, kept)
    interrupt(tmp_path / "out", script, 2, signal.SIGINT, "--anonymize")
    (culprit,) = json.loads((tmp_path / "out/result.json").read_text())["culprits"]
    assert (culprit["anonymized"]["real_values_kept"], culprit["anonymized"]["rechecked"]) == ([], False)
    assert b"layer1" not in (tmp_path / "out/culprit-1/repro.pt2").read_bytes()


def test_a_budget_of_time_stops_a_trial(tmp_path, kept):
    script = f"case {{}} in *resnet18*) ;; *) sleep 200;; esac; {rejecting(['add_'], tmp_path, kept)}"
    result = minify(MODEL, tmp_path / "out", "--script", script, "--budget", "1s", "--no-replay")
    assert (result["out_of_budget"], result["trials"]) == (True, 1)
    assert not result["culprits"][0]["finished"]


def test_a_hunt_that_runs_out_of_budget_is_still_anonymized(tmp_path):
    script = "grep -q -a aten.max_pool2d {} && exit 3; exit 0"
    result = minify(MODEL, tmp_path, "--script", script, "--budget", "3", "--anonymize")
    assert result["out_of_budget"]
    assert result["culprits"][0]["anonymized"]["real_values_kept"] == []
    assert b"layer1" not in (tmp_path / "culprit-1/repro.pt2").read_bytes()


def test_jobs_do_not_change_the_result(tmp_path):
    script = rejecting(["relu__2", "conv2d_17"], tmp_path)
    alone, together = (
        minify(MODEL, tmp_path / jobs, "--script", script, "--jobs", jobs, *QUICK) for jobs in "13"
    )
    assert alone == together


def test_match_looks_behind_another_failure(tmp_path):
    script = """
        if grep -q -a aten.max_pool2d {}; then echo no pooling >&2; exit 1; fi
        if grep -q -a aten.linear {}; then echo no linear >&2; exit 1; fi"""
    result = minify(MODEL, tmp_path, "--script", script, "--match", "linear", *QUICK)
    assert [culprit["nodes"] for culprit in result["culprits"]] == [["linear"]]
    assert [other["message"] for other in result["other_failures"]] == ["no pooling"]


class ThreeFaults(torch.nn.Module):
    """LiteRT has no kernel for zeta, which is in every layer, nor for the two Bessel functions."""

    def __init__(self):
        super().__init__()
        self.layers = torch.nn.ModuleList(torch.nn.Linear(4 + i // 20, 4 + (i + 1) // 20) for i in range(80))

    def forward(self, x):
        for index, layer in enumerate(self.layers):
            y = layer(x).sigmoid()
            x = torch.special.zeta(y + 2, y + 1)
            if index == 30:
                x = torch.special.bessel_j0(x)
        return torch.special.bessel_y1(x)


def test_three_faults_are_three_culprits(tmp_path):
    torch.export.save(torch.export.export(ThreeFaults(), (torch.rand(2, 4),)), tmp_path / "three.pt2")
    result = minify(tmp_path / "three.pt2", tmp_path / "out", "--all")
    assert {culprit["ops"][0]: len(culprit["places"]) for culprit in result["culprits"]} == {
        "aten.special_zeta.default": 80,
        "aten.special_bessel_j0.default": 1,
        "aten.special_bessel_y1.default": 1,
    }
    assert [culprit["replay"]["status"] for culprit in result["culprits"]] == ["reproduced"] * 3
