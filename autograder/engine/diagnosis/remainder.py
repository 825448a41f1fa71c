"""Finds the edits after which a function answers exactly as one known mistake does."""

import functools
from collections.abc import Hashable

from autograder.engine.calls.result import Answerer, Result
from autograder.engine.diagnosis.edited_code import (
    ALL_CHECKS,
    NOT_ASKED,
    PER_JUDGING,
    Edit,
    EditedCode,
)
from autograder.engine.diagnosis.evidence import Evidence
from autograder.engine.report import Frame
from autograder.engine.scoring import Trial
from autograder.engine.suite.record import Variant
from autograder.engine.suite.reference import recorded_mistake


class Remainder:
    def __init__(
        self, code: EditedCode, witnesses: list[Trial], passing: list[Trial], allowance: int
    ) -> None:
        """`witnesses` failed before any edit, and `passing` did not."""
        self.code, self.allowance = code, allowance
        self.witnesses = [witness for witness in witnesses if witness.run]
        self.passing = {(trial.check, trial.case) for trial in passing if trial.case}
        record, function = code.suite.record, code.function
        self.known = {v: recorded_mistake(record, function, v) for v in record.variants(function)}
        self._fitting: dict[Hashable, set[Variant]] = {}  # many edits give the same answer

    def after(
        self, edits: list[Edit], marks: dict[Edit, str], limit: float
    ) -> set[tuple[Frame, str]]:
        """Each such edit's line, with the mistake. `marks` are of answers to the first witness."""
        if not (self.known and self.witnesses):
            return set()
        # Those that show both faults turn most edits down.
        first, *rest = self.witnesses
        rest.sort(key=lambda witness: bool(self._fit(witness, None)))
        found, tried = set[tuple[Frame, str]](), set[tuple[Frame, str]]()
        for edit in (edit for edit in edits if self.code.spent < limit):
            if (key := marks.get(edit, edit)) not in self._fitting:
                self._fitting[key] = self._fit(first, edit)
            variants = {v for v in self._fitting[key] if (edit.line, v.id) not in tried}
            for witness in rest:
                variants = variants and variants & self._fit(witness, edit)
            tried.update((edit.line, variant.id) for variant in variants)
            if variants and len(ids := self._explaining(edit, variants)) == 1:
                found.add((edit.line, ids.pop()))
        # Where one line can leave either of two mistakes, an edit may have made the one it leaves.
        return found if len({line for line, _ in found}) == len(found) else set()

    def _fit(self, witness: Trial, edit: Edit | None) -> set[Variant]:
        """Those that may give its answer to this case."""
        self.code.use(edit, self.allowance)
        error, heard = self.code.rerun(witness)
        self.code.steps()
        if not isinstance(error, AssertionError):
            return set() if error else set(self.known)
        if (key := (witness, str(error))) not in self._fitting:
            self.code.spent += 3 * PER_JUDGING * len(self.known)
            again = functools.partial(_repeating, heard)
            self._fitting[key] = {
                v for v, mistake in self.known.items() if not witness.error_with(again(), mistake)
            }
        return self._fitting[key]

    def _explaining(self, edit: Edit, variants: set[Variant]) -> set[str]:
        code = self.code
        code.use(edit, ALL_CHECKS)
        trials = [trial for check in code.checks for trial in code.run(check, lambda _: False)]
        evidence = Evidence(code.function, trials, code.answer, lambda *_: {})
        # Mending one of two faults spoils no case, but an edit that only hides them both may.
        spoilt = (
            t.outcome != "wrong" or (t.check, t.case) in self.passing for t in evidence.failed
        )
        if code.steps() > ALL_CHECKS or any(spoilt):
            return set()
        return {v.id for v in variants if evidence.left_over(self.known[v]) == frozenset()}


def _repeating(results: list[Result]) -> Answerer:
    remaining = iter(results)
    return lambda _: next(remaining, NOT_ASKED)
