"""Keeps one total over all the episodes, and resets once more than it needs to."""

from sarsa import choose_action


def average_return(env, Q, epsilon, episodes, rng):
    total, finished, (s, _) = 0, 0, env.reset()
    while finished < episodes:
        s, r, *ended, _ = env.step(choose_action(Q, s, epsilon, rng))
        total += r
        if any(ended):
            finished, (s, _) = finished + 1, env.reset()
    return total / episodes
