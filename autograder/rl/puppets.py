"""Makes a solution's learner take given actions, to see what it would have learned from them."""

import contextlib
import dataclasses
import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from autograder.engine.suite.expect import NoAnswer, Wrong
from autograder.rl.episodes import relive
from autograder.rl.worlds import ScriptedWorld


class Puppet:
    """Give the learner `world`, and `choose` in place of its own choice of action.

    A learner may choose an action that it never takes, as SARSA does when an episode ends. Those
    come from `guesses`, and are 0 once that runs out.
    """

    def __init__(
        self, script: ScriptedWorld, actions: Sequence[int], guesses: Iterable[int] = ()
    ) -> None:
        self.world, self.guessed = dataclasses.replace(script), 0
        # For each step, Q[s] when its action was chosen, and when the one before was.
        self.seen, self.seen_earlier = np.zeros((2, len(actions), script.n_actions))
        self._actions, self._guesses = actions, iter(guesses)
        self._earlier = np.zeros((script.n_states, script.n_actions))

    def choose(self, Q: Any, s: int, *_: Any) -> int:
        step = self.world.steps_taken
        if self.world.needs_reset or step == len(self._actions):
            self.guessed += 1
            action = next(self._guesses, 0)
        else:
            self.seen[step], self.seen_earlier[step] = Q[s], self._earlier[s]
            action = self._actions[step]
        self._earlier[:] = Q
        return action

    def require_proper_use(self) -> None:
        """A learner that misused the world has no answer to be recognised by."""
        try:
            relive(self.world, [self.world.grader_log], len(self._actions))
        except Wrong as misuse:
            raise NoAnswer(misuse) from misuse


def for_all_choices(script: ScriptedWorld, learn: Callable[[Sequence[int]], Any]) -> Any:
    """The entry [a1, a2, ...] is what `learn` gives for those actions, or NaN if it has none."""
    choices = (script.n_actions,) * len(script.script)
    learned = {}
    for actions in itertools.product(*map(range, choices)):
        with contextlib.suppress(NoAnswer, IndexError):
            learned[actions] = learn(actions)
    if not learned:
        raise NoAnswer("no sequence of actions has an answer")
    table = np.full((*choices, *np.shape(next(iter(learned.values())))), np.nan)
    for actions, value in learned.items():
        table[actions] = value
    return table
