"""Your loop seems to stay in the episode's first state.

After each step the agent is in s′, and the next choice and update start from there.

Look at where s changes between steps.
"""

from q_learning import _learn, _start, epsilon_greedy


def q_learning(env, steps, gamma, epsilon, c, rng):
    Q, visits = _start(env.observation_space.n, env.action_space.n)
    s, _ = env.reset()
    for _ in range(steps):
        a = epsilon_greedy(Q, s, epsilon, rng)
        s_next, r, terminated, truncated, _ = env.step(a)
        _learn(Q, visits, (s, a, r, s_next, terminated), gamma, c)
        s = env.reset()[0] if terminated or truncated else s
    return Q
