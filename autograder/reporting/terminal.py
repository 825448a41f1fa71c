"""The report of `grade local`: what to do first, a line a function, the failures, the score."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from autograder.engine.report import Report, Row, total
from autograder.engine.text import listing
from autograder.reporting.feedback import (
    STATUS,
    Block,
    blocks_for,
    fails_through,
    lines_of,
    lines_text,
    manual_text,
    picture_blocks,
    points,
    waiting_for,
)

MAX_FAILURES_SHOWN = 3
MARKED = "marked"  # the style of a picture's lines, in which only what is wrong has a colour
_COLOURS = {"passed": "green", "excused": "yellow", "todo": "cyan", "not-run": ""}
_HEADING_STYLES = {"mistake": "bold yellow", "verdict": "bold red"}


class Line(NamedTuple):
    text: str = ""
    style: str = ""  # a colour, "bold", or both


def render(report: Report, width: int = 80) -> list[Line]:
    functions = report.by_function()
    lines = [Line(report.title, "bold"), Line()]
    if step := first_step(report):
        lines += [*prose(step, width, "bold yellow"), Line()]
    lines += summary(report, width)
    for note in report.notes:
        lines += [Line(), *prose(f"Note: {note}", width, "yellow")]
    failing = failures_to_explain(report)
    for row in failing[:MAX_FAILURES_SHOWN]:
        if not is_in_notes(row, report):
            lines += failure_heading(row, width)
            lines += block_lines(explanation(row, functions[row.function], report), width)
    if rest := failing[MAX_FAILURES_SHOWN:]:
        command = report.command(rest[0].function, rest[0].phase == "hidden")
        names = listing([row.function for row in rest])
        text = f"Also failing: {names}. For the details of one, run:"
        lines += [Line(), *prose(text, width), Line(f"  {command}")]
    return [*lines, Line(), *_footer(report, width, bool(failing))]


def so_far(report: Report, width: int, doing: str = "") -> list[Line]:
    """While grading goes on. `doing` is what comes after the scores."""
    waiting = next((row for row in report.rows if row.outcome == "not-run"), None)
    state = f"Grading {waiting.function}..." if waiting else f"{score_text(report)}. {doing}"
    table = summary(report, width, "")
    return [Line(report.title, "bold"), Line(), *table, Line(), Line(state, "bold")]


def first_step(report: Report) -> str:
    """The one thing to do now."""
    if not (row := next(iter(failures_to_explain(report)), None)):
        if not (todo := next_to_write(report)):
            return ""
        word = "Next" if report.score else "Begin"
        return f"{word}: write {todo.function} in {report.files[todo.function]}."
    if row.outcome in ("fault", "not-run", "skipped") or not row.failure:
        return ""
    if callee := fails_through(row):
        return f"Fix first: {callee}, which {row.function} calls."
    if row.mistakes:
        why = f"It looks like {_mistakes_text(row)}."
    elif places := row.lines or row.failure.frames[-1:]:
        why = f"Look at {lines_text(places)}."
    else:
        why = row.failure.message.partition("\n")[0][:200]
    return f"Fix first: {row.function}. {why}"


def prose(text: str, width: int, style: str = "") -> list[Line]:
    return [Line(line, style) for line in lines_of(Block("", text), width)]


def spokesman(rows: list[Row]) -> Row:
    """The row that speaks for a function: of those that fail alike, that of the smallest case."""
    first = min(rows, key=lambda row: (row.outcome != "fault", row.outcome == "passed", row.passed))
    if first.outcome not in ("wrong", "error"):
        return first
    alike = [row for row in rows if (row.outcome, row.phase) == (first.outcome, first.phase)]
    return min(alike, key=lambda row: (row.failure and row.failure.size) or math.inf)


def status_text(row: Row) -> str:
    status = STATUS[row.outcome]
    if needed := waiting_for(row):
        return f"waiting for {needed}"
    if callee := fails_through(row):
        return f"{status}: see {callee}"
    if row.mistakes:
        return f"{status}: {_mistakes_text(row)}"
    numbers = listing([str(line.line) for line in row.lines], "or")
    return f"{status}: look at line {numbers}" if numbers else status


def _mistakes_text(row: Row) -> str:
    return listing(row.mistakes, "or" if row.finding and row.finding.either else "and")


def count_text(row: Row) -> str:
    return f" It fails {row.failed_cases} of {row.cases} cases." if row.cases > 1 else ""


def score_text(report: Report) -> str:
    hidden = [row for row in report.rows if row.phase == "hidden"]
    public = [row for row in report.rows if row.phase == "public"]
    parts = f" ({points(public)} public, {points(hidden)} hidden)" if hidden else ""
    return f"Score: {points(report.rows)}{parts}"


def ungraded_text(report: Report) -> str:
    return (
        f"Another {total([report.ungraded_points]):g} points of the assignment lie in hidden "
        "checks, which run when you submit."
    )


def next_to_write(report: Report) -> Row | None:
    return next((r for r in report.rows if r.outcome == "todo" and not waiting_for(r)), None)


def summary(report: Report, width: int, not_run: str = STATUS["not-run"]) -> Iterator[Line]:
    functions = report.by_function()
    name_width = max(map(len, functions), default=0)
    for function, rows in functions.items():
        row = spokesman(rows)
        head = f"  {function:<{name_width}}  {points(rows):>7}  "
        status = not_run if row.outcome == "not-run" else status_text(row)
        first, *more = lines_of(Block("", status), max(width - len(head), 30)) or [""]
        for text in [head + first, *(" " * len(head) + line for line in more)]:
            yield Line(text.rstrip(), _COLOURS.get(row.outcome, "red"))


def failures_to_explain(report: Report) -> list[Row]:
    """One row a function, causes before their effects, and each shared message once."""
    rows = [spokesman(rows) for rows in report.by_function().values()]
    failing = [row for row in rows if not row.passed and row.outcome != "todo"]
    causes = {row.function for row in failing}
    own = [row for row in failing if fails_through(row) not in causes]
    shown: dict[str, Row] = {}
    # Functions that call each other may all fail through one another.
    for row in sorted(own or failing, key=_lateness):
        shared = row.failure and not row.failure.inputs and not row.failure.frames
        shown.setdefault(row.failure.message if row.failure and shared else row.name, row)
    return list(shown.values())


def _lateness(row: Row) -> tuple[bool, bool]:
    """Work that was begun comes before work that was not sent."""
    return row.outcome == "missing", bool(row.finding and row.finding.calls_wrong)


def is_in_notes(row: Row, report: Report) -> bool:
    """As a syntax error is."""
    return bool(row.failure and any(row.failure.message in note for note in report.notes))


def failure_heading(row: Row, width: int) -> Iterator[Line]:
    hidden = " (hidden)" if row.phase == "hidden" else ""
    yield Line()
    yield Line(f"--- {row.function}{hidden} ".ljust(width, "-"), "bold")
    if row.outcome != "missing":
        yield from prose(f"Check: {row.title}.{count_text(row)}", width)


def explanation(row: Row, siblings: list[Row], report: Report) -> list[Block]:
    """The row's feedback, with what the function's other checks add to it."""
    blocks = blocks_for(row, report)
    commands = [block for block in blocks if block.kind == "command"]
    blocks = [block for block in blocks if block.kind != "command"]
    others = [r.title for r in siblings if not r.passed and r.title != row.title]
    if others and row.outcome == "wrong":
        blocks.append(Block("Other checks that it fails", "\n".join(dict.fromkeys(others))))
        pictures = [r.failure.picture for r in siblings if r.failure and r.failure.picture]
        if pictures and not any(block.figure for block in blocks):
            blocks += picture_blocks(pictures[0], "")
    if row.failure and row.failure.staff_detail:
        commands.append(Block("For staff", row.failure.staff_detail, "code"))
    return [*blocks, *commands]


def block_lines(blocks: list[Block], width: int) -> Iterator[Line]:
    for block in blocks:
        yield Line()
        if block.heading:
            yield from prose(block.heading, width, _HEADING_STYLES.get(block.kind, "bold"))
        for text in lines_of(block, width, "  "):
            yield Line(text, MARKED if block.figure else "")


def _footer(report: Report, width: int, has_failures: bool) -> Iterator[Line]:
    style = "bold green" if all(row.passed for row in report.rows) else "bold"
    yield Line(score_text(report), style)
    if report.ungraded_points:
        yield from prose(ungraded_text(report), width)
    if report.manual_points:
        yield from prose(manual_text(report), width)
    todo = next_to_write(report)
    if todo and not has_failures:
        yield Line()
        yield Line(f"Write {todo.function}. Then run: {report.command(todo.function)}")
