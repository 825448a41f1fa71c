"""Your return seems to leave out the reward of the step that ends the episode.

That step pays like any other.

Look at whether you leave the loop before adding r.
"""

CHANGES = [("_play", "return rewards", "return rewards[:-1]")]
