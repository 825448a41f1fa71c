"""Your code seems to score an action by the expected utility of the next state alone.

One slide does so, but here the reward depends on the action and on where it leads, so it must be
part of the score.

Look at the sum over next states: R is missing.
"""

FORMS = ("discounted", "bare")
FORM = FORMS[0]


def action_values(mdp, U):
    return (mdp.gamma if FORM == "discounted" else 1) * mdp.P @ U
