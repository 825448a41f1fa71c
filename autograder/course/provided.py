"""The code and data that an assignment gives to students, and to every submission."""

from importlib.util import decode_source
from pathlib import Path

from autograder.course.cutting import cut
from autograder.course.layout import MANIFEST, Assignment
from autograder.errors import CourseError

MAX_FILES = 1000
MAX_BYTES = 100_000_000  # each worker gets a copy


def folder_of(assignment: Assignment) -> Path:
    """A handout keeps copies of its own, since students may edit those in student/."""
    return assignment.solution if assignment.solution.is_dir() else assignment.folder / "provided"


def provided_paths(assignment: Assignment) -> dict[str, Path]:
    """Each file, by its path from the students' folder."""
    folder, found = folder_of(assignment), {}
    for entry in assignment.manifest.provided:
        if not (top := folder / entry).exists():
            raise CourseError(
                f"{top} is missing, and {MANIFEST} lists it under `provided`. "
                "Put it there, or correct the name."
            )
        for path in [top, *sorted(top.rglob("*"))]:
            if any(part.startswith((".", "__pycache__")) for part in path.relative_to(top).parts):
                continue
            if path.resolve() != folder.resolve() / path.relative_to(folder):
                raise CourseError(f"{path} is a link, which could lead anywhere. Put a copy there.")
            if path.is_file() and not path.name.endswith(("~", ".bak", ".orig")):
                found[path.relative_to(folder).as_posix()] = path
    if len(found) > MAX_FILES or sum(path.stat().st_size for path in found.values()) > MAX_BYTES:
        raise CourseError(
            f"`provided` in {assignment.folder / MANIFEST} comes to more than {MAX_FILES:,} files "
            f"or {MAX_BYTES:,} bytes. Provide less."
        )
    return found


def provided_files(assignment: Assignment) -> dict[str, bytes]:
    return {name: path.read_bytes() for name, path in provided_paths(assignment).items()}


def spare_files(assignment: Assignment) -> dict[str, bytes]:
    """The stubs of files with nothing graded in them, for a submission that leaves them out."""
    files = [file for file, names in assignment.manifest.files.items() if not names]
    paths = filter(Path.is_file, (folder_of(assignment) / file for file in files))
    return {path.name: cut(decode_source(path.read_bytes()), path).encode() for path in paths}


def as_saved_anywhere(content: bytes) -> bytes:
    """Without what an editor or a checkout on Windows adds."""
    return content.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
