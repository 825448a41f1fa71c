"""One function of a submission in a worker that can edit it, and a count of the work done there.

Work is counted in steps, so that load does not change how far a search gets. One step is a block of
the submission's code entered, which takes about 2 µs.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from autograder.course.provided import provided_files
from autograder.engine.calls.replies import frame_of
from autograder.engine.calls.result import Result, Returned, Stopped, ends_worker
from autograder.engine.calls.student import Student
from autograder.engine.report import Frame
from autograder.engine.scoring import Trial
from autograder.engine.suite.check import Check
from autograder.engine.suite.session import Session, Until
from autograder.sandbox import patching
from autograder.sandbox.call import Call
from autograder.sandbox.objects import GET

PER_MESSAGE, PER_JUDGING, _PER_EDIT, _PER_ITEM = 150, 60, 150, 400  # in steps
ALL_CHECKS = 1_500_000  # the steps that an edit gets for these, once it has passed a few cases
NOT_ASKED = Stopped("crashed", "")
_CALL_SECONDS = 1.0  # a backstop for what takes long in a single step, as 9 ** 9 ** 9 does
_MAX_WORKERS = 5


class GiveUp(Exception):
    """The worker does not answer as ours would, or has been lost too often."""


class Edit(NamedTuple):
    number: int
    line: Frame
    rank: int
    loses_code: bool


def has_failed(trial: Trial) -> bool:
    return trial.outcome != "passed"


class EditedCode:
    def __init__(self, session: Session[Any], student: Student, function: str) -> None:
        self.session, self.student, self.function = session, student, function
        self.suite = session.suites["public"]
        self.checks = self.checks_of([function])
        self.spent = 0
        self._edited: list[str] = []  # the names of functions
        self._workers, self._has_worker = 0, False

    def checks_of(self, functions: list[str]) -> list[Check]:
        public = (check for check in self.session.checks if check.phase == "public")
        return [c for c in public if c.function in functions and not c.mark("time_budget")]

    def edits_of(self, functions: list[str]) -> list[Edit]:
        self._edited, provided = functions, list(provided_files(self.session.assignment))
        edits = []
        for number, entry in enumerate(self.ask(patching.list_edits, functions, provided)):
            if not (line := frame_of(entry[:4])):
                raise GiveUp
            edits.append(Edit(number, line, *entry[4:]))
        return edits

    def use(self, edit: Edit | None, steps: int) -> bool:
        """Puts it in, and allows so many steps. False if it is not Python."""
        if not self._has_worker:
            self._start_worker()
        self.student.start_check(max(_CALL_SECONDS, steps * 1e-5))
        self.spent += _PER_EDIT
        return self.ask(patching.use, edit.number if edit else None, steps) is True

    def steps(self) -> int:
        """Those taken since `use`."""
        steps, cost = self.ask(patching.steps_taken) if self._has_worker else (0, 0)
        self.spent += max(cost, 0)
        return int(steps)

    def marks(self, edits: list[Edit], witness: Trial, steps: int) -> dict[Edit, str]:
        """Alike for edits that answer alike, in one message. None unless it is one plain call."""
        calls = [call for call, _ in witness.context.calls]
        if not (edits and witness.run and len(calls) == 1 and calls[0].target.isidentifier()):
            return {}
        if calls[0].lent or calls[0].objects:
            return {}
        self.use(None, len(edits) * steps)
        result = self.answer(Call(GET, (calls[0].target,)))
        if isinstance(result, Returned):
            request = (result.value, calls[0], [edit.number for edit in edits], steps)
            result = self.answer(Call(".__call__", (patching.sort_by_answer, *request)))
        marked = dict(zip(edits, result.value, strict=True)) if isinstance(result, Returned) else {}
        self.spent += sum(_PER_EDIT + max(cost, 0) for _, cost in marked.values())
        return {edit: mark for edit, (mark, _) in marked.items()}

    def run(self, check: Check, until: Until = has_failed) -> list[Trial]:
        trials = self.session.run(check, self.answer, self.suite.reference, until)
        self.spent += _PER_ITEM * len(check.items) + PER_JUDGING * len(trials)
        return trials

    def rerun(self, witness: Trial) -> tuple[BaseException | None, list[Result]]:
        """Why it fails, if it does, and the answers. With no `run`, its whole check is run."""
        heard: list[Result] = []

        def student(call: Call) -> Result:
            heard.append(result := self.answer(call))
            return result

        if witness.run:
            self.spent += PER_JUDGING
            return witness.error_with(student, self.suite.reference), heard
        failed = next(filter(has_failed, self.run(witness.check)), None)
        return (failed.error or AssertionError()) if failed else None, heard

    def answer(self, call: Call) -> Result:
        if not self._has_worker:  # a new one would run the code unedited
            return NOT_ASKED
        self.spent += PER_MESSAGE
        result = self.student(call)
        self._has_worker = not ends_worker(result)
        return result

    def ask(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Runs a function of `patching` in the worker."""
        result = self.answer(Call(".__call__", (function, *arguments)))
        if not isinstance(result, Returned):
            raise GiveUp
        return result.value

    def _start_worker(self) -> None:
        if self._workers == _MAX_WORKERS:
            raise GiveUp
        self._workers, self._has_worker = self._workers + 1, True
        self.student.start_function(self.function, alone=True)
        self.student.start_check()
        self.answer(Call(GET, (self.function.partition(".")[0],)))  # which loads its file
        self.edits_of(self._edited)
