"""Your update seems to move every weight by the same amount.

A weight's share of the blame is its feature: one whose feature is 0 had no part in Q(s,a).

Look for the factor φ(s,a).
"""

from linear import _error


def linear_update(w, features, s, a, r, s_next, terminated, alpha, gamma):
    return w + alpha * _error(w, features, s, a, r, s_next, terminated, gamma)
