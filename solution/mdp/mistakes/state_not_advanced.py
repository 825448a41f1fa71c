"""Your loop seems to stay in the episode's first state.

After each step the agent is in s′, and the next choice and update start from there.

Look at where s changes between steps.
"""

CHANGES = [("q_learning", "else s_next", "else s")]
