"""Your target seems to take the plain mean of the next values.

That is the value of acting at random. An ε-greedy agent takes its best action far more often.

Look at whether each value is weighed by its probability.
"""

CHANGES = [("expected_sarsa_update", ", epsilon) @", ", 1.0) @")]
