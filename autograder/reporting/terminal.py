"""The report of `grade local`: a line for each function, then the failures, then the score."""

from collections.abc import Iterator
from typing import NamedTuple

from autograder.engine.report import Report, Row, total
from autograder.engine.text import listing
from autograder.reporting.feedback import (
    STATUS,
    Block,
    blocks_for,
    lines_of,
    points,
    waiting_for,
)

MAX_FAILURES_SHOWN = 3
_COLOURS = {"passed": "green", "excused": "yellow", "todo": "cyan"}
_HEADING_STYLES = {"mistake": "bold yellow", "verdict": "bold red"}


class Line(NamedTuple):
    text: str = ""
    style: str = ""  # a colour, "bold", or both


def render(report: Report, width: int = 80) -> list[Line]:
    functions = report.by_function()
    lines = [Line(report.title, "bold"), Line(), *_summary(report, width)]
    for note in report.notes:
        lines += [Line(), *_prose(f"Note: {note}", width, "yellow")]
    failing = _failures_to_explain(report)
    for row in failing[:MAX_FAILURES_SHOWN]:
        lines += _failure(row, functions[row.function], report, width)
    if rest := [row.function for row in failing[MAX_FAILURES_SHOWN:]]:
        command = f"{report.rerun} -q {rest[0]}{report.assignment_flag}"
        text = f"Also failing: {listing(rest)}. For the details of one, run:"
        lines += [Line(), *_prose(text, width), Line(f"  {command}")]
    return [*lines, Line(), *_footer(report, width, bool(failing))]


def _prose(text: str, width: int, style: str = "") -> list[Line]:
    return [Line(line, style) for line in lines_of(Block("", text), width)]


def _first_failure(rows: list[Row]) -> Row:
    """The row that speaks for a function."""
    return min(rows, key=lambda row: (row.outcome != "fault", row.outcome == "passed", row.passed))


def _summary(report: Report, width: int) -> Iterator[Line]:
    functions = report.by_function()
    name_width = max(map(len, functions), default=0)
    for function, rows in functions.items():
        row = _first_failure(rows)
        status = STATUS[row.outcome]
        if needed := waiting_for(row):
            status = f"waiting for {needed}"
        elif row.finding and row.finding.inherited:
            status += f": see {row.finding.calls_wrong[0]}"
        elif row.finding and row.mistakes:
            status += f": {listing(row.mistakes, 'or' if row.finding.either else 'and')}"
        head = f"  {function:<{name_width}}  {points(rows):>7}  "
        first, *more = lines_of(Block("", status), max(width - len(head), 30))
        for text in [head + first, *(" " * len(head) + line for line in more)]:
            yield Line(text, _COLOURS.get(row.outcome, "red"))


def _failures_to_explain(report: Report) -> list[Row]:
    """One row a function, causes before their effects, and each shared message once."""
    rows = [_first_failure(rows) for rows in report.by_function().values()]
    failing = [row for row in rows if not row.passed and row.outcome != "todo"]
    alone = len(rows) == 1
    shown: dict[str, Row] = {}
    for row in sorted(failing, key=lambda row: bool(row.finding and row.finding.calls_wrong)):
        if alone or not (row.finding and row.finding.inherited):
            shared = row.failure and not row.failure.inputs and not row.failure.frames
            shown.setdefault(row.failure.message if row.failure and shared else row.name, row)
    return list(shown.values())


def _failure(row: Row, siblings: list[Row], report: Report, width: int) -> Iterator[Line]:
    blocks = blocks_for(row, report)
    if row.failure and any(row.failure.message in note for note in report.notes):
        return  # a syntax error, which the note has given
    hidden = " (hidden)" if row.phase == "hidden" else ""
    yield Line()
    yield Line(f"--- {row.function}{hidden} ".ljust(width, "-"), "bold")
    if row.outcome != "missing":
        count = f" It fails {row.failed_cases} of {row.cases} cases." if row.cases > 1 else ""
        yield from _prose(f"Check: {row.title}.{count}", width)
    others = [r.title for r in siblings if not r.passed and r.title != row.title]
    if others and row.outcome == "wrong":
        blocks.insert(-1, Block("Other checks that it fails", "\n".join(dict.fromkeys(others))))
    if row.failure and row.failure.staff_detail:
        blocks.append(Block("For staff", row.failure.staff_detail, "code"))
    for block in blocks:
        yield Line()
        if block.heading:
            yield from _prose(block.heading, width, _HEADING_STYLES.get(block.kind, "bold"))
        yield from map(Line, lines_of(block, width, "  "))


def _footer(report: Report, width: int, has_failures: bool) -> Iterator[Line]:
    hidden = [row for row in report.rows if row.phase == "hidden"]
    public = [row for row in report.rows if row.phase == "public"]
    parts = f" ({points(public)} public, {points(hidden)} hidden)" if hidden else ""
    style = "bold green" if all(row.passed for row in report.rows) else "bold"
    yield Line(f"Score: {points(report.rows)}{parts}", style)
    if report.ungraded_points:
        yield from _prose(
            f"Another {total([report.ungraded_points]):g} points of the assignment lie in hidden "
            "checks, which run when you submit.",
            width,
        )
    todo = next((r for r in report.rows if r.outcome == "todo" and not waiting_for(r)), None)
    if todo and not has_failures:
        word = "Next" if report.score else "Begin"
        yield Line()
        yield from _prose(f"{word}: write {todo.function} in {report.files[todo.function]}.", width)
        yield Line(f"Then run: {report.rerun} -q {todo.function}{report.assignment_flag}")
