"""No function loses points through what another left behind."""

import pytest
from support import submission
from warm import grade_warm


@pytest.mark.parametrize(("answer", "points"), [("0, 0", 2), ("Q.max(1), Q.argmax(1)", 4)])
@pytest.mark.parametrize(
    ("above", "spoil", "one"),
    [
        ("ONE = 1", "global ONE; ONE = 2", "ONE"),
        ("ONE = [1]", "ONE[0] = 2", "ONE[0]"),
        ("import rates", "rates.ONE = 2", "rates.ONE"),
        ("", "import rates; rates.ONE = 2", "__import__('rates').ONE"),
        ("import warnings", "warnings.simplefilter('error')", "(warnings.warn('old') or 1)"),
    ],
)
def test_what_a_function_spoils_does_not_reach_the_next(
    tmp_path, above, spoil, one, answer, points
):
    code = f"{above}\ndef utilities_and_policy(Q):\n    {spoil}\n    return {answer}\n"
    code += f"def learning_rate(n, c):\n    return {one} * c / (c + n)"
    sent = submission(tmp_path, q_learning=code, rates="ONE = 1")
    assert grade_warm(sent, "utilities_and_policy", "learning_rate").score == points
