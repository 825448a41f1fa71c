"""Resets only when it needs a state, with a seed, and explores by action_space.sample()."""

from q_learning import _learn, _start


def q_learning(env, steps, gamma, epsilon, c, rng):
    Q, visits = _start(env.observation_space.n, env.action_space.n)
    s = None
    for step in range(steps):
        s = env.reset(seed=step)[0] if s is None else s
        a = env.action_space.sample() if rng.random() < epsilon else Q[s].argmax()
        s_next, r, terminated, truncated, _ = env.step(a)
        _learn(Q, visits, (s, a, r, s_next, terminated), gamma, c)
        s = None if terminated or truncated else s_next
    env.close()
    return Q
