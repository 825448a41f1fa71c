"""Which Bellmark made a course, and which Python grades it, beside the ones that are running."""

import sys
from pathlib import Path

from autograder import __version__
from autograder.course.manifest import Manifest

# A file of its own, since an older Bellmark refuses a key that it does not know.
MADE_BY = "assignments/bellmark-version.txt"
_BEFORE_IT_WAS_RECORDED = "0.1.0"


def bellmark_note(course: Path) -> str | None:
    path = course / MADE_BY
    made_by = path.read_text("utf-8-sig", "replace") if path.is_file() else _BEFORE_IT_WAS_RECORDED
    if __version__ in made_by.split():
        return None
    return (
        f"This course is for Bellmark {made_by.strip()[:20]}, and this is {__version__}. To move "
        "it, follow the changelog's upgrade steps, run `grade verify`, and write "
        f"{__version__} in {MADE_BY}."
    )


def python_note(manifest: Manifest) -> str | None:
    """An older Python needs no note: what runs on it runs on Gradescope's too."""
    theirs, (major, minor) = manifest.python_version, sys.version_info[:2]
    if (major, minor) <= tuple(map(int, theirs.split("."))):
        return None
    return (
        f"This is Python {major}.{minor}, but Gradescope runs Python {theirs}. "
        f"Use nothing that is newer than {theirs}, or it will fail there."
    )
