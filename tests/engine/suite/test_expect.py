"""An answer's verdict does not depend on how its numbers are held."""

import math

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.engine.suite.expect import TOLERANCE, NoAnswer, Wrong, expect_close


def verdict(got, expected):
    try:
        with np.errstate(all="ignore"):
            expect_close(got, expected)
    except (Wrong, NoAnswer) as failure:
        return type(failure)
    return None


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.floats(-3, 3) | st.floats(),
    st.sampled_from([0, 0.5, -0.99, 1.01, -2, math.nan, math.inf]),
)
def test_only_an_entry_within_its_tolerance_passes(expected, tolerances_off):
    got = expected + tolerances_off * TOLERANCE * max(1, abs(expected))
    is_close = abs(tolerances_off) < 1 and math.isfinite(got)
    wanted = NoAnswer if not math.isfinite(expected) else None if is_close else Wrong
    assert verdict(got, expected) is wanted
    assert verdict(np.array([1, got]), [1, expected]) is wanted
    assert verdict([1, got], [1, expected]) is wanted


def test_nothing_is_broadcast():
    assert verdict(1.0, [1.0, 1.0]) is verdict(np.ones((2, 1)), [1.0, 1.0]) is Wrong
