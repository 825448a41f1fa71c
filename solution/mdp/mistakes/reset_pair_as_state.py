"""Your loop seems to use all that env.reset() returns as the state.

In Gymnasium, reset returns a pair: the state, and a dict of extra information.

Look at every call of reset, also the one inside the loop.
"""

from q_learning import _learn, _start, epsilon_greedy

FORMS = ("at the start", "in the loop")
FORM = FORMS[0]


def q_learning(env, steps, gamma, epsilon, c, rng):
    Q, visits = _start(env.observation_space.n, env.action_space.n)
    s = env.reset() if FORM == "at the start" else env.reset()[0]
    for _ in range(steps):
        a = epsilon_greedy(Q, s, epsilon, rng)
        s_next, r, terminated, truncated, _ = env.step(a)
        _learn(Q, visits, (s, a, r, s_next, terminated), gamma, c)
        s = env.reset() if terminated or truncated else s_next
    return Q
