"""Finds the first step at which a learner's table, weights or model go wrong."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from autograder.engine.suite.expect import as_array, entry
from autograder.engine.text import number
from autograder.rl.episodes import Step, generator, relive, steps_table
from autograder.rl.stepping import differs, first_count, row

_STEPS_SHOWN = 6
_ROWS_SHOWN = 6
# A learner that draws from a source of its own is run until it repeats its actions.
_STEPS_TO_REPEAT, _TRIES_TO_REPEAT = 10, 400

# Takes the steps, the number of one, the table before it, and the index of an entry. Writes out
# how the entry is updated. The last line is the sum that gives its new value.
Arithmetic = Callable[[Sequence[Step], int, Any, tuple[int, ...]], str]


def cut_short(
    learner: Any, world: Any, settings: Callable[[int], Sequence[Any]], seed: int, taken: list[Step]
) -> Callable[[int], Any]:
    """What the learner returns after only the first so many of these steps.

    `settings(steps)` gives its arguments between `env` and `rng`.
    """

    def after(count: int) -> Any:
        arguments = world, *settings(count), generator(seed)
        for times in (1, _TRIES_TO_REPEAT)[: 1 + (count <= _STEPS_TO_REPEAT)]:
            for got, logs in learner.watch_many(times, *arguments):
                if relive(world, logs, count) == taken[:count]:
                    return got
        raise LookupError("it does not take the same steps again")

    return after


def histories_among(table: Any, taken: Sequence[Step]) -> Callable[[int], Any]:
    """From a table whose entry [a1, a2, ...] lists the histories of those actions."""
    actions = tuple(step.a for step in taken)
    return lambda count: table[actions[:count]].reshape(-1, *table.shape[len(actions) + 1 :])


def first_wrong_update(
    taken: Sequence[Step],
    after: Callable[[int], Any],
    histories: Callable[[int], Any],
    arithmetic: Arithmetic,
    name: str = "Q",
) -> str:
    """Empty if none is found. `after(k)` is the student's answer for the first k steps.

    A history is the right table after 0, 1, 2, ... steps. `histories(k)` lists those that the
    first k steps allow: there are several where SARSA chooses an action that nobody sees.
    """
    whole = np.asarray(histories(len(taken)))

    @functools.cache
    def yours(count: int) -> Any:
        return as_array(after(count), whole.shape[2:]) if count else whole[0, 0]

    def misses(count: int, among: Any) -> Any:
        return differs(yours(count), np.asarray(among)[:, count]).reshape(len(among), -1).sum(1)

    count = first_count(lambda k: bool(misses(k, histories(k)).all()), len(taken))
    if count is None:
        return ""
    if misses(count - 1, whole).all():
        # The step before fits some next action, but not the one that then turned out to be taken.
        doubtful = differs(yours(count - 1), whole[misses(count - 1, whole).argmin(), count - 1])
        count -= bool((doubtful & differs(yours(count), whole[:, count]).all(0)).any())
    earlier = misses(count - 1, whole)
    fitting = whole[earlier == earlier.min()]
    before, expected = fitting[misses(count, fitting).argmin(), count - 1 : count + 1]
    step, got = taken[count - 1], yours(count)
    wrong = [tuple(index) for index in np.argwhere(differs(got, expected)).tolist()]
    updated = (step.s, step.a) if got.ndim == 2 else wrong[0]
    options = dict.fromkeys(number(table[updated]) for table in fitting[:, count])
    lines = [
        f"The first wrong step is number {count}."
        + f" Cut short before it, your {name} is right." * (count > 1),
        steps_table(list(taken[:count]), _STEPS_SHOWN, from_end=True),
        *_table_before(name, before, step),
        arithmetic(taken, count, before, updated),
        f"{entry(name, updated)}: expected {' or '.join(options)}, yours {number(got[updated])}",
    ]
    if got.ndim == 2:
        lines += [
            f"{entry(name, other)} should still be {number(expected[other])}, "
            f"but yours is {number(got[other])}"
            for other in wrong
            if other != updated
        ][:2]
    return "\n".join(lines)


def _table_before(name: str, table: Any, step: Step) -> list[str]:
    if table.ndim == 1:
        return [f"Before it, {name} = {row(table)}"]
    if table.ndim == 3:
        return [f"Before it, {name}[{step.s}, {step.a}] = {row(table[step.s, step.a])}"]
    states = range(len(table)) if len(table) <= _ROWS_SHOWN else sorted({step.s, step.s_next})
    return ["Before it:", *(f"  {name}[{s}] = {row(table[s])}" for s in states)]
