"""Your code seems to add up, or average, the rewards without their probabilities.

R(s,a,s′) is paid only if s′ is where the step lands, so it is weighted by the probability of s′
just as U(s′) is.

Look at what the probability multiplies.
"""

CHANGES = {
    "sum": [("action_values", "mdp.R", "mdp.R.sum(axis=2, keepdims=True)")],
    "mean": [("action_values", "mdp.R", "mdp.R.mean(axis=2, keepdims=True)")],
    "mean of the possible": [
        ("action_values", "mdp.R", "(mdp.R.sum(axis=2) / (mdp.P > 0).sum(axis=2))[..., None]")
    ],
}
