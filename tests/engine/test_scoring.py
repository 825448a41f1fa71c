"""How a check's trials add up to its row."""

import math
from unittest import SkipTest

from gradescope_utils.autograder_utils.decorators import partial_credit
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.engine.calls.context import Context
from autograder.engine.calls.proxies import STUDENT
from autograder.engine.calls.result import Stopped
from autograder.engine.scoring import attempt, conclude, fill_row
from autograder.engine.suite.check import Check
from autograder.engine.suite.expect import Wrong

SEEDED = settings(derandomize=True, database=None, deadline=None)
WEIGHTS = st.sampled_from([0.1, 1 / 3, 1, 2.5, 40])
FAILURES = [Wrong("no"), Stopped("timeout", "slow"), SkipTest("skip"), KeyError("ours")]
ERRORS = st.lists(st.none() | st.sampled_from(FAILURES), max_size=6)


def row_of(test, weight, cases):
    check = Check("test_it", test, "f", "public", weight, "visible")
    trials = []
    for case in cases:
        context = Context(lambda call, case=case: case, None)
        trials.append(conclude(check, context, attempt(lambda case=case: test(case), context)))
    fill_row(row := check.blank_row(), check, trials, None)
    return row


def all_or_nothing(error):
    if isinstance(error, Stopped):
        STUDENT.f()
    if error:
        raise error.with_traceback(None)


def scored(weight, scores):
    @partial_credit(weight)
    def test(score, set_score=None):
        set_score(score)

    return row_of(test, weight, scores)


@SEEDED
@given(WEIGHTS, ERRORS)
def test_a_check_earns_its_weight_only_if_it_has_cases_and_all_pass(weight, errors):
    row = row_of(all_or_nothing, weight, errors)
    assert row.passed == (bool(errors) and not any(errors))
    assert row.score == (weight if row.passed else 0)
    assert (row.cases, row.failed_cases) == (len(errors), len(errors) - errors.count(None))
    assert (row.failure is not None) == any(errors)
    assert (row.outcome == "fault") == (FAILURES[-1] in errors)


@SEEDED
@given(WEIGHTS, st.lists(st.floats() | st.floats(0, 1) | st.just(40), min_size=1, max_size=6))
def test_partial_credit_is_the_mean_of_scores_held_within_the_weight(weight, scores):
    row = scored(weight, scores)
    earned = [min(max(score, 0), weight) if math.isfinite(score) else 0 for score in scores]
    assert math.isclose(row.score, sum(earned) / len(earned), abs_tol=1e-6)
    assert 0 <= row.score <= row.max_score
    assert row.passed == all(points == weight for points in earned)
    assert not row.passed or row.score == row.max_score
