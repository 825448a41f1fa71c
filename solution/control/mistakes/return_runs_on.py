"""Your return for an episode seems to include all the episodes before it.

Each one starts again from 0.

Look at where your running total is set to 0.
"""

CHANGES = [
    (
        "average_return",
        "np.mean([sum(_play(env, Q, epsilon, rng)) for _ in range(episodes)])",
        "np.cumsum([sum(_play(env, Q, epsilon, rng)) for _ in range(episodes)]).mean()",
    )
]
