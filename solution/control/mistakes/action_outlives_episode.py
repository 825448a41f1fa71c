"""Your loop seems to open an episode with the action that it chose at the end of the last one.

That action was meant for another state.

Look at what follows `env.reset()`: the new state needs a choice of its own.
"""

from sarsa import _zeros, choose_action, sarsa_update


def sarsa(env, steps, gamma, epsilon, alpha, rng):
    Q = _zeros(env)
    a = choose_action(Q, s := env.reset()[0], epsilon, rng)
    for _ in range(steps):
        t, r, *ended, _ = env.step(a)
        b = choose_action(Q, t, epsilon, rng)
        Q[s, a] = sarsa_update(Q, s, a, r, t, b, ended[0], alpha, gamma)
        s, a = env.reset()[0] if any(ended) else t, b
    return Q
