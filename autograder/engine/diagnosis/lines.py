"""Points at the line: tries small edits of a failing function until its public checks pass."""

import contextlib
import math
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Literal

from autograder.engine.diagnosis.diagnosis import MAX_NAMED
from autograder.engine.diagnosis.edited_code import (
    ALL_CHECKS,
    PER_MESSAGE,
    Edit,
    EditedCode,
    GiveUp,
    has_failed,
)
from autograder.engine.diagnosis.remainder import Remainder
from autograder.engine.grader import Grader
from autograder.engine.report import Frame, Report
from autograder.engine.scoring import Trial
from autograder.engine.submission.submission import Submission
from autograder.sandbox import patching
from autograder.sandbox.client import OutOfTime
from autograder.sandbox.mends import FAR, LIKELY, POSSIBLE

MAX_LINES = 3
BUDGET = 1_000_000  # in steps, for a submission
_WALL_SECONDS = 60  # a backstop, as for code that sleeps
_FIRST_ALLOWANCE = 4000  # for an edit's first case, beyond twice what the unedited code takes
_SURVEY_ALLOWANCE = 75_000  # for each case, unedited
_AT_ONCE = 25  # edits whose answers the worker marks in one message
_MAX_WITNESSES = 6
Verdict = Literal["passed", "wrong", "error", "slow"]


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
    if not (grader.assignment.manifest.hints and (functions := report.unexplained())):
        return
    deadline = min(deadline, time.monotonic() + _WALL_SECONDS)
    student, left = grader.student_for(submission, trusted, secrets, deadline, cancelled), BUDGET
    with contextlib.closing(student), contextlib.suppress(OutOfTime):
        for position, function in enumerate(functions):
            code = EditedCode(grader.session, student, function)
            # A hint is never worth a failed run. Edited code may provoke a call that no record
            # holds, and the submission can make its worker say anything.
            with contextlib.suppress(Exception):
                lines, mistakes = _Search(code, left / (len(functions) - position), cancelled).run()
                for row in report.by_function()[function]:
                    if row.phase == "public" and row.finding:
                        # A copy, since the hidden suite's diagnosis reads the original.
                        row.finding = replace(row.finding, lines=lines, mistakes=mistakes)
            left = max(left - code.spent, BUDGET // 10)


class _Search:
    def __init__(self, code: EditedCode, budget: float, cancelled: Callable[[], bool]) -> None:
        self.code, self.budget, self.cancelled = code, budget, cancelled
        self.witnesses: list[Trial] = []  # failing cases, which turn most edits down cheaply
        self.passing: list[Trial] = []
        self.reached: list[str] = []  # the blocks that the unedited code ran
        self.callees: list[str] = []  # the other graded functions among them
        self.allowance = _FIRST_ALLOWANCE
        self.marks: dict[Edit, str] = {}  # of each edit's answer to the first witness
        self.verdicts: dict[str, Verdict] = {patching.OutOfSteps.__name__: "slow"}  # by mark
        self.lines: set[Frame] = set()
        self.still_wrong: list[Edit] = []

    def run(self) -> tuple[list[Frame], dict[str, str]]:
        """The lines, and any known mistakes that remain once one of them is mended."""
        code, edits = self.code, self._survey()
        with contextlib.suppress(GiveUp):  # what is found by then still holds
            for rank in (LIKELY, POSSIBLE, FAR):
                if not (self.lines and rank == FAR):
                    ranked = [edit for edit in edits if edit.rank == rank]
                    slow = self._try(ranked, self.allowance, self.budget)
                if rank == LIKELY and not self.lines:  # right code may take longer than wrong code
                    self._try(slow, 10 * self.allowance, code.spent + self.budget / 2)
        mistakes: dict[str, str] = {}
        if edits and not self.lines:
            remainder = Remainder(code, self.witnesses, self.passing, 10 * self.allowance)
            for line, id in sorted(
                remainder.after(self.still_wrong, self.marks, 1.2 * self.budget)
            ):
                self.lines.add(line)
                mistakes[id] = code.suite.record.message(id) or ""
        if len(mistakes) > MAX_NAMED:
            return [], {}
        return sorted(self.lines) if len(self.lines) <= MAX_LINES else [], mistakes

    def _survey(self) -> list[Edit]:
        """Runs the code as it is, for its cheapest failing cases and the code that they reach."""
        code, costs = self.code, dict[Trial, int]()
        seen: dict[Trial, bool] = {}  # and whether to stop there

        def note(trial: Trial) -> bool:
            if trial not in seen:
                steps = code.steps()
                code.use(None, _SURVEY_ALLOWANCE)
                if trial.outcome in ("wrong", "error", "timeout"):
                    costs[trial] = steps + PER_MESSAGE * len(trial.context.calls)
                seen[trial] = steps > _SURVEY_ALLOWANCE or has_enough()
            return seen[trial]

        def has_enough() -> bool:
            return bool(costs) and code.spent > self.budget / 8

        code.use(None, _SURVEY_ALLOWANCE)
        for check in (check for check in code.checks if not has_enough()):
            for last in code.run(check, note)[-1:]:
                note(last)
        self.passing = [trial for trial in seen if not has_failed(trial)]
        self.witnesses = sorted(costs, key=costs.__getitem__)[:_MAX_WITNESSES]
        if not self.witnesses:
            return []
        if (cost := costs[self.witnesses[0]]) < _SURVEY_ALLOWANCE:
            self.allowance += 2 * cost
        self.reached = code.ask(patching.blocks_reached)
        ran = set(code.ask(patching.functions_in, self.reached))
        # What another function's checks have accepted is not put in doubt.
        graded = code.session.assignment.manifest.functions
        self.callees = [name for name in graded if name in ran and name != code.function]
        return code.edits_of(sorted(ran - {*self.callees}, key=lambda n: (n != code.function, n)))

    def _try(self, edits: list[Edit], allowance: int, limit: float) -> list[Edit]:
        """Until `limit` is spent. Returns those that ran out of steps."""
        slow = []
        for start in range(0, len(edits), _AT_ONCE):
            if self.cancelled():
                raise OutOfTime
            if self.code.spent > limit or len(self.lines) > MAX_LINES:
                break
            some = [edit for edit in edits[start : start + _AT_ONCE] if edit.line not in self.lines]
            marks = {}
            if allowance == self.allowance:
                self.marks |= (marks := self.code.marks(some, self.witnesses[0], allowance))
            for edit in (e for e in some if self.code.spent <= limit and e.line not in self.lines):
                verdict = self._screen(edit, allowance, marks.get(edit))
                if verdict == "passed" and self._mends(edit):
                    self.lines.add(edit.line)
                elif verdict == "slow":
                    slow.append(edit)
                elif verdict == "wrong" and not edit.loses_code:
                    self.still_wrong.append(edit)
        return slow

    def _screen(self, edit: Edit, allowance: int, mark: str | None) -> Verdict:
        if mark and mark in self.verdicts:
            return self.verdicts[mark]
        for position, witness in enumerate(self.witnesses):
            allowed = allowance * (20 if position else 1)
            if not self.code.use(edit, allowed):
                return "error"
            error, heard = self.code.rerun(witness)
            if self.code.steps() > allowed:
                return "slow"
            if error:
                verdict: Verdict = "wrong" if isinstance(error, AssertionError) else "error"
                if mark and not position and len(heard) == 1:
                    self.verdicts[mark] = verdict
                return verdict
        return "passed"

    def _mends(self, edit: Edit) -> bool:
        """An edit must not pass by putting code out of reach, as one that blunts a guard does."""
        code, before = self.code, self.code.spent
        others = code.checks_of(self.callees) if edit.line.function != code.function else []
        code.use(edit, ALL_CHECKS)
        trials = (trial for check in code.checks + others for trial in code.run(check))
        failed = next(filter(has_failed, trials), None)
        if code.steps() <= ALL_CHECKS and failed and failed.check in code.checks:
            self.witnesses.insert(1, failed)
        if failed or not set(self.reached) <= set(code.ask(patching.blocks_reached)):
            return False
        code.spent = min(code.spent, before + int(self.budget / 4))  # leaves room for rival lines
        return True
