"""Your code seems always to take a best action.

An agent that never explores cannot find out that another action is better than it thought.

Look at whether ε reaches the choice, and whether the random branch can ever run.
"""

CHANGES = [("epsilon_greedy", "< epsilon", "< 0")]
