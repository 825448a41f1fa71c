"""One run of a check on one case: who answers its calls, and what they said."""

from autograder.engine.calls.result import Answerer, Raised, Result, Returned, Stopped, returned
from autograder.sandbox.call import Call

_open: list["Context"] = []  # not a ContextVar, as a check may call from a thread of its own


class Context:
    """While one is open, `student` and `reference` send it their calls."""

    def __init__(self, student: Answerer, reference: Answerer) -> None:
        self.student, self.reference = student, reference
        self.calls: list[tuple[Call, Result]] = []  # of the student
        self.expected: Returned | None = None  # the reference's last answer
        self.asked_reference = False

    def __enter__(self) -> "Context":
        _open.append(self)
        return self

    def __exit__(self, *_: object) -> None:
        _open.remove(self)

    def ask_student(self, call: Call) -> Returned:
        self.calls.append((call, result := self.student(call)))
        return returned(result)

    def ask_reference(self, call: Call) -> Returned:
        self.asked_reference = True
        self.expected = returned(self.reference(call))
        return self.expected

    @property
    def answer(self) -> Returned | None:
        """The student's last, unless that call failed."""
        return last if self.calls and isinstance(last := self.calls[-1][1], Returned) else None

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
            earlier.pop()[1] if earlier and earlier[-1][0] == call else otherwise(call)
        )


def current() -> Context:
    if not _open:
        raise RuntimeError("`student` and `reference` can be called only while a check runs")
    return _open[-1]
