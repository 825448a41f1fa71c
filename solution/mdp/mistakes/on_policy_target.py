"""Your update seems to use the value of the action that is taken next. That is SARSA.

Q-learning uses the best action at s′, even when the agent goes on to explore.

Look at the term for the next state.
"""

import numpy as np

FORMS = ("best after a cut", "0 after a cut", "next in the list")
FORM = FORMS[0]
CHANGES = [
    ("_learn", "c: float)", "c: float, a_next=None)"),
    (
        "_learn",
        "Q[s, a] = q_update(Q,",
        "seen, s_next = _only(Q, s_next, a_next)\nQ[s, a] = q_update(seen,",
    ),
    ("learn_from_trace", "for step in trace:", "for step, a_next in _with_next_actions(trace):"),
    ("learn_from_trace", "gamma, c)", "gamma, c, a_next)"),
    ("q_learning", "for _ in", "a_next = None\nfor _ in"),
    ("q_learning", "a = epsilon_greedy(", "a = a_next if a_next is not None else epsilon_greedy("),
    ("q_learning", "env.step(a)", "env.step(a)\na_next = epsilon_greedy(Q, s_next, epsilon, rng)"),
    (
        "q_learning",
        "gamma, c)",
        "gamma, c, a_next)\na_next = None if terminated or truncated else a_next",
    ),
]


def _only(Q, s_next, a_next):
    """Q with one more state, in which every action is worth Q[s_next, a_next], and that state."""
    if a_next is None:
        return Q, s_next
    return np.vstack([Q, np.full(Q.shape[1], Q[s_next, a_next])]), len(Q)


def _with_next_actions(trace):
    for step, following in zip(trace, [*trace[1:], None], strict=False):
        if following and (following[0] == step[3] or FORM == "next in the list"):
            yield step, following[1]
        else:
            yield (*step[:4], step[4] or FORM == "0 after a cut"), None
