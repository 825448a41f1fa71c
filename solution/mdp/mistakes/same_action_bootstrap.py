"""Your update seems to use Q(s′,a), the value of taking the same action again.

Q-learning assumes the best action at s′, whichever was just taken.

Look at the term for the next state.
"""

CHANGES = [("q_update", ".max()", "[a]")]
