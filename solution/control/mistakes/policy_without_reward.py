"""Your policy seems to head for the best next state, whatever the step there pays.

Rewards here depend on the action and on its outcome, so they belong in the comparison.

Look at how you read the policy off U: it needs the same sum as the backup.
"""

CHANGES = [("_greedy", "lookahead(mdp, U)", "(mdp.P @ U)")]
