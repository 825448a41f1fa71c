"""Environments with Gymnasium's interface, which log what is done to them.

A world's course depends only on the actions, so the grader can live through it again.
"""

import random
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import TYPE_CHECKING, Any

import numpy as np

from autograder.rl.mdp import MDP

if TYPE_CHECKING:
    from autograder.engine.pictures import Figure

RESET = -1  # in the log, among the actions
_FROM_NUMPY = (np.generic, np.ndarray)
Transition = tuple[int, float, bool, bool]  # next state, reward, terminated, truncated


class Discrete:
    start = 0
    shape = ()

    def __init__(self, n: int) -> None:
        self.n = n
        self._random: random.Random | None = None

    def sample(self) -> int:
        self._random = self._random or random.Random()
        return self._random.randrange(self.n)

    def seed(self, seed: Any = None) -> None:
        """Accepted and ignored."""

    def contains(self, value: Any) -> bool:
        return value in range(self.n)

    __contains__ = contains


class _StateOrPair(int):
    """Serves as a state, and as (state, info) too."""

    def __iter__(self) -> Iterator[Any]:
        return iter((int(self), {}))

    def __getitem__(self, index: int) -> Any:
        return list(self)[index]


class World:
    """Subclasses are dataclasses that say where episodes start and what a step brings."""

    step_limit: int  # stops a loop that would otherwise run on
    forgives_unpacking = False  # for diagnosis: is it all right if reset() needs no unpacking?

    def _set_up(self, n_states: int, n_actions: int) -> None:
        self.observation_space, self.action_space = Discrete(n_states), Discrete(n_actions)
        self.grader_log: list[int] = []
        self.steps_taken = self._episode_steps = 0
        self.needs_reset = True
        self._state: int | None = None

    def _start(self) -> int:
        raise NotImplementedError

    def _move(self, state: int, action: int) -> Transition:
        raise NotImplementedError

    def reset(self, seed: Any = None, options: Any = None) -> Any:
        """Returns (state, info). Two resets in a row count as one. `seed` is ignored."""
        if self._state is None or self._episode_steps:
            self._state, self._episode_steps, self.needs_reset = self._start(), 0, False
            self.grader_log.append(RESET)
        return _StateOrPair(self._state) if self.forgives_unpacking else (self._state, {})

    def step(self, action: Any) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if self._state is None:
            raise RuntimeError("env.step was called before env.reset")
        if self.steps_taken >= self.step_limit:
            raise RuntimeError(f"env.step was called more than the {self.step_limit} times asked")
        if type(action) is not int or not 0 <= action < self.action_space.n:
            action = self._as_action(action)
        self.grader_log.append(action)
        self._episode_steps += 1
        self._state, reward, terminated, truncated = self._move(self._state, action)
        self.steps_taken += 1
        self.needs_reset |= terminated or truncated
        return self._state, reward, terminated, truncated, {}

    def _as_action(self, value: Any) -> int:
        if isinstance(value, _FROM_NUMPY):
            value = value.item() if value.size == 1 else value.tolist()
        if value not in range(self.action_space.n):
            last = self.action_space.n - 1
            raise ValueError(f"env.step needs an action from 0 to {last}, not {value!r}")
        return int(value)

    def close(self) -> None:
        """There is nothing to release."""

    @property
    def unwrapped(self) -> "World":
        return self


@dataclass(eq=False)
class ScriptedWorld(World):
    """Whatever the actions, the same states, rewards and endings follow."""

    n_states: int
    n_actions: int
    starts: list[int]  # of each episode in turn
    script: list[Transition]

    def __post_init__(self) -> None:
        self._set_up(self.n_states, self.n_actions)
        self.step_limit = len(self.script)

    def _start(self) -> int:
        return self.starts[min(self.grader_log.count(RESET), len(self.starts) - 1)]

    def _move(self, state: int, action: int) -> Transition:
        return self.script[self.steps_taken]

    def describe(self) -> str:
        lines = [
            f"a scripted world of {self.n_states} states and {self.n_actions} actions, "
            "the same whatever you do",
            f"episodes start in {', '.join(map(str, self.starts))}",
        ]
        for count, (following, reward, terminated, truncated) in enumerate(self.script, 1):
            endings = ", terminated" * terminated + ", truncated" * truncated
            lines.append(f"step {count}: to {following}, reward {reward:g}{endings}")
        return "\n".join(lines)


@dataclass(eq=False)
class SimulatedWorld(World):
    """Follows an MDP. An episode is truncated after `episode_limit` steps."""

    mdp: MDP
    starts: list[int]  # an episode begins in one of these
    episode_limit: int
    step_limit: int
    seed: int

    def __post_init__(self) -> None:
        self._set_up(self.mdp.n_states, self.mdp.n_actions)
        self._random = random.Random(self.seed)
        self._tables: dict[tuple[int, int], tuple[list[float], list[tuple[int, float, bool]]]] = {}

    def _start(self) -> int:
        return self.starts[int(self._random.random() * len(self.starts))]

    def _move(self, state: int, action: int) -> Transition:
        if not (table := self._tables.get((state, action))):
            outcomes = self.mdp.outcomes(state, action)
            table = self._tables[state, action] = (
                list(accumulate(p for p, _, _ in outcomes[:-1])),
                [(t, r, bool(self.mdp.terminal[t])) for _, t, r in outcomes],
            )
        thresholds, results = table
        following, reward, terminated = results[bisect(thresholds, self._random.random())]
        return following, reward, terminated, self._episode_steps >= self.episode_limit

    def describe(self) -> str:
        return f"a world of {self.mdp.describe().replace(f', gamma {self.mdp.gamma:g}', '', 1)}"

    def figure(self, arguments: dict[str, Any], facts: dict[str, Any]) -> "Figure | None":
        return self.mdp.figure(arguments, facts)
