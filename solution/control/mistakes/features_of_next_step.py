"""Your update seems to move the weights along features of the next state.

The target is treated as a fixed number. Only Q(s,a) is being corrected, so only φ(s,a) appears.

Look at the vector that δ is multiplied by.
"""

from linear import _error

FORMS = ("the full gradient", "in place of this step's")
FORM = FORMS[0]


def linear_update(w, features, s, a, r, s_next, terminated, alpha, gamma):
    direction = features[s_next, (features[s_next] @ w).argmax()]
    if FORM == "the full gradient":
        direction = features[s, a] - gamma * direction * (not terminated)
    return w + alpha * _error(w, features, s, a, r, s_next, terminated, gamma) * direction
