"""A seeded slice of PyTorch's OpInfo samples. `./dev bench opinfo` runs them all."""

import random
from pathlib import Path

from tests.benchmarks.opinfo import cached_samples, judge_samples
from tests.corpus.make_opinfo import operators

SEED = 1
SLICE_SIZE = 140


def expected_refusals():
    lines = Path(__file__).with_name("opinfo_refusals.txt").read_text().splitlines()
    return {name for line in lines if not line.startswith("#") for name in line.split()}


def test_no_sample_is_wrong_or_newly_refused(judge, tmp_path):
    names = random.Random(SEED).sample(list(operators()), SLICE_SIZE)
    outcomes = judge_samples(judge, cached_samples(tmp_path, SEED, names.__contains__))
    assert len(outcomes) > SLICE_SIZE
    assert {outcome.model.name: outcome.faults for outcome in outcomes if outcome.faults} == {}
    refused = {outcome.operator: outcome.refusals for outcome in outcomes if outcome.refusals}
    assert {name: refused[name] for name in refused.keys() - expected_refusals()} == {}


def test_expected_refusals_name_operators():
    assert expected_refusals() <= operators().keys()
