"""Your agent seems to explore less as the run goes on.

Letting ε decay is common, but here ε stays as it was given, from the first step to the last.

Look for a line that changes ε, or that makes exploring depend on a count of steps or episodes.
"""

CHANGES = [("q_learning", "_learn(", "epsilon -= 1e-4 * (terminated or truncated)\n_learn(")]
