"""Your loop seems to step on after an episode has ended.

Once a step returns terminated or truncated, the next episode must begin with env.reset().

Look at what you do with each of the two flags.
"""

CHANGES = {
    "never": [("q_learning", "if terminated or truncated", "if False")],
    "only if terminated": [("q_learning", "if terminated or truncated", "if terminated")],
}
