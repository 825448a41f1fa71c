"""Your loop seems to step on in an episode that has ended.

Either flag ends it, `terminated` or `truncated`, and then only `env.reset()` may follow.

Look at the condition that ends an episode.
"""

CHANGES = [("expected_sarsa", "if terminated or truncated", "if terminated")]
