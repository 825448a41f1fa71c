"""Your Expected SARSA seems to learn from one sampled next action, as SARSA does.

Its point is to replace that sample with the exact average, and so to remove its noise.

Look at which update your loop calls.
"""

from sarsa import sarsa


def expected_sarsa(*arguments):
    return sarsa(*arguments)
