"""Notices that the work, or the assignment's own files, have changed.

Contents decide. A file event only says when to look, so it does not matter how an editor saves.
"""

import contextlib
import os
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import watchfiles

from autograder.cli.work import Work
from autograder.engine.submission.file_tree import is_clutter
from autograder.engine.submission.submission import Submission
from autograder.errors import UsageError

_QUIET_MS = 15  # after a save's last write
_LOOK_ANYWAY_SECONDS = 0.4  # shared and network folders send no events


class Saved(NamedTuple):
    submission: Submission | str  # or why there is none
    course: frozenset[tuple[str, int, int]]


class Saves:
    def __init__(self, work: Work) -> None:
        self.work = work
        self._stirred = threading.Event()
        path = work.path.resolve()
        places = [(path, True) if path.is_dir() else (path.parent, False)]
        for place in [*places, (work.assignment.folder, True)]:
            threading.Thread(target=self._listen, args=place, daemon=True).start()
        self.look()

    def look(self) -> Saved:
        self._stirred.clear()  # first, so that a save during the reading is looked at again
        started = time.monotonic()
        course = frozenset(self._course_files())
        try:
            self._saved = Saved(self.work.read(), course)
        except UsageError as error:
            self._saved = Saved(str(error), course)
        now = time.monotonic()
        self._due = now + max(_LOOK_ANYWAY_SECONDS, 10 * (now - started))  # a notebook can be huge
        return self._saved

    def latest(self, wait: bool = False) -> Saved:
        """Cheap while nothing stirs."""
        left = self._due - time.monotonic()
        if wait:
            self._stirred.wait(max(left, 0))
        return self.look() if wait or left < 0 or self._stirred.is_set() else self._saved

    def _listen(self, folder: Path, recursive: bool) -> None:
        with contextlib.suppress(OSError, RuntimeError):  # looking anyway still finds each save
            for _ in watchfiles.watch(
                folder, watch_filter=None, step=_QUIET_MS, debounce=200, recursive=recursive
            ):
                self._stirred.set()

    def _course_files(self) -> Iterator[tuple[str, int, int]]:
        work = self.work
        written = {os.path.realpath(file) for file in (work.json_file, work.html_file) if file}
        for root in (work.assignment.folder, work.assignment.solution):
            for folder, folders, names in os.walk(root):
                folders[:] = [name for name in folders if not is_clutter(name)]
                paths = {os.path.join(folder, name) for name in names if not is_clutter(name)}
                for path in paths - written:
                    with contextlib.suppress(OSError):
                        status = os.stat(path)
                        yield path, status.st_mtime_ns, status.st_size
