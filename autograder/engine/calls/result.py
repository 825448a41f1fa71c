"""What comes of a call, whoever answers it: the student, the reference or a known mistake."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from autograder.engine.report import Frame, Outcome
from autograder.sandbox.call import Call


class Returned(NamedTuple):
    value: Any
    logs: list[Any] = []  # noqa: RUF012
    prints: str = ""
    ran: tuple[str, ...] = ()  # the submission's functions, if the call was traced
    objects: Sequence[int] = ()  # the numbers of the stand-ins in it


class Raised(NamedTuple):
    """The function raised `error`, which the check then meets."""

    error: BaseException
    outcome: Outcome = "error"
    message: str = ""
    frames: list[Frame] = []  # noqa: RUF012
    prints: str = ""


class Stopped(NamedTuple):
    """There is no answer: the function is missing, or passed a limit, or ended its worker."""

    outcome: Outcome
    message: str
    frames: list[Frame] = []  # noqa: RUF012
    prints: str = ""


Result = Returned | Raised | Stopped
Answerer = Callable[[Call], Result]


class CallFailed(Exception):
    """Ends a check whose call gave no value."""


def ends_worker(result: Result) -> bool:
    return isinstance(result, Stopped) and result.outcome in ("timeout", "crashed")


def returned(result: Result) -> Returned:
    """As the caller meets it."""
    match result:
        case Raised(error):
            raise error
        case Stopped(_, message):
            raise CallFailed(message)
    return result
