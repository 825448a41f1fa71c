"""Boils one submission's Report down to what the gradebook and the class report need."""

import re
from typing import Any

import numpy as np

from autograder.engine.report import Failure, Report, Row, total
from autograder.engine.text import listing
from autograder.files import digest
from autograder.reporting.class_results import Marks, Standing
from autograder.reporting.feedback import STATUS, Block, blocks_for, lines_of, points
from autograder.reporting.grid_text import grid_lines

_WIDTH = 92  # of the report's feedback window, in characters
_WIDEST_PICTURE = 400
_SYNTAX_ERROR = re.compile(r"\b(Syntax|Indentation|Tab)Error\b|is not UTF-8 text")


def marks_of(report: Report, problems: list[str]) -> Marks:
    """`problems` say why files could not be graded at all."""
    marks = Marks(None if report.has_fault else report.score, missing_files=bool(problems))
    marks.syntax_error = has_syntax_error(report.notes)
    for function, rows in report.by_function().items():
        marks.points[function] = total(row.score for row in rows)
        if failing := [row for row in rows if not row.passed]:
            marks.outcomes[function] = list(dict.fromkeys(row.outcome for row in failing))
            if not _is_explained(failing, problems):
                marks.unexplained.append(function)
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


def has_syntax_error(notes: list[str]) -> bool:
    return any(map(_SYNTAX_ERROR.search, notes))


def _is_explained(failing: list[Row], problems: list[str]) -> bool:
    """By a known mistake, by a function that this one calls, or by another word for attention."""

    def has_its_own_word(row: Row) -> bool:
        message = row.failure.message if row.failure else ""
        is_syntax = row.outcome == "error" and has_syntax_error([message])
        is_syntax &= not (row.failure and row.failure.frames)  # as from the student's own eval
        is_missing = row.outcome == "missing" and any(problem in message for problem in problems)
        return row.outcome in ("todo", "fault") or is_syntax or is_missing

    return _is_recognised(failing) or all(map(has_its_own_word, failing))


def _is_recognised(failing: list[Row]) -> bool:
    return any(row.finding and (row.finding.mistakes or row.finding.calls_wrong) for row in failing)


def _unrecognised_answers(failing: list[Row]) -> str | None:
    """A digest of the first wrong answer in each suite, unless something explains them."""
    if _is_recognised(failing):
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
            first = min(failing, key=lambda r: (r.outcome != "fault", r.visibility == "hidden"))
            blocks = [(b.heading, _text_of(b), b.kind) for b in blocks_for(first, report)]
            if first.failure and first.failure.staff_detail:
                blocks.append(("For the staff", first.failure.staff_detail, "code"))
            feedback.append(
                {
                    "function": function,
                    "points": points(rows),
                    "status": STATUS[first.outcome],
                    "checks": [
                        (row.title, row.phase, points([row]), row.outcome, row.visibility)
                        for row in failing
                    ],
                    "blocks": blocks,
                    # Whether the blocks are kept from the student even when scores are published.
                    "withheld": first.visibility == "hidden" or first.outcome == "fault",
                }
            )
    return feedback


def _text_of(block: Block) -> str:
    """The browser wraps prose, and scrolls the rest. An empty line parts a picture's grids."""
    if block.figure and (beside := grid_lines(block.figure, _WIDEST_PICTURE)):
        stacked = grid_lines(block.figure, max(map(len, beside)) - 1) or beside
        return "\n".join([*stacked, "", block.text])
    is_prose = block.kind in ("prose", "mistake", "verdict")
    return block.text if is_prose else "\n".join(lines_of(block, _WIDTH))


def results_with_rules(document: dict[str, Any], standing: Standing) -> dict[str, Any]:
    """The submission's results.json, with the score that counts and the reasons for it."""
    raw_score, extra = standing.marks.raw_score, dict(document["extra_data"])
    notes = standing.score_notes
    if standing.score != raw_score:
        extra["raw_score"] = raw_score
        notes = notes or standing.notes[:1]  # the rate limit's
    if standing.adjustments:
        extra |= {
            "raw_score": raw_score,
            "adjustments": [a._asdict() for a in standing.adjustments],
        }
    output = "\n\n".join([document["output"], *notes])
    return document | {"score": standing.score, "output": output, "extra_data": extra}


def messages_of(report: Report) -> dict[str, str]:
    """What the student was told of each mistake that was named."""
    findings = [row.finding for row in report.rows if row.finding]
    return {mistake: text for finding in findings for mistake, text in finding.mistakes.items()}
