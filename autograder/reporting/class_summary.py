"""Boils one submission's Report down to what the gradebook and the class report need."""

from typing import Any

import numpy as np

from autograder.engine.report import Failure, Report, Row, total
from autograder.engine.text import listing
from autograder.files import digest
from autograder.reporting.class_results import Marks
from autograder.reporting.feedback import STATUS, Block, blocks_for, lines_of, points

_WIDTH = 92  # of the report's feedback window, in characters


def marks_of(report: Report, problems: list[str]) -> Marks:
    """`problems` say why files could not be graded at all."""
    marks = Marks(None if report.has_fault else report.score)
    for function, rows in report.by_function().items():
        marks.points[function] = total(row.score for row in rows)
        if failing := [row for row in rows if not row.passed]:
            marks.outcomes[function] = failing[0].outcome
        for row in rows:
            for mistake in row.mistakes:
                places = marks.mistakes.setdefault(mistake, [])
                if row.finding and not row.finding.inherited and function not in places:
                    places.append(function)
        if answers := _unrecognised_answers(failing):
            marks.unrecognised[function] = answers
    marks.notes = list(dict.fromkeys([*problems, *report.notes]))
    if all(row.outcome == "todo" for row in report.rows):
        marks.notes.append("No function is written yet.")
    for outcome in ("timeout", "crashed", "fault"):
        if functions := list(
            dict.fromkeys(r.function for r in report.rows if r.outcome == outcome)
        ):
            marks.notes.append(f"{STATUS[outcome].capitalize()}: {listing(functions)}.")
    return marks


def _unrecognised_answers(failing: list[Row]) -> str | None:
    """A digest of the first wrong answer in each suite, unless something explains them."""
    if any(row.finding and (row.finding.mistakes or row.finding.calls_wrong) for row in failing):
        return None
    firsts = {row.phase: row for row in reversed(failing)}.values()
    answers = [
        (row.name, row.failure.case, _answer(row.failure))
        for row in firsts
        if row.outcome in ("wrong", "error") and row.failure and row.failure.inputs
    ]
    return digest(repr(answers).encode()) if answers else None


def _answer(failure: Failure) -> list[str]:
    """To five digits, so that the order of a sum makes no difference."""
    got = np.asarray(failure.facts.get("got", ""))
    if got.dtype.kind not in "biuf":
        return [failure.message]
    return [f"{value:.5g}" if abs(value) > 1e-7 else "0" for value in got.ravel().tolist()]


def feedback_of(report: Report) -> list[dict[str, Any]]:
    """For each function that lost points: its failing checks, and the first one in full."""
    feedback = []
    for function, rows in report.by_function().items():
        if failing := [row for row in rows if not row.passed]:
            first = next((row for row in failing if row.outcome == "fault"), failing[0])
            blocks = [(b.heading, _text_of(b), b.kind) for b in blocks_for(first, report)]
            if first.failure and first.failure.staff_detail:
                blocks.append(("For the staff", first.failure.staff_detail, "code"))
            feedback.append(
                {
                    "function": function,
                    "points": points(rows),
                    "status": STATUS[first.outcome],
                    "checks": [(row.title, row.phase, points([row])) for row in failing],
                    "blocks": blocks,
                }
            )
    return feedback


def _text_of(block: Block) -> str:
    """The browser wraps prose, and scrolls the rest."""
    is_prose = block.kind in ("prose", "mistake", "verdict")
    return block.text if is_prose else "\n".join(lines_of(block, _WIDTH))


def messages_of(report: Report) -> dict[str, str]:
    """What the student was told of each mistake that was named."""
    findings = [row.finding for row in report.rows if row.finding]
    return {mistake: text for finding in findings for mistake, text in finding.mistakes.items()}
