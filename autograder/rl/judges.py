"""Judges a policy by the value of its actions, never by equal indices."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from autograder.engine.suite.expect import Wrong, as_array, entry, tolerance_for
from autograder.engine.text import brief, number

T = TypeVar("T")


def as_actions(got: Any, shape: tuple[int, ...], n_actions: int, name: str) -> NDArray[np.int64]:
    values = as_array(got, shape, name)
    invalid = (values != np.round(values)) | (values < 0) | (values >= n_actions)
    if invalid.any():
        index = tuple(np.argwhere(invalid)[0].tolist())
        raise Wrong(
            f"{entry(name, index)} is {number(values[index])}, "
            f"which is not one of the actions 0 to {n_actions - 1}."
        )
    return values.astype(np.int64)


def expect_policy(
    got: Any,
    expected: Any,
    values: Any,
    name: str = "policy",
    working: Callable[[int, int], str] | None = None,
) -> None:
    """Each action is worth as much as the expected one. `values` has shape (S, A).

    `working` takes a state and an action, and writes out the sum behind that value.
    """
    if np.array_equal(as_array(got, np.shape(expected), name), expected):
        return
    actions = as_actions(got, values.shape[:1], values.shape[1], name)
    states = np.arange(len(values))
    wanted = values[states, as_actions(expected, values.shape[:1], values.shape[1], name)]
    margins = np.abs(values[states, actions] - wanted) / tolerance_for(wanted)
    wrong = ~(margins <= 1)
    if not wrong.any():
        return
    s = int(np.argmax(wrong))
    theirs, ours = int(actions[s]), int(expected[s])

    def show() -> str:
        if working is None:
            return f"the values of the actions in state {s} are {brief(values[s])}"
        return "\n".join(
            f"action {a}: {working(s, a)} = {number(values[s, a])}" for a in (ours, theirs)
        )

    raise Wrong(
        f"{name}[{s}]: expected action {ours} (worth {number(wanted[s])}), "
        f"got action {theirs} (worth {number(values[s, theirs])}).",
        margin=float(margins.max()),
        working=show,
        name=name,
        got=actions,
        expected=expected,
        wrong=wrong,
    )


def expect_one_of(right_answers: Iterable[T], expect: Callable[[T], None]) -> None:
    """`expect` passes for one of them. If not, the nearest miss is what the student is told."""
    misses = []
    for answer in right_answers:
        try:
            return expect(answer)
        except Wrong as miss:
            misses.append(miss)
    raise min(misses, key=lambda miss: miss.margin or np.inf)


def expect_kept_on_ties(got: Any, expected: Any, values: Any, current: Any) -> None:
    """Fair only where the arithmetic is exact, so that a tie is a tie in any order of summing."""
    expect_policy(got, expected, values)
    actions = as_array(got, np.shape(expected), "policy").astype(np.int64)
    wrong = (expected == current) & (actions != current)
    if wrong.any():
        s = int(np.argmax(wrong))
        raise Wrong(
            f"policy[{s}]: expected the current action {current[s]} to stay, "
            f"got action {actions[s]}, which is no better.",
            symptoms=["switches-on-ties"],
            working=lambda: f"the values of the actions in state {s} are {brief(values[s])}",
            name="policy",
            got=actions,
            expected=expected,
            wrong=wrong,
        )
