"""One submission of an export: who sent it, when, and where its files are."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime

from autograder.course.layout import Assignment
from autograder.engine.submission.file_tree import FileTree, Refused
from autograder.engine.submission.submission import Submission, gather
from autograder.engine.text import printable
from autograder.reporting.class_results import Student


@dataclass
class Entry:
    name: str
    students: list[Student]
    files: Callable[[], FileTree]
    submitted: datetime | None = None
    marked_late: bool | None = None  # Canvas says whether, but not by how much
    old_score: float | None = None
    recorded_due: datetime | None = None  # the student's own, when Gradescope graded it
    rate_limited: bool = False
    absent: bool = False  # listed, but the export lacks its files
    notes: list[str] = field(default_factory=list)

    def read(self, assignment: Assignment) -> Submission:
        try:
            tree = self.files()
            if not tree.openers:
                raise Refused(" ".join(tree.notes) or "The submission is empty.")
            return gather(tree, assignment)
        except Refused as refusal:
            return Submission.refused(assignment, str(refusal))


def one_line(text: str) -> str:
    """A name from an export, safe to print, with accents composed as a keyboard types them."""
    return unicodedata.normalize("NFC", printable(text)).replace("\n", " ").strip()
