"""Your target seems to count the next state's value even when the step terminated.

The episode is over, so the target is r. Do not count on that value being 0: with shared features,
it hardly ever is.

Look at whether `terminated` is used, and whether your loop passes it on.
"""

from linear import _error as right_error
from sarsa import _toward as right_toward


def _toward(old, r, next_value, terminated, alpha, gamma):
    return right_toward(old, r, next_value, False, alpha, gamma)


def _error(w, features, s, a, r, s_next, terminated, gamma):
    return right_error(w, features, s, a, r, s_next, False, gamma)
