"""Recognises the mistakes in a loop that leave no trace in any one answer."""

import numpy as np

from autograder.checks import Suspect, as_array, symptom
from autograder.rl.episodes import generator, relive
from autograder.rl.worlds import ScriptedWorld


@symptom("sarsa")
def second_draw(evidence):
    """One action in state 0 gains a value. State 1 then gains one only if a′ was that action."""
    script = [(2, 1.0, True, False), (0, 0.0, False, False), (2, 0.0, True, False)]
    world = ScriptedWorld(3, 2, [0, 1], script)
    seen = set()
    for run in range(40):
        Q, logs = evidence.watch(world, 3, 0.5, 1.0, 0.5, generator(run))
        first, _, last = (step.a for step in relive(world, logs, 3))
        seen.add((first == last, bool(np.any(as_array(Q, (3, 2))[1]))))
    if len(seen) == 4:
        return Suspect("redraws-next-action")
