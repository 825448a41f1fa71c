"""Your code seems to score an action by the expected utility of the next state alone.

One slide does so, but here the reward depends on the action and on where it leads, so it must be
part of the score.

Look at the sum over next states: R is missing.
"""

CHANGES = {
    "discounted": [("action_values", "mdp.R", "0")],
    "bare": [("action_values", "mdp.R + mdp.gamma", "0 + 1")],
}
