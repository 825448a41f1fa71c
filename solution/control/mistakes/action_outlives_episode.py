"""Your loop seems to open an episode with the action that it chose at the end of the last one.

That action was meant for another state.

Look at what follows `env.reset()`: the new state needs a choice of its own.
"""

CHANGES = [
    (
        "sarsa",
        "truncated: s, _ = env.reset() a = choose_action(Q, s, epsilon, rng)",
        "truncated:\n    s, _ = env.reset()",
    )
]
