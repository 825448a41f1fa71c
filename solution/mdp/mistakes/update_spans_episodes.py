"""Your loop seems to reset the world, but to carry on from the old episode's state.

A new episode starts in the state that env.reset() returns, so its first step is credited to the
wrong state.

Look at what becomes of reset's result, and at whether s is overwritten afterwards.
"""

from q_learning import _learn, _start, epsilon_greedy

FORMS = ("where it landed", "where it was")
FORM = FORMS[0]


def q_learning(env, steps, gamma, epsilon, c, rng):
    Q, visits = _start(env.observation_space.n, env.action_space.n)
    s, _ = env.reset()
    for _ in range(steps):
        a = epsilon_greedy(Q, s, epsilon, rng)
        s_next, r, terminated, truncated, _ = env.step(a)
        _learn(Q, visits, (s, a, r, s_next, terminated), gamma, c)
        if terminated or truncated:
            env.reset()
        if FORM == "where it landed" or not (terminated or truncated):
            s = s_next
    return Q
