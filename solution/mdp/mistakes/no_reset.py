"""Your loop seems to step on after an episode has ended.

Once a step returns terminated or truncated, the next episode must begin with env.reset().

Look at what you do with each of the two flags.
"""

from q_learning import _learn, _start, epsilon_greedy

FORMS = ("never", "only if terminated")
FORM = FORMS[0]


def q_learning(env, steps, gamma, epsilon, c, rng):
    Q, visits = _start(env.observation_space.n, env.action_space.n)
    s, _ = env.reset()
    for _ in range(steps):
        a = epsilon_greedy(Q, s, epsilon, rng)
        s_next, r, terminated, _, _ = env.step(a)
        _learn(Q, visits, (s, a, r, s_next, terminated), gamma, c)
        s = env.reset()[0] if terminated and FORM != "never" else s_next
    return Q
