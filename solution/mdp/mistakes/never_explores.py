"""Your code seems always to take a best action.

An agent that never explores cannot find out that another action is better than it thought.

Look at whether ε reaches the choice, and whether the random branch can ever run.
"""

from q_learning import epsilon_greedy as right_epsilon_greedy


def epsilon_greedy(Q, s, epsilon, rng):
    return right_epsilon_greedy(Q, s, 0, rng)
