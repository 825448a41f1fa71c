"""Your code seems to return the pairs that start in the state.

Its predecessors are the pairs that lead to it: compare with the model's s_next.
"""

CHANGES = [("SweepingAgent.predecessors", "s_next == state", "pair[0] == state")]
