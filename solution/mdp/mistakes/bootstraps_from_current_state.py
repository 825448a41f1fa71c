"""Your update seems to take the maximum at s, the state that the step started from.

The future begins at s′, where the step landed.

Look at which row of Q you maximise over.
"""

CHANGES = [("q_update", "Q[s_next]", "Q[s]")]
