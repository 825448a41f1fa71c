"""The table of `grade local` while it is being filled in. Only a terminal shows it."""

import sys
import time
from typing import Any

from autograder.cli import console
from autograder.engine.report import Report
from autograder.reporting import terminal

_PATIENCE_SECONDS = 0.1  # a quicker run is spared the import of rich


class LiveTable:
    def __init__(self, report: Report) -> None:
        self._report, self._doing = report, ""
        self._due = time.monotonic() + _PATIENCE_SECONDS if sys.stdout.isatty() else None
        self._live: Any = None
        self._shown: list[terminal.Line] = []

    def update(self, report: Report, doing: str = "") -> None:
        self._report, self._doing = report, doing
        self.tick()

    def tick(self) -> bool:
        """False, as it serves for the grader's `cancelled`."""
        if self._due and time.monotonic() > self._due:
            lines = terminal.so_far(self._report, console.width(), self._doing)
            if lines != self._shown:
                self._draw(lines)
        return False

    def _draw(self, lines: list[terminal.Line]) -> None:
        from rich.console import Console
        from rich.live import Live
        from rich.text import Text

        if not self._live:
            # No refreshing thread: the grader forks, and a fork must not inherit a held lock.
            self._live = Live(
                console=Console(color_system="standard"), auto_refresh=False, transient=True,
                redirect_stdout=False, redirect_stderr=False,
            )  # fmt: skip
            self._live.start()
        self._shown, text = lines, "\n".join(console.styled(*line) for line in lines)
        self._live.update(Text.from_ansi(text), refresh=True)

    def close(self) -> None:
        if self._live:
            self._live.stop()
