"""One run of a check on one case: who answers its calls, and what they said."""

import functools
from typing import Any

from autograder.engine.calls.gradients import joined
from autograder.engine.calls.result import Answerer, Raised, Result, Returned, Stopped, returned
from autograder.errors import CourseError
from autograder.sandbox.call import Call
from autograder.sandbox.codecs import state_of
from autograder.sandbox.objects import BACKWARD, GET, REFILL, can_be_refilled
from autograder.sandbox.packing import copy_of
from autograder.sandbox.stand_in import Home, Observed, StandIn

_open: list["Context"] = []  # not a ContextVar, as a check may call from a thread of its own
_READS = (GET, ".__getattr__")
_MAX_READS = 8  # that are watched for a change


class Context:
    """While one is open, `student`, `reference` and their objects send it their calls."""

    def __init__(
        self, student: Answerer, reference: Answerer, name: str = "", outer: "Context | None" = None
    ) -> None:
        """`outer` is that of the check's fixtures, which may have made objects."""
        self.student, self.reference, self.name, self.outer = student, reference, name, outer
        self.calls: list[tuple[Call, Result]] = []  # of the student
        self.expected: Returned | None = None  # the reference's last answer
        self.reference_calls = 0
        self._history: Call | None = outer._history if outer else None
        self._reads: list[tuple[str, tuple[Any, ...], Any, bytes]] = (
            outer._reads[:] if outer else []
        )

    def __enter__(self) -> "Context":
        _open.append(self)
        return self

    def __exit__(self, *_: object) -> None:
        _open.remove(self)

    def again(self, student: Answerer, reference: Answerer) -> "Context":
        return Context(student, reference, self.name, self.outer)

    def ask(self, side: str, target: str, /, *details: Any, **options: Any) -> Returned:
        """`side` is "student" or "reference". The rest makes the Call."""
        if self._reads and target != REFILL:
            self._write_back(side, go_on=target in _READS)
        if side == "student":
            call = _on_one_side(side, Call(target, *details, **options))
            self.calls.append((call, result := self.student(call)))
        else:
            self.reference_calls += 1
            options |= {"place": f"{self.name} {self.reference_calls}", "after": self._history}
            call = _on_one_side(side, Call(target, *details, **options))
            result = self.reference(call)
            if self._history or (isinstance(result, Returned) and result.objects):
                self._history, _ = call, call.identity  # now, or a long run would recurse
            self.expected = result if isinstance(result, Returned) else None
        return self._as_the_check_gets_it(side, call, returned(result))

    def _as_the_check_gets_it(self, side: str, call: Call, answer: Returned) -> Returned:
        value = answer.value
        if answer.objects:
            value = joined(value, call.inputs, lambda *both: ask(side, BACKWARD, both))
        if call.observed:
            value = Observed(*value)
        elif call.target in _READS and can_be_refilled(value):
            value = copy_of(value)
            self._reads = [
                *self._reads[-_MAX_READS:],
                (side, call.arguments, value, state_of(value)),
            ]
        return answer if value is answer.value else answer._replace(value=value)

    def _write_back(self, side: str, go_on: bool) -> None:
        """`agent.Q[0] = 1` changes a copy, so the change is passed on before the next call.

        Any call but a read may change the original, so a copy is not watched past that.
        """
        theirs = [read for read in self._reads if read[0] == side]
        self._reads = [read for read in self._reads if read[0] != side]
        for _, path, value, as_read in theirs:
            if (now := state_of(value)) != as_read:
                self.ask(side, REFILL, (path, value))
            self._reads += [(side, path, value, now)] * go_on

    @property
    def answer(self) -> Returned | None:
        """The student's last, unless that call failed."""
        return last if self.calls and isinstance(last := self.calls[-1][1], Returned) else None

    @property
    def objects(self) -> list[int]:
        """The numbers of the student's objects that it has met."""
        answers = (result for _, result in self.calls if isinstance(result, Returned))
        return [number for answer in answers for number in answer.objects]

    def failure(self, error: BaseException | None) -> Raised | Stopped | None:
        """The student's result that ended the check. Catching a stop does not undo it."""
        for _, result in self.calls:
            if isinstance(result, Stopped) or (
                isinstance(result, Raised) and result.error is error
            ):
                return result
        return None

    def replay(self, otherwise: Answerer) -> Answerer:
        """A student who answers as here, for as long as the calls are the same."""
        earlier = self.calls[::-1]
        return lambda call: (
            earlier.pop()[1] if earlier and earlier[-1][0].asks_the_same(call) else otherwise(call)
        )


def _on_one_side(side: str, call: Call) -> Call:
    if any(each._home.name != side for each in call.objects):
        raise CourseError(
            "A check passes an object of the student's to the reference, or the other way round. "
            "Make one on each side, and compare the plain values that they give."
        )
    return call


def current() -> Context:
    if not _open:
        raise RuntimeError("`student` and `reference` can be called only while a check runs")
    return _open[-1]


def ask(side: str, target: str, /, *details: Any, **options: Any) -> Any:
    return current().ask(side, target, *details, **options).value


def _use_object(
    side: str, method: str, arguments: tuple[Any, ...], keywords: Any, observed: bool = False
) -> Any:
    if not _open and method in ("__repr__", "__str__"):  # as in a debugger, after the check
        return StandIn.__repr__(arguments[0])
    return ask(side, f".{method}", arguments, keywords, observed=observed)


def new_home(side: str) -> Home:
    return Home(side, functools.partial(_use_object, side))


REFERENCE_HOME = new_home("reference")
