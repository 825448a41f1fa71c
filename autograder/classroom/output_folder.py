"""The folder that a batch writes, and what it keeps there so that a later run can go on."""

import contextlib
import itertools
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import filelock

from autograder.errors import UsageError
from autograder.files import digest, write_atomically

FORMAT = 1
GRADES, CANVAS, REPORT = "grades.csv", "canvas.csv", "report.html"
RESULTS, FEEDBACK, WORK, SET_ASIDE = "results", "feedback", "work", "set-aside"

Record = dict[str, Any]


class OutputFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._state = path / ".bellmark"
        self._graded = self._state / "graded"
        if path.exists() and not path.is_dir():
            raise UsageError(f"{path} is a file. Give -o a folder.")
        # The first release wrote fewer folders, and a TA may have made these beside its results.
        names = [] if self.setting("folders") else [FEEDBACK, WORK, SET_ASIDE]
        names += [] if self._state.is_dir() else [GRADES, CANVAS, REPORT, RESULTS]
        theirs = [p for p in (path / name for name in names) if p.is_file() or any(p.glob("*"))]
        if theirs and not self.setting("folders"):  # or else another run has just begun here
            raise UsageError(
                f"{theirs[0]} was not written by `grade batch`, which would replace it. "
                "Move it away, or give -o another folder."
            )

    @contextlib.contextmanager
    def claimed(self, assignment: str, waiting: Callable[[], None]) -> Iterator[None]:
        """For one run at a time, and for one assignment. The lock ends with its process."""
        self._state.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(self._state / "lock")
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            waiting()
            lock.acquire()
        try:
            if (owner := self.setting("assignment").get("name", assignment)) != assignment:
                raise UsageError(
                    f"{self.path} holds the results of {owner}. Give -o another folder."
                )
            self.remember("assignment", {"name": assignment})
            self.remember("folders", {"ours": [RESULTS, FEEDBACK, WORK, SET_ASIDE]})
            for folder in (self._graded, *(self.path / f for f in (RESULTS, FEEDBACK, WORK))):
                for draft in list(folder.glob(".*.draft")):  # of a run that was killed
                    draft.unlink()
            yield
        finally:
            lock.release()

    def setting(self, name: str) -> Record:
        path = self._state / f"{name}.json"
        if (record := _read(path)) is None:
            raise UsageError(
                f"{path} is damaged. Remove it, and give any --extensions and --adjust again."
            )
        return record

    def remember(self, name: str, record: Record) -> None:
        _write(self._state / f"{name}.json", record)

    def result_file(self, submission: str) -> Path:
        return self.path / RESULTS / f"{submission}.json"

    def feedback_file(self, submission: str) -> Path:
        return self.path / FEEDBACK / f"{submission}.html"

    def work_file(self, submission: str) -> Path:
        return self.path / WORK / f"{submission}.zip"

    def _record_file(self, submission: str) -> Path:
        return self._graded / f"{submission}.json"

    def submissions(self) -> list[str]:
        """The names of all that have a record."""
        names = sorted(path.stem for path in _children(self._graded) if path.suffix == ".json")
        if any("\udc80" <= letter <= "\udcff" for name in names for letter in name):
            raise UsageError(
                f"This locale cannot spell the names in {self.path}. Set PYTHONUTF8=1."
            )
        return names

    def recall(self, submission: str) -> Record:
        """What was last kept of this submission. Empty if nothing was, or that is damaged."""
        return _read(self._record_file(submission)) or {}

    def keep(self, submission: str, record: Record) -> None:
        _write(self._record_file(submission), record)

    def set_aside(self, submission: str, about: Record) -> str:
        """Moves all that there is of a submission out of the gradebook. Returns where to."""
        names = (f"{submission}.{n}" for n in itertools.count(1))
        folder = next(f for name in names if not (f := self.path / SET_ASIDE / name).exists())
        _write(folder / "about.json", about)
        for path, name in [
            (self.result_file(submission), "results.json"),
            (self.feedback_file(submission), "feedback.html"),
            (self.work_file(submission), "work.zip"),
            (self._record_file(submission), "record.json"),
        ]:
            if path.exists():
                path.replace(folder / name)
        return f"{SET_ASIDE}/{folder.name}"

    def those_set_aside(self) -> dict[str, Record]:
        """What `set_aside` was told of each, by where it is."""
        folders = (folder for folder in _children(self.path / SET_ASIDE) if folder.is_dir())
        found = {f"{SET_ASIDE}/{f.name}": _read(f / "about.json") for f in folders}
        return {place: about for place, about in found.items() if about}

    def is_edited(self, sheet: str) -> bool:
        path = self.path / sheet
        ours = self.setting("sheets").get(sheet, [])
        return path.is_file() and digest(path.read_bytes()) not in ours

    def write_sheet(self, name: str, content: bytes | None) -> Path | None:
        """Replaces or removes a CSV. One that someone edited is moved to the path returned."""
        path, aside = self.path / name, None
        new = [digest(content)] if content else []
        old = [digest(path.read_bytes())] if path.is_file() else []
        if old != new and self.is_edited(name):
            names = (path.with_suffix(f".edited-{n}.csv") for n in itertools.count(1))
            aside = next(name for name in names if not name.exists())
            write_atomically(aside, path.read_bytes())
        # Both count as ours, so that a run which is killed between these steps misleads no other.
        self.remember("sheets", self.setting("sheets") | {name: old + new})
        if content:
            write_atomically(path, content)
        else:
            path.unlink(missing_ok=True)
        return aside


def write_if_changed(path: Path, text: str) -> None:
    content = text.encode(errors="backslashreplace")
    if not path.is_file() or path.read_bytes() != content:
        write_atomically(path, content)


def _children(folder: Path) -> list[Path]:
    """Unlike `glob`, this does not take a folder that cannot be read for an empty one."""
    return list(folder.iterdir()) if folder.exists() else []


def _read(path: Path) -> Record | None:
    """Empty if there is no such file, and None if it is damaged."""
    try:
        record = json.loads(path.read_bytes())
    except FileNotFoundError:
        return {}
    except ValueError:
        return None
    if isinstance(record, dict) and record.get("format", FORMAT) != FORMAT:
        raise UsageError(f"{path} was written by a newer Bellmark. Upgrade, or use another -o.")
    return record if isinstance(record, dict) else None


def _write(path: Path, record: Record) -> None:
    write_atomically(path, json.dumps(record | {"format": FORMAT}))
