"""Your loop seems to use all that env.reset() returns as the state.

In Gymnasium, reset returns a pair: the state, and a dict of extra information.

Look at every call of reset, also the one inside the loop.
"""

CHANGES = {
    "at the start": [
        ("q_learning", "s, _ =", "s ="),
        ("q_learning", "env.reset()[0]", "env.reset()"),
    ],
    "in the loop": [("q_learning", "env.reset()[0]", "env.reset()")],
}
