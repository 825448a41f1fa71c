"""Your loop seems to learn from a truncated step as if the episode had really ended there.

The clock ran out, but the agent could have gone on. Reset the world, yet keep the γ term.

Look for a `done` that joins the two flags and then reaches the update.
"""

CHANGES = [
    ("sarsa", "terminated, alpha", "terminated or truncated, alpha"),
    ("expected_sarsa", "terminated, alpha", "terminated or truncated, alpha"),
    ("linear_q_learning", "terminated, alpha", "terminated or truncated, alpha"),
]
