"""A call that a check makes, and how it is carried out, in a worker or beside a debugger."""

import contextlib
import functools
import io
import pickle
from collections.abc import Callable, Iterable
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import repeat
from typing import Any

from numpy import ndarray
from numpy.random import Generator

from autograder.errors import CourseError
from autograder.files import digest
from autograder.sandbox.packing import Packer, Unpacker
from autograder.sandbox.stand_in import StandIn

_SHARED = (type(None), bool, int, float, str, Generator)  # a generator must run on
_MUTABLE = {ndarray, list, tuple, dict, set}  # a tuple may hold any of the others
_MAX_BLOCK_BYTES = 2_000_000
MAX_HELD_BYTES = 8_000_000


@dataclass(eq=False)
class Call:
    """Later changes to the arguments leave it as it was."""

    target: str  # a function, or ".method" of the first argument, or an operation of `objects`
    arguments: tuple[Any, ...] = ()
    keywords: dict[str, Any] = field(default_factory=dict)
    times: int | None = None  # for a list of that many answers
    observed: bool = False  # for the arguments afterwards, and the prints, beside the answer
    # Of the reference only:
    live: bool = False  # it depends on the submission, so no record holds it
    place: str = ""  # the check, the case, and how many calls came before
    after: "Call | None" = field(default=None, repr=False)  # the last, once objects are in play

    def __post_init__(self) -> None:
        try:
            packer = Packer((self.arguments, self.keywords))
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            raise CourseError(
                f"An argument of {self.target.lstrip('.')} cannot be passed: {error}. "
                "Pass data, a function, or an object of a class that the suite defines."
            ) from error
        self.packed, self.objects = packer.packed, packer.objects
        self.lent, self.inputs = packer.lent, packer.inputs

    def __getstate__(self) -> dict[str, Any]:
        return {name: vars(self)[name] for name in ("target", "times", "observed", "packed")}

    def asks_the_same(self, other: "Call") -> bool:
        return self.__getstate__() == other.__getstate__() and not self.lent

    @functools.cached_property
    def identity(self) -> str:
        """The same for calls with one answer, in this process. A pickle differs between Pythons."""
        earlier = self.after.identity if self.after else ""
        head = (self.target, self.times, self.observed, earlier, self.place * bool(self.lent))
        return digest(repr(head).encode() + self.packed)

    def perform(self, function: Callable[..., Any], unpacker: Unpacker, used: list[Any]) -> Any:
        """The answer, and the log of each argument that keeps one. Of each call, if many.

        The function gets copies of the arguments, which are added to `used`.
        """
        arguments, keywords = unpacker.load()
        values = [*arguments, *keywords.values()]
        if self.times is None:
            used.append(values)
            run = _observed if self.observed else _plain
            return run(function, arguments, keywords), _logs(values)
        columns = [_copies(value, self.times) for value in values]
        rows = zip(*columns, strict=True) if columns else repeat((), self.times)
        answers, logs, split, keeps_logs = [], [], len(arguments), bool(_logs(values))
        for row in rows:
            used.append(row if len(used) * len(self.packed) < MAX_HELD_BYTES else None)
            named = dict(zip(keywords, row[split:], strict=True)) if keywords else {}
            answer = function(*row[:split], **named)
            # Each is kept as it was, whatever a later call does to it.
            answers.append(deepcopy(answer) if type(answer) in _MUTABLE else answer)
            if keeps_logs:
                logs.append(_logs(row))
        return answers, logs


def _plain(function: Callable[..., Any], arguments: Any, keywords: Any) -> Any:
    return function(*arguments, **keywords)


def _observed(function: Callable[..., Any], arguments: Any, keywords: Any) -> Any:
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        return function(*arguments, **keywords), arguments, keywords, printed.getvalue()


def _logs(arguments: Iterable[Any]) -> list[Any]:
    copies = (each for each in arguments if not issubclass(type(each), StandIn))
    return [each.grader_log for each in copies if "grader_log" in getattr(each, "__dict__", ())]


def _copies(value: Any, times: int) -> Iterable[Any]:
    if isinstance(value, (*_SHARED, StandIn)) or callable(value):
        return repeat(value, times)
    if type(value) is ndarray and value.ndim and value.nbytes * times < _MAX_BLOCK_BYTES:
        return iter(value[None].repeat(times, axis=0))  # a third of the cost of one copy each
    return map(deepcopy, repeat(value, times))
