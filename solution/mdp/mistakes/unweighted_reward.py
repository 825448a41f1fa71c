"""Your code seems to add up, or average, the rewards without their probabilities.

R(s,a,s′) is paid only if s′ is where the step lands, so it is weighted by the probability of s′
just as U(s′) is.

Look at what the probability multiplies.
"""

FORMS = ("sum", "mean", "mean of the possible")
FORM = FORMS[0]


def action_values(mdp, U):
    count = {"sum": 1, "mean": mdp.n_states}.get(FORM) or (mdp.P > 0).sum(axis=2)
    return mdp.R.sum(axis=2) / count + mdp.gamma * mdp.P @ U
