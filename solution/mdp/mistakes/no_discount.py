"""Your code seems to leave the discount γ out.

The lecture counts what comes after a step as worth only γ times as much. Without γ, distant rewards
count in full, and utilities can grow without end.

Look at the term for the next state's value.
"""

CHANGES = [
    ("action_values", "+ mdp.gamma", "+ 1"),
    ("q_update", "+ gamma", "+ 1"),
]

_MAX_SWEEPS = 4000  # its utilities often grow without end, so give up sooner
