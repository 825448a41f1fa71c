"""Recognises mistakes in a loop, by running it in worlds that are made to show them."""

import numpy as np

from autograder.checks import Suspect, as_array, symptom
from autograder.rl.episodes import generator, relive
from autograder.rl.probes import ACTIONS, explores_less_later
from autograder.rl.worlds import ScriptedWorld


@symptom("sarsa")
def second_draw(evidence):
    """One action in state 0 gains a value. State 1 then gains one only if a′ was that action.

    So if the same actions teach it different things, a′ was not the action that it took.
    """
    if evidence.calls_wrong:
        return None
    script = [(2, 1.0, True, False), (0, 0.0, False, False), (2, 0.0, True, False)]
    world = ScriptedWorld(3, 2, [0, 1], script)
    seen = set()
    for run in range(40):
        Q, logs = evidence.watch(world, 3, 0.5, 1.0, 0.5, generator(run))
        actions = tuple(step.a for step in relive(world, logs, 3))
        seen.add((actions, bool(np.any(as_array(Q, (3, 2))[1]))))
    if len(seen) > len(dict(seen)):
        return Suspect("redraws-next-action")


@symptom("sarsa", "expected_sarsa", "linear_q_learning")
def fading_exploration(evidence):
    features = [np.eye(ACTIONS)[None]] if evidence.function == "linear_q_learning" else []

    def watch(env, steps, epsilon):
        return evidence.watch(env, *features, steps, 0.01, epsilon, 0.3, generator())

    if not evidence.calls_wrong and explores_less_later(watch):
        return Suspect("epsilon-decays")


@symptom("average_return")
def greedy_choices(evidence):
    """In state s the best action is s, so a greedy action shows where it thinks that it is."""
    script = [(t, 1.0, False, ends) for t, ends in [(2, False), (0, False), (3, True)] * 2]
    world = ScriptedWorld(4, 4, [1, 3], script)

    def actions(Q):
        _, logs = evidence.watch(world, Q, 0.0, 2, generator())
        return [step.a for step in relive(world, logs, 6)]

    above_0, below_0 = actions(np.eye(4) + 1), actions(np.eye(4) - 2)
    if above_0 == [1, 1, 1, 3, 3, 3]:
        return Suspect("state-not-advanced")
    if above_0 == [1, 2, 0, 3, 2, 0] and not any(below_0):
        return Suspect("max-starts-at-zero")
