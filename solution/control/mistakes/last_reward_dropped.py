"""Your return seems to leave out the reward of the step that ends the episode.

That step pays like any other.

Look at whether you leave the loop before adding r.
"""

from cliff import _play as right_play


def _play(*arguments):
    return right_play(*arguments)[:-1]
