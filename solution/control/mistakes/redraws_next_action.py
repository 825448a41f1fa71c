"""Your loop seems to choose one a′ for the update, and then another to take.

SARSA learns from what it really does: s, a, r, s′, a′. The a′ of this update is the a of the next.

Look for a choice of action at the top of your loop. Only a new episode needs one there.
"""

CHANGES = [("sarsa", "env.step(a)", "env.step(a := choose_action(Q, s, epsilon, rng))")]
