"""The seeded problems that every grader is given."""

import functools

import numpy as np

ACTIONS, GAMMA = 4, 0.9


@functools.cache
def problem(states, steps):
    """P and R of a dense MDP, and a trace of (s, a, r, s_next) steps drawn from it."""
    rng = np.random.default_rng(states)
    P = rng.dirichlet(np.ones(states), (states, ACTIONS))
    R = rng.uniform(-1, 1, P.shape)
    s, a = rng.integers(states, size=steps), rng.integers(ACTIONS, size=steps)
    s_next = (P.cumsum(axis=2)[s, a] > rng.random((steps, 1))).argmax(axis=1)
    columns = (s, a, R[s, a, s_next], s_next)
    return P, R, list(zip(*(column.tolist() for column in columns), strict=True))
