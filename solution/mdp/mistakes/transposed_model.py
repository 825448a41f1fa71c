"""Your code seems to swap s and s′ when it reads the model.

The lecture writes the next state first, but the arrays are indexed from, by, to: [s, a, s′].

Look at the order of your indices, or at a transpose.
"""

FORMS = ("P", "P and R", "P beside U")
FORM = FORMS[0]


def action_values(mdp, U):
    if FORM == "P beside U":
        return (mdp.P * mdp.R).sum(axis=2) + mdp.gamma * mdp.P.T @ U
    return (mdp.P.T * ((mdp.R if FORM == "P" else mdp.R.T) + mdp.gamma * U)).sum(axis=2)
