"""The origins in a .pte, judged by the values that the runtime traces and the weights that delegates hold."""

import subprocess
from pathlib import Path

import pytest
import torch

from tests.support.converters import python_of
from tests.support.product import CORPUS, fxsleuth
from tests.support.provenance import Reference, judge, read_stage

STAGES = {
    "executorch": ["loaded", "aten", "edge", "memory_plan", "pte"],
    "executorch-xnnpack": ["loaded", "aten", "edge", "partitions", "memory_plan", "pte"],
}


@pytest.mark.parametrize("name", ["resnet18", "minilm"])
def test_operators_link_to_their_nodes(name, tmp_path):
    model = CORPUS / f"{name}.pt2"
    artifacts = {converter: tmp_path / f"{converter}.pte" for converter in STAGES}
    for converter, artifact in artifacts.items():
        done = fxsleuth("convert", model, "-c", converter, "-o", artifact, "--stages", tmp_path / converter)
        assert "unavailable" not in done.stderr
    pairs = [path for artifact in artifacts.values() for path in (model, artifact)]
    script = Path(__file__).with_name("executorch_evidence.py")
    subprocess.run([python_of("executorch"), "-I", script, *pairs], check=True)

    reference = Reference(model)
    for converter, artifact in artifacts.items():
        stages = sorted((tmp_path / converter).iterdir())
        assert [stage.stem.partition("-")[2] for stage in stages] == STAGES[converter]
        operators = read_stage(stages[-1])
        assert any(operator.depth > 0 for operator in operators) == (converter == "executorch-xnnpack")
        for operator, evidence in zip(operators, torch.load(artifact.with_suffix(".evidence")), strict=True):
            vars(operator).update(evidence)
        verdict = judge(reference, operators)
        print(name, converter, verdict)
        assert verdict.share >= 0.95, verdict
