"""Your code does not seem to learn from the last step of an episode.

That step often carries the reward that matters most.

Look at whether you reset, or skip ahead, before the update.
"""

from q_learning import _learn as right_learn
from q_learning import _start, epsilon_greedy

FORMS = ("either ending", "terminated", "truncated")
FORM = FORMS[0]


def _learn(Q, visits, step, gamma, c):
    if FORM == "truncated" or not step[4]:
        right_learn(Q, visits, step, gamma, c)


def q_learning(env, steps, gamma, epsilon, c, rng):
    Q, visits = _start(env.observation_space.n, env.action_space.n)
    s, _ = env.reset()
    for _ in range(steps):
        a = epsilon_greedy(Q, s, epsilon, rng)
        s_next, r, terminated, truncated, _ = env.step(a)
        if FORM == "terminated" or not truncated:
            _learn(Q, visits, (s, a, r, s_next, terminated), gamma, c)
        s = env.reset()[0] if terminated or truncated else s_next
    return Q
