"""What the searches for a first wrong iteration and a first wrong update have in common.

Each runs the student's function again, cut short, and compares with a recorded history.
"""

import bisect
import contextlib
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np

from autograder.engine.suite.expect import NoAnswer, Wrong, tolerance_for
from autograder.engine.text import number
from autograder.errors import UsageError

T = TypeVar("T")
_TRIED_IN_TURN = 24  # an early error can fade away, so the first steps are not bisected


@contextlib.contextmanager
def explained(ask: Callable[[], T], explain: Callable[[T], str]) -> Iterator[None]:
    """Gives a failure in the block the working `explain(ask())`, unless that finds nothing.

    `ask` puts a question to `reference`. It is put after a pass too, or no record would hold it.
    """
    try:
        yield
    except Wrong as failure:
        explain_with(failure, lambda: explain(ask()))
        raise
    with contextlib.suppress(NoAnswer):
        ask()


def explain_with(failure: Wrong, explain: Callable[[], str]) -> None:
    usual = failure.working or (lambda: "")

    def working() -> str:
        try:
            return explain() or usual()
        except UsageError:
            raise
        except Exception:  # a function that is cut short may raise, or return anything
            return usual()

    failure.working = working


def first_count(holds: Callable[[int], bool], last: int) -> int | None:
    """A count from 1 to `last` at which it holds, and did not before. The first, if that is low."""
    early = min(last, _TRIED_IN_TURN)
    if found := next(filter(holds, range(1, early + 1)), None):
        return found
    if not holds(last):
        return None
    return bisect.bisect_left(range(last), True, lo=early + 1, key=holds)


def differs(got: Any, expected: Any) -> Any:
    """For each entry, by the tolerance that answers are judged with."""
    return ~(np.abs(got - expected) <= tolerance_for(expected))


def row(values: Any) -> str:
    return f"[{', '.join(map(number, values))}]"
