"""A terminal that is drawn over in place. Through a pipe, each view follows the last instead."""

import sys

from rich.console import Console
from rich.control import Control
from rich.text import Text

from autograder.cli import console
from autograder.reporting.watch_view import View


class Screen:
    def __init__(self) -> None:
        self._terminal = Console(force_terminal=sys.stdout.isatty(), color_system="standard")
        self._page = self._terminal.screen(hide_cursor=False)
        self._view: View | None = None
        self._size = self._terminal.size
        self._in_place = False

    def __enter__(self) -> "Screen":
        if not self._terminal.is_dumb_terminal:
            self._page.__enter__()
            self._in_place = self._terminal.is_alt_screen
        return self

    def __exit__(self, *_: object) -> None:
        self._page.__exit__(None, None, None)

    def show(self, view: View) -> None:
        self._view, self._size = view, self._terminal.size
        if self._in_place:
            lines = view(console.width(), self._size.height)
            text = "\n".join(console.styled(*line) for line in lines)
            with self._terminal:  # one write, so that it does not flicker
                self._terminal.control(Control.home())
                self._page.update(Text.from_ansi(text))
        else:
            console.show([*view(console.width(), sys.maxsize), ("", "")])

    def show_in_passing(self, view: View, instead: str = "") -> None:
        """A view that is worth showing only where the next one will replace it."""
        if self._in_place:
            self.show(view)
        elif instead:
            console.show([(instead, ""), ("", "")])

    def refit(self) -> None:
        if self._in_place and self._view and self._terminal.size != self._size:
            self.show(self._view)
