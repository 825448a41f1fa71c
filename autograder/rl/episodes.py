"""Lives through a world again from a worker's log, so that only the actions are taken on trust."""

import dataclasses
import functools
from typing import Any, NamedTuple

import numpy as np

from autograder.engine.suite.expect import Wrong, expect_close
from autograder.engine.text import number
from autograder.rl.exploring import expect_epsilon_greedy, has_clear_best
from autograder.rl.worlds import RESET, ScriptedWorld


class Step(NamedTuple):
    s: int
    a: int
    r: float
    s_next: int
    terminated: bool
    truncated: bool


_new_step = functools.partial(tuple.__new__, Step)  # half the cost of Step(...)


@functools.cache
def generator(seed: int = 0) -> np.random.Generator:
    """The `rng` that a check hands over. Only copies of it are drawn from."""
    return np.random.default_rng([0xB311, seed])


def relive(world: Any, logs: list[Any], steps: int | None) -> list[Step]:
    """The steps that were taken. Raises Wrong if the loop misused the world.

    `steps` is how many there must be. None allows as many as the world does.
    """
    world = dataclasses.replace(world)
    moves = set(range(RESET, world.action_space.n))
    match logs:
        case [list(log)] if set(map(type, log)) <= {int} and moves.issuperset(log):
            if log and log[0] != RESET:
                raise Wrong("It stepped before it called env.reset.")
        case _:
            raise Wrong("It changed the world's own records. Use only reset and step.")
    count = len(log) - log.count(RESET)
    steps = min(count, world.step_limit) if steps is None else steps
    if count != steps:
        raise Wrong(f"It called env.step {count} times, and should call it exactly {steps} times.")
    taken: list[Step] = []
    s = 0
    for move in log:
        if len(taken) == steps:
            break
        if move == RESET:
            if taken and not world.needs_reset:
                raise Wrong(
                    f"It called env.reset after step {len(taken)}, before the episode had ended.",
                    working=lambda: steps_table(taken),
                )
            s, _ = world.reset()
        elif world.needs_reset:
            ending = "terminated" if taken[-1].terminated else "truncated"
            raise Wrong(
                f"Step {len(taken)} returned {ending}=True, and the next call was env.step again.",
                symptoms=["no-reset"],
                working=lambda: steps_table(taken),
            )
        else:
            s_next, r, terminated, truncated, _ = world.step(move)
            taken.append(_new_step((s, move, r, s_next, terminated, truncated)))
            s = s_next
    return taken


def expect_learned(got: Any, expected: Any, taken: list[Step], name: str = "Q") -> None:
    def working(*index: int) -> str:
        steps = steps_table(taken)
        return f"Your run took these steps:\n{steps}\nLearning from them gives {name}{list(index)}"

    expect_close(got, expected, name, working=working)


def expect_explored(taken: list[Step], after: Any, before: Any, epsilon: float) -> None:
    """An action may be picked before or after the latest update: judge it where both agree.

    `after` and `before` hold Q[s] for each step. Neither may depend on that step's action.
    """
    clear = has_clear_best(after) & has_clear_best(before) & (after.argmax(1) == before.argmax(1))
    actions = np.array([step.a for step in taken])
    expect_epsilon_greedy(actions[clear], after[clear], epsilon, in_loop=True)


def as_script(world: Any, taken: list[Step]) -> ScriptedWorld:
    """A world in which these same steps happen again."""
    starts = [
        step.s
        for before, step in zip([None, *taken], taken, strict=False)
        if before is None or before.terminated or before.truncated
    ]
    script = [(step.s_next, step.r, step.terminated, step.truncated) for step in taken]
    return ScriptedWorld(world.observation_space.n, world.action_space.n, starts, script)


def steps_table(taken: list[Step], limit: int = 10) -> str:
    lines = []
    for position, step in enumerate(taken[:limit], 1):
        endings = [name for name in ("terminated", "truncated") if getattr(step, name)]
        words = [f"s={step.s}", f"a={step.a}", f"r={number(step.r)}", f"s_next={step.s_next}"]
        lines.append(f"step {position}: {', '.join([*words, *endings])}")
    more = [f"... and {len(taken) - limit} more steps"] if len(taken) > limit else []
    return "\n".join([*lines, *more])
