"""The screen of `grade local --watch`: one function in detail, cut down to fit the terminal."""

from collections.abc import Callable

from autograder.engine.report import Report, Row
from autograder.engine.text import printable
from autograder.reporting import terminal
from autograder.reporting.feedback import Block, rerun_command, todo_text, waiting_for
from autograder.reporting.terminal import Line, prose

View = Callable[[int, int], list[Line]]  # from a width and a height
Section = tuple[int, list[Line]]  # its rank, and its lines
WAITING = "Save to grade again. Ctrl-C quits."
# On a short screen, sections are left out in this order.
_EXTRAS, _PICTURE, _TABLE, _CASE, _WORKING, _PLACE, _ALWAYS = range(7)


def in_focus(report: Report, function: str = "") -> Row | None:
    """The first unfinished function, or one that it calls and that needs mending before it.

    `function` is taken for the first if it is unfinished, as earlier ones may not have run yet.
    """
    rows = {name: terminal.spokesman(rows) for name, rows in report.by_function().items()}
    unfinished = {name: row for name, row in rows.items() if not row.passed}
    row = unfinished.get(function) or next(iter(unfinished.values()), None)
    for _ in unfinished:  # bounded, as functions may call each other
        assert row
        causes = [waiting_for(row), *(row.finding.calls_wrong if row.finding else [])]
        rows_of_causes = (unfinished[cause] for cause in causes if cause in unfinished)
        row = next((cause for cause in rows_of_causes if cause.outcome != "not-run"), row)
    return row if row and row.outcome != "not-run" else None


def view(report: Report, finished: str = "", function: str = "", note: str | None = None) -> View:
    """`finished` says when the run ended. Without it, the run is still going."""

    def lines(width: int, height: int) -> list[Line]:
        sections, detailed = _sections(report, in_focus(report, function), width, bool(finished))
        sections += [(_CASE, [Line(), *prose(note, width, "yellow")])] if note else []
        footer = _footer(report, finished, width)
        if detailed and sum(len(section) for _, section in sections) + len(footer) > height:
            footer.insert(1, Line(f"In full: {rerun_command(detailed, report)}"))
        return [*_fitted(sections, height - len(footer)), *footer]

    return lines


def _fitted(sections: list[Section], room: int) -> list[Line]:
    kept, left = [], room
    for position, (rank, lines) in sorted(enumerate(sections), key=lambda pair: -pair[1][0]):
        if rank == _ALWAYS or len(lines) <= left:
            kept.append(position)
            left -= len(lines)
    return [line for position in sorted(kept) for line in sections[position][1]][: max(room, 1)]


def message_view(text: str) -> View:
    return lambda width, height: prose(printable(text), width, "yellow")


def _sections(
    report: Report, row: Row | None, width: int, finished: bool
) -> tuple[list[Section], Row | None]:
    """The sections, and the row whose failure they explain."""
    table = terminal.summary(report, width, "not run" if finished else "grading...")
    sections = [(_TABLE, [Line(report.title, "bold"), Line(), *table])]
    sections += [
        (_ALWAYS, [Line(), *prose(f"Note: {note}", width, "yellow")]) for note in report.notes
    ]
    if row and row.outcome == "todo":
        sections.append((_ALWAYS, [Line(), *prose(todo_text(row, report), width, "bold cyan")]))
        # There is room to spare, and the student may be working further down.
        failing = terminal.failures_to_explain(report)
        row = next((other for other in failing if other.outcome != "not-run"), None)
    if row is None or terminal.is_in_notes(row, report):
        return sections, None
    sections.append((_ALWAYS, list(terminal.failure_heading(row, width))))
    for block in terminal.explanation(row, report.by_function()[row.function], report):
        if block.heading != "Run it again":
            sections.append((_rank(block), list(terminal.block_lines([block], width))))
    return sections, row


def _rank(block: Block) -> int:
    if block.kind == "code":
        ranks = {"By": _WORKING, "Where": _PLACE, "It": _WORKING, "Drawn": _EXTRAS}
        return ranks.get(block.heading.partition(" ")[0], _CASE)  # by the heading's first word
    return {"mistake": _ALWAYS, "verdict": _ALWAYS, "picture": _PICTURE}.get(block.kind, _EXTRAS)


def _footer(report: Report, finished: str, width: int) -> list[Line]:
    if not finished:
        running = [f" {row.function}" for row in report.rows if row.outcome == "not-run"]
        return [Line(), Line(f"Grading{''.join(running[:1])}...", "bold")]
    functions = report.by_function().values()
    passing = sum(all(row.passed for row in rows) for rows in functions)
    done = passing == len(functions)
    tally = "Every check passes." if done else f"{passing} of {len(functions)} functions pass."
    return [
        Line(),
        *prose(f"{terminal.score_text(report)}. {tally}", width, "bold" + " green" * done),
        *prose(f"{finished} {WAITING}", width),
    ]
