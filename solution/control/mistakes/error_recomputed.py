"""Your update seems to work out δ again for each weight, from weights that have already moved.

One step gives one error, and all the weights move by it together.

Look at whether δ is computed inside your loop over the features.
"""

from linear import _error


def linear_update(w, features, s, a, r, s_next, terminated, alpha, gamma):
    w = w.copy()
    for i, feature in enumerate(features[s, a]):
        w[i] += alpha * _error(w, features, s, a, r, s_next, terminated, gamma) * feature
    return w
