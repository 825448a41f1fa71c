"""Your average seems to be the reward of a step, and not the return of an episode.

A route that is twice as long would then look no worse.

Look at what you divide by.
"""

CHANGES = [
    (
        "average_return",
        "[sum(_play(env, Q, epsilon, rng)) for _ in range(episodes)]",
        "[r for _ in range(episodes) for r in _play(env, Q, epsilon, rng)]",
    )
]
