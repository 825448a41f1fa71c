"""A submission's files load as they would under plain Python."""

import pytest
from support import submission
from warm import grade_warm

HELPER = "import math\nONE = 1\ndef rate(n, c):\n    return ONE * c / (c + n)\n"
WAYS_IN = [
    "from rates import rate",
    "import rates; rate = rates.rate",
    "from .rates import rate",
    "import importlib; rate = importlib.import_module('rates').rate",
    "from policy_iteration import rate",
]


def grade_rate(folder, way_in, helper):
    code = f"def learning_rate(n, c):\n    {way_in}\n    return rate(n, c)"
    submission(folder, q_learning=code, rates=helper, policy_iteration=helper)
    return grade_warm(folder, "learning_rate")


@pytest.mark.parametrize("way_in", WAYS_IN)
def test_a_function_may_import_a_file_of_the_submission(tmp_path, way_in):
    run = grade_rate(tmp_path, way_in, f"import matplotlib\n{HELPER}")
    assert (run.score, run.failing) == (2, set()), run.output


@pytest.mark.parametrize("way_in", WAYS_IN[:2])
@pytest.mark.parametrize(
    ("helper", "cause"),
    [
        ("def rate(:", "rates.py, line 2: SyntaxError"),
        ("rate = 1 / 0", "rates.py, line 2 was skipped. It raised ZeroDivisionError"),
        ("while True: pass", "rates.py, line 2"),
    ],
)
def test_a_fault_in_a_file_that_a_function_imports_is_shown(tmp_path, way_in, helper, cause):
    run = grade_rate(tmp_path, way_in, helper)
    assert run.score == 0
    assert cause in " ".join(run.rows("learning_rate")[0]["output"].split())
