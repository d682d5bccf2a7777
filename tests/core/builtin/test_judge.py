"""The judge must notice each way in which an artifact can be bad."""

import numpy as np
import pytest
import torch

from tests.support.judge_comparison import difference
from tests.support.judge_worker import WorkerError


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        ([1.0, 2.001], [1.0, 2.0]),
        ([np.nan], [1.0]),
        ([1.0], [np.nan]),
        ([-np.inf], [np.inf]),
        ([1e38], [np.inf]),
        ([0.0, -3e38], [1.0, -3e38]),
        ([2**60 + 1], [2**60]),
        ([1], [1.0]),
        ([[1.0]], [1.0]),
        (1.0, 2.0),
    ],
)
def test_notices_a_difference(actual, expected):
    assert difference(np.array(actual), np.array(expected))
    assert not difference(np.array(expected), np.array(expected))


def test_notices_a_wrong_artifact_and_one_that_does_not_run(judge):
    artifact = judge.check(torch.neg, torch.ones(2)).path
    ones = np.ones(2, np.float32)
    assert len(judge.faults(artifact, [ones], [ones])) == 2
    assert "does not run" in judge.faults(artifact, [ones[:1]], [ones])[0]


def test_notices_fixed_sizes(judge):
    assert not judge.check(torch.neg, torch.ones(2)).has_dynamic_inputs


def test_reports_a_lost_worker_and_starts_another(judge):
    conversion = judge.check(torch.neg, torch.ones(2))
    assert conversion.operators.total() == 1
    judge.converter.process.kill()
    judge.runtime.process.kill()
    assert "SIGKILL" in judge.convert_file(conversion.model).failure["message"]
    with pytest.raises(WorkerError, match="SIGKILL"):
        judge.run(conversion.path, [np.ones(2, np.float32)])
    judge.check(torch.neg, torch.ones(2))


def test_a_refusal_is_no_pass(judge):
    case = (torch.special.zeta, torch.ones(2), torch.ones(2))
    judge.refuses(*case, reason="special_zeta")
    with pytest.raises(AssertionError, match="unsupported"):
        judge.check(*case)
