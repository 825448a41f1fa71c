"""Your search for the best value seems to start from 0.

Where every action is worth less than nothing, the best of them is still negative.

Look at what your running maximum holds before the first action. Start from that action's value.
"""

from planning import lookahead


def bellman_backup(mdp, U):
    return lookahead(mdp, U).max(axis=1, initial=0)


def _error(w, features, s, a, r, s_next, terminated, gamma):
    future = (features[s_next] @ w).max(initial=0)
    return r + gamma * future * (not terminated) - features[s, a] @ w
