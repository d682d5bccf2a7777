import os

import pytest

# Tests already run one to a core, and OpenMP's threads spin while they wait for one.
os.environ.setdefault("OMP_NUM_THREADS", "1")

pytest.register_assert_rewrite("tests.support")
