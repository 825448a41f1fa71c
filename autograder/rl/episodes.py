"""Lives through a world again from a worker's log, so that only the actions are taken on trust."""

import dataclasses
import functools
from typing import Any, NamedTuple

import numpy as np

from autograder.engine.suite.expect import Wrong, expect_close
from autograder.engine.text import number
from autograder.rl.exploring import expect_epsilon_greedy, has_clear_best
from autograder.rl.stepping import row
from autograder.rl.worlds import RESET, ScriptedWorld


class Step(NamedTuple):
    s: int
    a: int
    r: float
    s_next: int
    terminated: bool
    truncated: bool = False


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
    expect_choices(taken, after, epsilon, clear)


def expect_choices(taken: list[Step], values: Any, epsilon: float, judged: Any = True) -> None:
    """The actions are ε-greedy, given Q[s] for each step. A failure says where they are not."""
    positions = np.flatnonzero(np.broadcast_to(judged, len(taken)))
    actions = np.array([step.a for step in taken], int)[positions]
    values = np.asarray(values)[positions]
    try:
        expect_epsilon_greedy(actions, values, epsilon, in_loop=True)
    except Wrong as failure:
        states = np.array([step.s for step in taken])[positions]
        best = values == values.max(1, keepdims=True)
        is_best = best[np.arange(len(actions)), actions]
        if epsilon == 0:
            i = int(is_best.argmin())
            raise Wrong(
                f"At step {positions[i] + 1}, in state {states[i]}, it picked action {actions[i]}. "
                f"With epsilon 0 it must pick a best action, such as {best[i].argmax()}.",
                symptoms=failure.symptoms,
                working=lambda: (
                    f"{steps_table(taken[: positions[i] + 1], 6, from_end=True)}\n"
                    f"Q[{states[i]}] = {row(values[i])}"
                ),
            ) from None
        chance = 1 - epsilon + epsilon * best.mean(1)
        here = states == np.abs(np.bincount(states, is_best - chance)).argmax()
        raise Wrong(
            f"{failure} In state {states[here][0]}, first met at step {positions[here][0] + 1}, "
            f"it picked a best action {is_best[here].sum()} times in {here.sum()}: "
            f"expected about {chance[here].sum():.0f}.",
            symptoms=failure.symptoms,
            working=failure.working,
        ) from None


def as_script(world: Any, taken: list[Step]) -> ScriptedWorld:
    """A world in which these same steps happen again."""
    starts = [
        step.s
        for before, step in zip([None, *taken], taken, strict=False)
        if before is None or before.terminated or before.truncated
    ]
    script = [(step.s_next, step.r, step.terminated, step.truncated) for step in taken]
    return ScriptedWorld(world.observation_space.n, world.action_space.n, starts, script)


def steps_of(script: ScriptedWorld) -> list[Step]:
    """What happens in it, with action 0 standing for any."""
    log = [RESET]
    for *_, terminated, truncated in script.script:
        log += [0, RESET] if terminated or truncated else [0]
    return relive(script, [log], None)


def steps_table(taken: list[Step], limit: int = 10, from_end: bool = False) -> str:
    """The first `limit` steps, or the last."""
    lines, numbered = [], list(enumerate(taken, 1))
    for position, step in numbered[-limit:] if from_end else numbered[:limit]:
        endings = [name for name in ("terminated", "truncated") if getattr(step, name)]
        words = [f"s={step.s}", f"a={step.a}", f"r={number(step.r)}", f"s_next={step.s_next}"]
        lines.append(f"step {position}: {', '.join([*words, *endings])}")
    more = (
        [f"... and {len(taken) - limit} more steps"] if len(taken) > limit and not from_end else []
    )
    return "\n".join([*lines, *more])
