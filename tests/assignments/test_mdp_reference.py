"""The reference reproduces published tables, and learns Gymnasium's own worlds."""

import gymnasium
import numpy as np
import pytest
from support import ROOT

from autograder.course.layout import load_assignment
from autograder.engine.suite.solution import Solutions
from autograder.rl.mdp import MDP

reference = Solutions(load_assignment("mdp", ROOT)).right
MOVES = [(-1, 0), (0, 1), (1, 0), (0, -1)]  # clockwise from up


def problem(states, n_actions, outcomes, gamma, terminals=()):
    """`outcomes(state, action)` gives (probability, next state, reward) triples."""
    states = list(states)
    P, R = np.zeros((2, len(states), n_actions, len(states)))
    for s, state in enumerate(states):
        for a in range(n_actions):
            for p, after, reward in [(1, state, 0)] if state in terminals else outcomes(state, a):
                P[s, a, states.index(after)] += p
                # Two ways to one state may pay differently, so keep their mean.
                total = P[s, a, states.index(after)]
                R[s, a, states.index(after)] += p / total * (reward - R[s, a, states.index(after)])
    return MDP(P, R, gamma, np.array([state in terminals for state in states]))


def moved(cells, cell, action):
    target = (cell[0] + MOVES[action % 4][0], cell[1] + MOVES[action % 4][1])
    return target if target in cells else cell


def four_by_three():
    cells = [cell for cell in np.ndindex(3, 4) if cell != (1, 1)]
    exits = {(0, 3): 1, (1, 3): -1}

    def outcomes(cell, action):
        for turn, p in [(0, 0.8), (-1, 0.1), (1, 0.1)]:
            after = moved(cells, cell, action + turn)
            yield p, after, exits.get(after, -0.04)

    return problem(cells, 4, outcomes, 1.0, exits)


def five_by_five():
    cells = list(np.ndindex(5, 5))
    jumps = {(0, 1): ((4, 1), 10), (0, 3): ((2, 3), 5)}

    def outcomes(cell, action):
        after = moved(cells, cell, action)
        return [(1, *jumps.get(cell, (after, -1 if after == cell else 0)))]

    return problem(cells, 4, outcomes, 0.9)


def four_by_four():
    cells = list(np.ndindex(4, 4))
    return problem(cells, 4, lambda c, a: [(1, moved(cells, c, a), -1)], 1.0, [(0, 0), (3, 3)])


def cliff():
    cells = list(np.ndindex(4, 12))

    def outcomes(cell, action):
        row, column = after = moved(cells, cell, action)
        return [(1, (3, 0), -100) if row == 3 and 0 < column < 11 else (1, after, -1)]

    return problem(cells, 4, outcomes, 1.0, [(3, 11)])


def forest():
    def outcomes(age, cuts):
        pay = 4 if age == 2 else 0
        return [(1, 0, age)] if cuts else [(0.1, 0, pay), (0.9, min(age + 1, 2), pay)]

    return problem(range(3), 2, outcomes, 0.9)


# Each problem, the tolerance that its printed digits allow, and U by state (nan: none is given).
PUBLISHED = [
    # Russell and Norvig's textbook, 4th edition, figure 17.3, as publicly transcribed.
    (four_by_three, 5e-5, """
        0.8516 0.9078 0.9578 nan
        0.8016        0.7003 nan
        0.7453 0.6953 0.6514 0.4279"""),
    # Sutton and Barto, Reinforcement Learning, 2nd edition, figure 3.5, as publicly transcribed.
    (five_by_five, 0.05, """
        22.0 24.4 22.0 19.4 17.5
        19.8 22.0 19.8 17.8 16.0
        17.8 19.8 17.8 16.0 14.4
        16.0 17.8 16.0 14.4 13.0
        14.4 16.0 14.4 13.0 11.7"""),
    # Their example 4.1, with the optimal values that dennybritz/reinforcement-learning asserts.
    (four_by_four, 1e-9, """
         0 -1 -2 -3
        -1 -2 -3 -2
        -2 -3 -2 -1
        -3 -2 -1  0"""),
    # Their example 6.6 (CliffWalking), with the values of udacity/deep-reinforcement-learning.
    (cliff, 1e-9, """
        -14 -13 -12 -11 -10  -9  -8  -7  -6  -5  -4  -3
        -13 -12 -11 -10  -9  -8  -7  -6  -5  -4  -3  -2
        -12 -11 -10  -9  -8  -7  -6  -5  -4  -3  -2  -1
        -13 nan nan nan nan nan nan nan nan nan nan nan"""),
    # pymdptoolbox 4.0b3, the docstring of PolicyIteration.
    (forest, 1e-9, "26.244 29.484 33.484"),
]  # fmt: skip


@pytest.mark.parametrize(
    ("make", "tolerance", "table"), PUBLISHED, ids=[make.__name__ for make, _, _ in PUBLISHED]
)
def test_policy_iteration_reproduces_a_published_table(make, tolerance, table):
    mdp, published = make(), np.array(table.split(), dtype=float)
    given = ~np.isnan(published)
    rng = np.random.default_rng(0)
    for start in rng.integers(mdp.n_actions, size=(3, mdp.n_states)):
        U, policy = reference.policy_iteration(mdp, start, 1e-12)
        for values in (U, reference.policy_value(mdp, policy)):
            assert np.abs(values - published)[given].max() <= tolerance


def learned_policy(env, steps, gamma, epsilon, c):
    env.reset(seed=0)
    Q = reference.q_learning(env, steps, gamma, epsilon, c, np.random.default_rng(0))
    return reference.utilities_and_policy(Q)[1]


def test_q_learning_learns_the_slippery_frozen_lake():
    env = gymnasium.make("FrozenLake-v1")
    policy = learned_policy(env, 120_000, 0.95, 0.9, 60)
    model = env.unwrapped.P
    ends = {after for s in model for a in model[s] for _, after, _, ended in model[s][a] if ended}
    mdp = problem(range(16), 4, lambda s, a: [step[:3] for step in model[s][a]], 0.95, ends)
    best = reference.policy_iteration(mdp)[0][0]
    assert reference.policy_value(mdp, policy)[0] > 0.7 * best > 0.1


def test_q_learning_finds_the_shortest_walk_along_the_cliff():
    env = gymnasium.make("CliffWalking-v1")
    policy = learned_policy(env, 20_000, 1.0, 0.1, 500)
    s, _ = env.reset()
    for _ in range(13):
        s, reward, terminated, _, _ = env.step(int(policy[s]))
        assert reward == -1
    assert terminated
