import math
from fractions import Fraction

import numpy as np
import pytest

from autograder.engine.suite.expect import Wrong
from autograder.rl.exploring import expect_epsilon_greedy, tail


@pytest.mark.parametrize("count", [0, 3, 18, 40, 60])
def test_the_tails_are_exact(count):
    p = Fraction(3, 10)
    terms = [math.comb(60, k) * p**k * (1 - p) ** (60 - k) for k in range(61)]
    assert tail(count, 60, 0.3, upper=True) == pytest.approx(float(sum(terms[count:])), 1e-9, 0)
    assert tail(count, 60, 0.3, upper=False) == pytest.approx(
        float(sum(terms[: count + 1])), 1e-9, 0
    )


def picks(chances, seed=0):
    return np.random.default_rng(seed).choice(len(chances), 1500, p=chances)


@pytest.mark.parametrize("chances", [[0.8, 0.1, 0.1], [0.1, 0.1, 0.8], [0.45, 0.1, 0.45]])
def test_any_way_of_breaking_a_tie_passes(chances):
    for seed in range(30):
        assert expect_epsilon_greedy(picks(chances, seed), [2.0, 1.0, 2.0], 0.3) is None


def test_the_right_rate_spread_unevenly_fails():
    with pytest.raises(Wrong, match="action 0") as failure:
        expect_epsilon_greedy(picks([0.18, 0.8, 0.02]), [1.0, 2.0, 0.0], 0.3)
    assert not failure.value.symptoms


def test_a_rate_that_is_right_only_on_average_fails():
    actions = np.concatenate([picks([0.3, 0.7]), picks([0.0, 1.0])])
    with pytest.raises(Wrong, match="early on"):
        expect_epsilon_greedy(actions, [0.0, 1.0], 0.3, in_loop=True)


def test_no_choices_to_judge_is_no_failure():
    assert expect_epsilon_greedy([], np.zeros((0, 3)), 0.3, in_loop=True) is None
