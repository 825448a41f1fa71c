"""Your loop seems to choose every action for the state in which the episode began.

After each step the agent is in s′, and the next choice is made there.

Look at what becomes of the state that `env.step` returns.
"""

CHANGES = [("_play", "s, r,", "_, r,")]
