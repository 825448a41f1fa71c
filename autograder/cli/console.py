"""Printing, on terminals with or without colour and Unicode, and through pipes."""

import codecs
import contextlib
import io
import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import typer

from autograder.parallel import Progress

_IN_ASCII = {
    "γ": "gamma", "α": "alpha", "ε": "epsilon", "Π": "Pi", "Σ": "sum", "′": "'", "−": "-", "×": "*",
}  # fmt: skip


def prepare_streams() -> None:
    def spell_out(error: UnicodeError) -> tuple[str, int]:
        assert isinstance(error, UnicodeEncodeError)
        text = error.object[error.start : error.end]
        return "".join(_IN_ASCII.get(character, "?") for character in text), error.end

    codecs.register_error("spell_out", spell_out)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="spell_out")


def width() -> int:
    return max(40, min(shutil.get_terminal_size().columns, 100)) if sys.stdout.isatty() else 80


def _is_coloured() -> bool:
    return sys.stdout.isatty() and os.environ.get("TERM") != "dumb" and not os.getenv("NO_COLOR")


def styled(text: str, style: str) -> str:
    """A style is a colour, "bold", or both. "marked" colours only the entries that end in *."""
    if not (style and _is_coloured()):
        return text
    if style == "marked":
        return re.sub(r"[^\s|]+\*", lambda entry: styled(entry[0], "bold red"), text)
    return typer.style(text, fg=style.removeprefix("bold").strip() or None, bold="bold" in style)


def show(lines: Iterable[tuple[str, str]]) -> None:
    """Each line is a text and its style."""
    text = "\n".join(styled(*line) for line in lines)
    if _is_coloured():
        typer.echo(text)  # which knows how to colour a Windows console
    else:
        print(text, flush=True)


def say(text: str, style: str = "") -> None:
    """Prose, wrapped to fit."""
    show((line, style) for line in _wrapped(text))


def complain(text: str) -> None:
    print(f"Error: {text}", file=sys.stderr)


def _wrapped(text: str) -> list[str]:
    import textwrap

    options = {"break_long_words": False, "break_on_hyphens": False}
    return [
        line
        for paragraph in text.split("\n")
        for line in textwrap.wrap(paragraph, width(), **options) or [""]  # type: ignore[arg-type]
    ]


@contextlib.contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on a terminal, and a few plain lines elsewhere. Both go to standard error."""
    if not sys.stderr.isatty():

        def log(task: str, done: int, total: int) -> None:
            if total and (done == 0 or 4 * done // total > 4 * (done - 1) // total):
                print(f"{task}: {done}/{total}", file=sys.stderr, flush=True)

        yield log
        return
    from rich import progress
    from rich.console import Console

    columns = ("{task.description}", progress.BarColumn(), progress.MofNCompleteColumn())
    # No refreshing thread: the work forks, and a fork must not inherit a held lock.
    with progress.Progress(
        *columns, progress.TimeRemainingColumn(), console=Console(stderr=True), transient=True,
        auto_refresh=False, redirect_stdout=False, redirect_stderr=False,
    ) as bar:  # fmt: skip
        only = bar.add_task("Starting", total=None)

        def advance(task: str, done: int, total: int) -> None:
            if done == 0:
                bar.reset(only, total=total)
            bar.update(only, description=task, completed=done, total=total, refresh=True)

        yield advance


def size_of(path: Path) -> str:
    return f"{path.stat().st_size / 1000:,.0f} kB"
