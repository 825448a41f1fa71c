"""Your update seems to work out δ again for each weight, from weights that have already moved.

One step gives one error, and all the weights move by it together.

Look at whether δ is computed inside your loop over the features.
"""

from linear import linear_update as right_linear_update


def linear_update(w, *step):
    w = w.copy()
    for i in range(len(w)):
        w[i] = right_linear_update(w, *step)[i]
    return w
