import os

import pytest

# Tests already run one to a core, and OpenMP's threads spin while they wait for one.
os.environ.setdefault("OMP_NUM_THREADS", "1")

pytest.register_assert_rewrite("tests.support")


@pytest.fixture(scope="session")
def judge():
    # Imported here, so that tests that do not need torch do not wait for it.
    from tests.support.judge import Judge

    with Judge() as judge:
        yield judge
