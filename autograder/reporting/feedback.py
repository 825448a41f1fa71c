"""What a student is told about a failure, in blocks that each medium lays out in its own way."""

import textwrap
from collections.abc import Iterator
from typing import Literal, NamedTuple

from autograder.engine.pictures import Figure
from autograder.engine.report import Failure, Finding, Frame, Picture, Report, Row, total
from autograder.engine.text import listing, number
from autograder.reporting.grid_text import WRONG, grid_lines

WIDTH = 80
MAX_PRINTED_LINES = 10
STATUS = {
    "passed": "passed",
    "excused": "charged elsewhere",
    "wrong": "wrong",
    "todo": "to do",
    "missing": "missing",
    "error": "error",
    "timeout": "too slow",
    "crashed": "crashed",
    "forbidden": "not allowed",
    "skipped": "skipped",
    "not-run": "not run",
    "fault": "grader's fault",
}


class Block(NamedTuple):
    """Prose is wrapped to fit. Code keeps its lines and indentation. A command is never cut."""

    heading: str
    text: str
    kind: Literal["prose", "code", "mistake", "verdict", "command", "picture"] = "prose"
    figure: Figure | None = None  # of a picture, whose text is its caption


def points(rows: list[Row]) -> str:
    return f"{total(r.score for r in rows):g}/{total(r.max_score for r in rows):g}"


def blocks_for(row: Row, report: Report, with_finding: bool = True) -> list[Block]:
    if row.outcome == "passed":
        return []
    if row.failure is None:
        return [Block("", "The run reached its overall time limit before this check.")]
    if row.outcome == "todo":
        return [Block("", todo_text(row, report))]
    blocks = list(_finding_blocks(row, row.finding)) if row.finding and with_finding else []
    if row.outcome == "excused":
        return blocks
    blocks += _failure_blocks(row, row.failure)
    if not row.mistakes and row.passing_kinds and row.failing_kinds and row.outcome == "wrong":
        kinds = (
            f"Fails on: {', '.join(row.failing_kinds)}.\nPasses on: {', '.join(row.passing_kinds)}."
        )
        blocks.append(Block("Kinds of case", kinds))
    if row.failure.call or row.failure.needs_replay:
        blocks.append(_debugging_block(row, row.failure, report))
    if row.outcome not in ("missing", "fault"):
        blocks.append(Block("Run it again", rerun_command(row, report), "command"))
    return blocks


def rerun_command(row: Row, report: Report) -> str:
    return report.command(row.function, row.phase == "hidden")


def loading_line(case: str, assignment_flag: str) -> str:
    names = [case, *assignment_flag.split(maxsplit=1)[1:]]
    return f"from autograder import load_case; case = load_case({', '.join(map(repr, names))})"


def _debugging_block(row: Row, failure: Failure, report: Report) -> Block:
    """Lines that need nothing before them, but a notebook's own cells."""
    in_notebook = not report.files.get(row.function, ".py").endswith(".py")
    assignment = [repr(name) for name in report.assignment_flag.split(maxsplit=1)[1:]]
    work = "__main__" if in_notebook else report.work
    where = [*assignment, *[f"work={work!r}"] * bool(work)]
    if failure.needs_replay:
        arguments = ", ".join([repr(row.number), repr(failure.case or None), *where])
        lines = ["from autograder import replay", f"print(replay({arguments}))"]
    else:
        *lines, call = failure.call.splitlines()
        name = call.lstrip("[").partition("(")[0]
        loaders = {}
        if not in_notebook:
            loaders["load_function"] = f"{name} = load_function({', '.join([repr(name), *where])})"
        if failure.case:
            arguments = ", ".join([repr(failure.case), *assignment])
            loaders["load_case"] = f"case = load_case({arguments})"
        imports = [f"from autograder import {', '.join(sorted(loaders))}"] * bool(loaders)
        lines = [*imports, *loaders.values(), *lines, f"print({call})"]
    place = "a cell of your notebook" if in_notebook else "Python"
    return Block(f"Debug it in {place}", "\n".join(lines), "command")


def picture_blocks(picture: Picture, case_shown: str) -> list[Block]:
    inputs = Block(f"Drawn below: {picture.case}", "\n".join(_packed(picture.inputs)), "code")
    return [*[inputs] * (picture.case != case_shown), picture_block(picture.figure)]


def picture_block(figure: Figure) -> Block:
    has_wrong = any(cell.wrong for grid in figure.grids for cell in grid.cells)
    caption = figure.caption + f" A {WRONG} marks what is wrong." * has_wrong
    return Block(figure.title, caption, "picture", figure)


def waiting_for(row: Row) -> str | None:
    """The unfinished function that this one calls, if it is not unfinished itself."""
    frames = row.failure.frames if row.failure and row.outcome == "todo" else []
    own = row.function.rpartition(".")[2]
    is_own = not frames or frames[-1].function in (own, "<module>")
    return None if is_own or (own[0].isupper() and len(frames) == 1) else frames[-1].function


def fails_through(row: Row) -> str | None:
    """The failing function that this one calls, if no mistake of its own is known."""
    finding = row.finding
    if finding and finding.calls_wrong and (finding.inherited or not finding.mistakes):
        return finding.calls_wrong[0]
    return None


def lines_text(lines: list[Frame]) -> str:
    """As in "line 4 or 9 of answers.py"."""
    files: dict[str, list[str]] = {}
    for line in lines:
        files.setdefault(line.file, []).append(str(line.line))
    return listing([f"line {listing(ns, 'or')} of {file}" for file, ns in files.items()], "or")


def todo_text(row: Row, report: Report) -> str:
    if needed := waiting_for(row):
        return f"To do: it calls {needed}, which is not written yet."
    return f"To do: write {row.function} in {report.files[row.function]}."


def _finding_blocks(row: Row, finding: Finding) -> Iterator[Block]:
    callees = listing(finding.calls_wrong)
    if finding.inherited:
        kept = " It is charged there, so this check keeps its points." * (row.outcome == "excused")
        named = f" ({listing(list(finding.mistakes))})" if finding.mistakes else ""
        text = f"The mistake{named} is in {callees}, which {row.function} calls.{kept}"
        yield Block("Look elsewhere first", text, "mistake")
        return
    for position, (mistake, message) in enumerate(finding.mistakes.items()):
        heading = ("Either", "Or")[position] if finding.either else "Likely mistake"
        if finding.constant is not None:
            message += f"\nIts answers fit the constant {number(finding.constant)}."
        yield Block(f"{heading}: {mistake}", message, "mistake")
    if finding.lines:
        quoted = [f"{line.line} | {line.code}" for line in finding.lines]
        place = "that line" if len(quoted) == 1 else "one of these lines"
        gain = f"{row.function} passes every public check"
        gain = "only a mistake that is named above remains" if finding.mistakes else gain
        text = f"With one small change to {place}, or to where it stands, {gain}."
        yield Block(f"Look at {lines_text(finding.lines)}", "\n".join([*quoted, text]), "mistake")
    if callees:
        text = f"{row.function} calls {callees}, which fails its own checks. Mend that first."
        yield Block("Look elsewhere first", text, "mistake")
    if finding.keeps_state:
        text = (
            "This case passes as a first call, and fails after others. Look for something that "
            "is kept between calls: a global, or a default argument such as a dict."
        )
        yield Block("It seems to remember earlier calls", text, "mistake")


def _failure_blocks(row: Row, failure: Failure) -> Iterator[Block]:
    if failure.inputs:
        kind = f" ({failure.kind})" if failure.kind else ""
        heading = f"Smallest failing case: {failure.case}{kind}" if failure.case else "The call"
        yield Block(heading, "\n".join(_packed(failure.inputs)), "code")
    if failure.steps:
        yield Block("What the check did", "\n".join(failure.steps), "code")
    yield Block("What went wrong", failure.message, "verdict")
    if failure.working:
        yield Block("By hand", failure.working, "code")
    if failure.frames:
        places: dict[tuple[str, int], Frame] = {}
        for frame in failure.frames:  # a comprehension has a frame of its own, on the same line
            places.setdefault((frame.file, frame.line), frame)
        lines = [f"{f.file}, line {f.line}, in {f.function}\n  {f.code}" for f in places.values()]
        yield Block(
            "Where it was" if row.outcome == "timeout" else "Where", "\n".join(lines), "code"
        )
    if printed := failure.prints.rstrip().splitlines():
        more = ["..."] if len(printed) > MAX_PRINTED_LINES else []
        kept = [line[:200] for line in printed[:MAX_PRINTED_LINES]]
        yield Block("It printed", "\n".join([*kept, *more]), "code")
    if failure.picture:
        yield from picture_blocks(failure.picture, failure.case)


def _packed(inputs: list[str]) -> list[str]:
    """Short arguments share a line."""
    lines: list[str] = []
    for text in inputs:
        joined = f"{lines[-1]},  {text}" if lines else "\n"
        if "\n" not in joined and len(joined) <= 70:
            lines[-1] = joined
        else:
            lines.append(text)
    return lines


def lines_of(block: Block, width: int, indent: str = "") -> list[str]:
    """The block's text, without its heading."""
    lines = []
    if block.figure:
        room = width - len(indent)
        lines = [(indent + line).rstrip() for line in grid_lines(block.figure, room)]
        if not lines:
            text = "It is too wide to draw here. `grade local --html FILE` has room for it."
            block = Block("", text)
    for line in block.text.splitlines():
        own = indent + line[: len(line) - len(line.lstrip())][: width // 2]
        runs_on = own + ("    " if block.kind == "code" else "")
        if len(indent + line) <= width or block.kind == "command":
            lines.append(indent + line)
        else:
            lines += textwrap.wrap(
                line.lstrip(), width, initial_indent=own, subsequent_indent=runs_on,
                break_on_hyphens=False,
            )  # fmt: skip
    return lines


def as_text(blocks: list[Block]) -> str:
    parts = [
        [block.heading, *lines_of(block, WIDTH, "  ")] if block.heading else lines_of(block, WIDTH)
        for block in blocks
    ]
    return "\n\n".join("\n".join(part) for part in parts)


def manual_text(report: Report) -> str:
    return f"Staff give up to {report.manual_points:g} more points when they read your work."
