"""One submission of an export: who sent it, when, and where its files are."""

import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from autograder.classroom.people import labels_of, perhaps_same
from autograder.engine.submission.file_tree import FileTree
from autograder.engine.text import printable
from autograder.reporting.class_results import Student

_TIMES = ("submitted", "recorded_due", "due")


class Ruling(NamedTuple):
    """What the late rule makes of a submission."""

    days: int | None = None  # None where there is no rule, or it cannot be applied
    percent: float = 0
    note: str = ""
    settled: bool = True


@dataclass
class Facts:
    """What is remembered of a submission, for the runs that are not given its export."""

    name: str  # also that of its files in the output folder
    students: list[Student]
    export: str = ""  # the path. Empty in results of the first release
    listed_as: str = ""  # its name there
    submitted: datetime | None = None
    marked_late: bool | None = None  # Canvas says whether, but not by how much
    attachment: int = 0  # the id of its newest file on Canvas, which grows with time
    old_score: float | None = None
    recorded_due: datetime | None = None  # the student's own, when Gradescope graded it
    due: datetime | None = None  # from --due
    rate_limited: bool = False
    absent: bool = False  # listed, but the export lacks its files
    notes: list[str] = field(default_factory=list)
    replaces: str = ""  # a note on the student's submission from an earlier export
    old_ruling: Ruling | None = None  # the first release kept this, and not the times

    def stored(self) -> dict[str, Any]:
        times = {key: _stored_time(getattr(self, key)) for key in _TIMES}
        people = {"students": [list(student) for student in self.students]}
        ruling = {"old_ruling": self.old_ruling and list(self.old_ruling)}
        return asdict(self) | times | people | ruling

    @classmethod
    def restored(cls, stored: dict[str, Any]) -> "Facts":
        times: dict[str, Any] = {key: _restored_time(stored[key]) for key in _TIMES}
        facts = cls(**stored | times)
        facts.students = [Student(*student) for student in facts.students]
        facts.old_ruling = facts.old_ruling and Ruling(*facts.old_ruling)
        return facts


@dataclass
class Entry:
    facts: Facts
    files: Callable[[], FileTree] | None  # None if only an earlier run had its export
    remarks: list[str] = field(default_factory=list)  # of this run, for the staff
    doubts: list[str] = field(default_factory=list)  # likewise, and they keep it from being final

    @property
    def name(self) -> str:
        return self.facts.name

    @property
    def students(self) -> list[Student]:
        return self.facts.students


class Directory:
    """Finds the submissions that may be a student's."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._index: dict[tuple[str, str], list[tuple[Student, Entry]]] = {}
        for entry in entries:
            for student in entry.students:
                for label in labels_of(student):
                    self._index.setdefault(label, []).append((student, entry))

    def entries_of(self, student: Student) -> list[Entry]:
        pairs = (pair for label in labels_of(student) for pair in self._index.get(label, []))
        found = {id(entry): entry for other, entry in pairs if perhaps_same(student, other)}
        return list(found.values())


def one_line(text: str) -> str:
    """A name from an export, safe to print, with accents composed as a keyboard types them."""
    return unicodedata.normalize("NFC", printable(text)).replace("\n", " ").strip()


def _stored_time(time: datetime | None) -> list[str] | None:
    """With its zone's name, as days that are added to it may cross a change of the clocks."""
    return [time.isoformat(), getattr(time.tzinfo, "key", "")] if time else None


def _restored_time(stored: list[str] | None) -> datetime | None:
    if not stored:
        return None
    time = datetime.fromisoformat(stored[0])
    return time.astimezone(ZoneInfo(stored[1])) if stored[1] else time
