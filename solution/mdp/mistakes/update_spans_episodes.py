"""Your loop seems to reset the world, but to carry on from the old episode's state.

A new episode starts in the state that env.reset() returns, so its first step is credited to the
wrong state.

Look at what becomes of reset's result, and at whether s is overwritten afterwards.
"""

CHANGES = {
    "where it landed": [("q_learning", "env.reset()[0]", "(env.reset(), s_next)[1]")],
    "where it was": [("q_learning", "env.reset()[0]", "(env.reset(), s)[1]")],
}
