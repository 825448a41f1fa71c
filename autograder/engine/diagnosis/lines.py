"""Points at the line: tries small edits of a failing function until its public checks pass.

The work is counted in tries and steps, never timed, so that load does not change what is found.
"""

import contextlib
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from autograder.course.provided import provided_files
from autograder.engine.calls import replies
from autograder.engine.calls.result import Answerer, Result, Returned, Stopped, ends_worker
from autograder.engine.calls.student import Student
from autograder.engine.diagnosis.diagnosis import MAX_NAMED
from autograder.engine.diagnosis.evidence import Evidence
from autograder.engine.grader import Grader
from autograder.engine.report import Frame, Report
from autograder.engine.scoring import Trial
from autograder.engine.submission.submission import Submission
from autograder.engine.suite.case import Case
from autograder.engine.suite.check import Check
from autograder.engine.suite.record import Variant
from autograder.engine.suite.reference import recorded_mistake
from autograder.engine.suite.session import Session
from autograder.sandbox import patching
from autograder.sandbox.call import Call
from autograder.sandbox.client import OutOfTime
from autograder.sandbox.mends import FAR, LIKELY, POSSIBLE
from autograder.sandbox.objects import GET

MAX_LINES = 3
# Work is counted in steps. One is a block of the submission's code entered: about 2 µs.
BUDGET = 1_000_000
_PER_MESSAGE, _PER_EDIT, _PER_JUDGING, _PER_ITEM = 150, 150, 60, 400
_FIRST_ALLOWANCE = 4000  # for an edit's first case, unless the unedited code takes longer
_CONFIRMING = 1_500_000  # for all of a function's checks, with an edit that has passed so far
_CALL_SECONDS = 1.0  # a backstop for what takes long in a single step, as 9 ** 9 ** 9 does
_AT_ONCE = 25  # edits that the worker sorts in one message
_MAX_LOST_WORKERS = 2
_MAX_WITNESSES = 6
_OUTCOMES = ("wrong", "error", "timeout")
_NOT_ASKED = Stopped("crashed", "")


class _GiveUp(Exception):
    """The worker does not answer as ours would."""


def point_at_lines(
    grader: Grader,
    submission: Submission,
    report: Report,
    trusted: bool,
    secrets: Iterable[Path] = (),
    deadline: float = math.inf,
    cancelled: Callable[[], bool] = lambda: False,
) -> None:
    """Adds lines to the findings of the report's public rows, and changes no score."""
    functions = report.unexplained() if grader.assignment.manifest.hints else []
    student, left = grader.student_for(submission, trusted, secrets, deadline, cancelled), BUDGET
    with contextlib.closing(student), contextlib.suppress(OutOfTime):
        for position, function in enumerate(functions):
            search = _Search(grader.session, student, function, left / (len(functions) - position))
            # A hint is never worth a failed run. Edited code may provoke a call that no record
            # holds, and the submission can make its worker say anything.
            with contextlib.suppress(Exception):
                lines, mistakes = search.run()
                for row in report.by_function()[function]:
                    if row.phase == "public" and row.finding:
                        # A copy, since the hidden suite's diagnosis reads the original.
                        row.finding = replace(row.finding, lines=lines, mistakes=mistakes)
            left = max(left - search.spent, BUDGET // 10)


def _failed(trial: Trial) -> bool:
    return trial.outcome != "passed"


class _Search:
    def __init__(self, session: Session[Any], student: Student, function: str, budget: float):
        self.session, self.student, self.function, self.budget = session, student, function, budget
        self.suite = session.suites["public"]
        self.spent, self.lost_workers = 0, 0
        self.checks = self._checks_of([function])
        self.edited: list[str] = []  # the functions
        self.provided = list(provided_files(session.assignment))
        self.witnesses: list[Trial] = []  # failing cases, which turn most edits down cheaply
        self.allowance = _FIRST_ALLOWANCE
        self.has_worker = False
        self.passing: set[tuple[Check, Case | None]] = set()  # before any edit
        self.marks: dict[int, str] = {}  # of each edit's answer to the first witness
        self.verdicts: dict[str, str] = {}  # on those answers

    def _checks_of(self, functions: list[str]) -> list[Check]:
        public = (check for check in self.session.checks if check.phase == "public")
        return [c for c in public if c.function in functions and not c.mark("time_budget")]

    def run(self) -> tuple[list[Frame], dict[str, str]]:
        """The lines, and any known mistakes that remain once one of them is mended."""
        reached = self._survey()
        ran = [name for name in self._list(patching.functions_in, reached) if isinstance(name, str)]
        graded = self.session.assignment.manifest.functions
        # What another function's checks have accepted is not put in doubt.
        callees = [name for name in ran if name in graded and name != self.function]
        self.edited = sorted(set(ran) - set(callees), key=lambda n: (n != self.function, n))
        if not self.witnesses:
            return [], {}
        edits = self._list(patching.list_edits, self.edited, self.provided)
        lines: dict[Frame, None] = {}
        wrong = []

        def attempt(numbers: list[int], allowance: int, limit: float) -> Iterator[int]:
            """Gives back those that ran out of steps."""
            for start in range(0, len(numbers), _AT_ONCE):
                some = [n for n in numbers[start:][:_AT_ONCE] if self._line(edits[n]) not in lines]
                if self.spent < limit and allowance == self.allowance:
                    self._sort(some)
                for number in some:
                    if self.spent > limit or (line := self._line(edits[number])) in lines:
                        continue
                    verdict = self._screen(number, allowance)
                    if verdict == "passed" and self._mends(number, line, reached, callees):
                        lines[line] = None
                    elif verdict == "slow":
                        yield number
                    elif verdict == "wrong" and not edits[number][-1]:
                        wrong.append(number)

        for rank in (LIKELY, POSSIBLE, FAR):
            if not (lines and rank == FAR):
                numbers = [number for number, edit in enumerate(edits) if edit[-2] == rank]
                slow = list(attempt(numbers, self.allowance, self.budget))
            if rank == LIKELY and not lines:  # right code may well take longer than wrong code
                list(attempt(slow, 10 * self.allowance, self.spent + self.budget / 2))
        mistakes: dict[str, str] = {}
        if not lines:
            left = self._leaving_mistakes(wrong, edits)
            lines = {self._line(edits[number]): None for number in left}
            ids = sorted(set(left.values()))
            mistakes = {id: self.suite.record.message(id) or "" for id in ids}
        if len(mistakes) > MAX_NAMED:
            return [], {}
        return sorted(lines) if len(lines) <= MAX_LINES else [], mistakes

    def _line(self, edit: Any) -> Frame:
        if not (isinstance(edit, tuple) and (frame := replies.frame_of(edit[:4]))):
            raise _GiveUp
        return frame

    def _survey(self) -> list[str]:
        """Runs the code as it is, for its cheapest failing cases and the blocks that they reach."""
        costs: dict[Trial, int] = {}
        seen: dict[Trial, bool] = {}  # and whether to stop there
        self._use(None, allowed := _CONFIRMING // 20)

        def note(trial: Trial) -> bool:
            if trial in seen:
                return seen[trial]
            steps = self._steps()
            self._use(None, allowed)
            if trial.outcome == "passed":
                self.passing.add((trial.check, trial.case))
            elif trial.outcome in _OUTCOMES:
                costs[trial] = steps + _PER_MESSAGE * len(trial.context.calls)
            return seen.setdefault(trial, steps > allowed or is_late())

        def is_late() -> bool:
            return bool(costs) and self.spent > self.budget / 8

        for check in self.checks:
            if not is_late():
                for last in self._run(check, note)[-1:]:
                    note(last)
        self.witnesses = sorted(costs, key=costs.__getitem__)[:_MAX_WITNESSES]
        finished = [costs[trial] for trial in self.witnesses[:1] if costs[trial] < allowed]
        self.allowance += 2 * sum(finished)
        return self._list(patching.blocks_reached)

    def _sort(self, numbers: list[int]) -> None:
        """Has the worker mark the edits' answers, where the first witness is one plain call."""
        calls = [call for call, _ in self.witnesses[0].context.calls]
        if not (self.witnesses[0].run and len(calls) == 1 and calls[0].target.isidentifier()):
            return
        if calls[0].lent or calls[0].objects or not self._use(None, len(numbers) * self.allowance):
            return
        if isinstance(function := self._answer(Call(GET, (calls[0].target,))), Returned):
            request = (patching.sort_by_answer, function.value, calls[0], numbers, self.allowance)
            result = self._answer(Call(".__call__", request))
            marked = result.value if isinstance(result, Returned) else []
            for number, (mark, steps) in zip(numbers, marked, strict=False):
                self.marks[number] = mark
                self.spent += _PER_EDIT + max(steps, 0)
                if steps > self.allowance:
                    self.verdicts[mark] = "slow"

    def _screen(self, number: int, allowance: int) -> str:
        """How the edit does on the witnesses: passed, wrong, error or slow."""
        mark = self.marks.get(number, "") if allowance == self.allowance else ""
        if (verdict := self.verdicts.get(mark, "passed")) != "passed":
            return verdict
        for position, witness in enumerate(self.witnesses):
            allowed, heard = allowance * (20 if position else 1), list[Result]()
            error = self._rerun(witness, heard) if self._use(number, allowed) else SyntaxError()
            if self._steps() > allowed:
                return "slow"
            if error:
                verdict = "wrong" if isinstance(error, AssertionError) else "error"
                if mark and not position and len(heard) <= 1:
                    self.verdicts[mark] = verdict
                return verdict
        return "passed"

    def _rerun(self, witness: Trial, heard: list[Result]) -> BaseException | None:
        def student(call: Call) -> Result:
            heard.append(result := self._answer(call))
            return result

        if witness.run:
            self.spent += _PER_JUDGING
            return witness.error_with(student, self.suite.reference)
        failed = next(filter(_failed, self._run(witness.check, _failed)), None)
        return (failed.error or AssertionError()) if failed else None

    def _mends(self, number: int, line: Frame, reached: list[str], callees: list[str]) -> bool:
        """An edit must not pass by putting code out of reach, as one that blunts a guard does."""
        others = self._checks_of(callees) if line.function != self.function else []
        before = self.spent
        self._use(number, _CONFIRMING)
        trials = (trial for check in self.checks + others for trial in self._run(check, _failed))
        failed = next(filter(_failed, trials), None)
        if self._steps() <= _CONFIRMING and failed and failed.check in self.checks:
            self.witnesses.insert(1, failed)
        if failed or not set(reached) <= set(self._list(patching.blocks_reached)):
            return False
        self.spent = min(self.spent, before + int(self.budget / 4))  # leaves room for rival lines
        return True

    def _leaving_mistakes(self, numbers: list[int], edits: list[Any]) -> dict[int, str]:
        """Those edits after which the function answers exactly as one known mistake does."""
        record, function = self.suite.record, self.function
        known = {v: recorded_mistake(record, function, v) for v in record.variants(function)}
        witnesses = [witness for witness in self.witnesses if witness.run]
        fitting: dict[tuple[int, str], set[Variant]] = {}  # many edits give the same answer

        def fit(position: int, number: int | None) -> set[Variant]:
            mark = self.marks.get(-1 if number is None else number)
            if not (mark and witnesses[position] is self.witnesses[0]):
                return fit_anew(position, number)
            if (-1, mark) not in fitting:
                fitting[-1, mark] = fit_anew(position, number)
            return fitting[-1, mark]

        def fit_anew(position: int, number: int | None) -> set[Variant]:
            self._use(number, 10 * self.allowance)
            error = self._rerun(witness := witnesses[position], heard := list[Result]())
            self._steps()
            if error is None or not isinstance(error, AssertionError):
                return set() if error else set(known)
            if (key := (position, str(error))) not in fitting:
                self.spent += 3 * _PER_JUDGING * len(known)
                fitting[key] = {
                    v for v in known if not witness.error_with(_repeating(heard), known[v])
                }
            return fitting[key]

        if not (known and witnesses):
            return {}
        # After the cheapest come those that show both faults, since they turn most edits down.
        order = [0, *sorted(range(1, len(witnesses)), key=lambda place: bool(fit(place, None)))]
        found: dict[int, str] = {}
        seen: set[tuple[Any, str]] = set()
        for number in numbers:
            variants = set(known)
            for position in order:
                if variants:
                    variants &= fit(position, number) if self.spent < 1.2 * self.budget else set()
            place = edits[number][:2]
            variants = {v for v in variants if (place, v.id) not in seen}
            seen.update((place, variant.id) for variant in variants)
            if variants and len(ids := self._explaining(number, variants, known)) == 1:
                found[number] = ids.pop()
        return found

    def _explaining(
        self, number: int, variants: set[Variant], known: dict[Variant, Answerer]
    ) -> set[str]:
        self._use(number, _CONFIRMING)
        trials = [trial for check in self.checks for trial in self._run(check, lambda _: False)]
        evidence = Evidence(self.function, trials, self._answer, lambda *_: {})
        # Mending one of two faults spoils no case, but an edit that only hides them both may.
        spoils = any(
            t.outcome != "wrong" or (t.check, t.case) in self.passing for t in evidence.failed
        )
        if self._steps() > _CONFIRMING or spoils:
            return set()
        return {v.id for v in variants if evidence.left_over(known[v]) == frozenset()}

    def _run(self, check: Check, until: Callable[[Trial], bool]) -> list[Trial]:
        trials = self.session.run(check, self._answer, self.suite.reference, until)
        self.spent += _PER_ITEM * len(check.items) + _PER_JUDGING * len(trials)
        return trials

    def _answer(self, call: Call) -> Result:
        if not self.has_worker:
            return _NOT_ASKED
        self.spent += _PER_MESSAGE
        result = self.student(call)
        self.has_worker = not ends_worker(result)
        return result

    def _use(self, number: int | None, steps: int) -> bool:
        if not self.has_worker:
            self._start_worker()
        self.student.start_check(max(_CALL_SECONDS, steps * 1e-5))
        self.spent += _PER_EDIT
        return self._ours(patching.use, number, steps) is True

    def _start_worker(self) -> None:
        if self.lost_workers > _MAX_LOST_WORKERS:
            raise _GiveUp
        self.lost_workers, self.has_worker = self.lost_workers + 1, True
        self.student.start_function(self.function, alone=True)
        self.student.start_check()
        self._answer(Call(GET, (self.function.partition(".")[0],)))  # which loads its file
        self._ours(patching.list_edits, self.edited, self.provided)

    def _steps(self) -> int:
        """Since `_use`."""
        steps = self._ours(patching.steps_taken) if self.has_worker else 0
        if type(steps) is not int or steps < 0:
            raise _GiveUp
        self.spent += steps
        return steps

    def _list(self, function: Callable[..., Any], *arguments: Any) -> list[Any]:
        found = self._ours(function, *arguments)
        if type(found) is not list or not all(type(each) in (str, tuple) for each in found):
            raise _GiveUp
        return found

    def _ours(self, function: Callable[..., Any], *arguments: Any) -> Any:
        result = self._answer(Call(".__call__", (function, *arguments)))
        if not isinstance(result, Returned):
            raise _GiveUp
        return result.value


def _repeating(results: list[Result]) -> Answerer:
    remaining = iter(results)
    return lambda _: next(remaining, _NOT_ASKED)
