"""The folder that a batch writes, and what it keeps there so that a later run can go on."""

import contextlib
import itertools
import json
from collections.abc import Collection
from pathlib import Path
from typing import Any

from autograder.errors import UsageError
from autograder.files import digest, write_atomically

FORMAT = 1
GRADES, CANVAS, REPORT, RESULTS = "grades.csv", "canvas.csv", "report.html", "results"


class OutputFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._state = path / ".bellmark"
        self._graded = self._state / "graded"
        self._sheets = self._state / "sheets.json"
        if path.exists() and not path.is_dir():
            raise UsageError(f"{path} is a file. Give -o a folder.")
        ours = [path / name for name in (GRADES, CANVAS, REPORT, RESULTS)]
        theirs = [p for p in ours if p.is_file() or any(p.glob("*"))]
        if theirs and not self._state.is_dir():
            raise UsageError(
                f"{theirs[0]} was not written by `grade batch`, which would replace it. "
                "Move it away, or give -o another folder."
            )

    def claim(self, assignment: str) -> None:
        """A regrade replaces its own assignment's results, but never another's."""
        label = self._state / "assignment.json"
        if (owner := _read(label).get("name", assignment)) != assignment:
            raise UsageError(f"{self.path} holds the results of {owner}. Give -o another folder.")
        _write(label, {"name": assignment})

    def result_file(self, submission: str) -> Path:
        return self.path / RESULTS / f"{submission}.json"

    def recall(self, submission: str) -> dict[str, Any]:
        """What was last kept of this submission. Empty if nothing usable was."""
        return _read(self._graded / f"{submission}.json")

    def keep(self, submission: str, record: dict[str, Any]) -> None:
        _write(self._graded / f"{submission}.json", record)

    def keep_only(self, submissions: Collection[str]) -> None:
        """Removes what earlier runs wrote for other submissions, or left half written."""
        for record in list(self._graded.glob("*.json")):
            if record.stem not in submissions:
                self.result_file(record.stem).unlink(missing_ok=True)
                record.unlink()
        for folder in (self._graded, self.path / RESULTS):
            for draft in list(folder.glob(".*.draft")):
                draft.unlink(missing_ok=True)

    def write_sheet(self, name: str, content: bytes | None) -> Path | None:
        """Replaces or removes a CSV. One that someone edited is moved to the path returned."""
        path, aside = self.path / name, None
        written = _read(self._sheets)
        new = [digest(content)] if content else []
        old = [digest(path.read_bytes())] if path.is_file() else []
        if old and old[0] not in [*new, *written.get(name, [])]:
            names = (path.with_suffix(f".edited-{n}.csv") for n in itertools.count(1))
            aside = next(name for name in names if not name.exists())
            write_atomically(aside, path.read_bytes())
        # Both count as ours, so that a run which is killed between these steps misleads no other.
        _write(self._sheets, written | {name: old + new})
        if content:
            write_atomically(path, content)
        else:
            path.unlink(missing_ok=True)
        return aside


def _read(path: Path) -> dict[str, Any]:
    with contextlib.suppress(OSError, ValueError):
        record = json.loads(path.read_bytes())
        if isinstance(record, dict) and record.get("format") == FORMAT:
            return record
    return {}


def _write(path: Path, record: dict[str, Any]) -> None:
    write_atomically(path, json.dumps(record | {"format": FORMAT}))
