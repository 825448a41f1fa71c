"""Picks the next action before it learns from the last one."""

from q_learning import _learn, _start, epsilon_greedy


def q_learning(env, steps, gamma, epsilon, c, rng):
    Q, visits = _start(env.observation_space.n, env.action_space.n)
    s, _ = env.reset()
    a = epsilon_greedy(Q, s, epsilon, rng)
    for _ in range(steps):
        s_next, r, terminated, truncated, _ = env.step(a)
        step = (s, a, r, s_next, terminated)
        s = env.reset()[0] if terminated or truncated else s_next
        a = epsilon_greedy(Q, s, epsilon, rng)
        _learn(Q, visits, step, gamma, c)
    return Q
