"""Finding the course and its assignments, and the place of every file in one."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import autograder
from autograder.course.manifest import CourseSettings, Manifest
from autograder.course.schema import parse
from autograder.errors import CourseError, UsageError

Phase = Literal["public", "hidden"]
PHASES: tuple[Phase, ...] = ("public", "hidden")
MANIFEST = "assignment.yaml"
PACKAGE = Path(autograder.__file__).resolve().parent
# Where a wheel keeps the course that `grade init` copies. It holds solutions.
PACKAGED_COURSE = PACKAGE / "_course"


@dataclass(frozen=True)
class Assignment:
    course: Path
    name: str
    manifest: Manifest
    drafts: Path | None = None  # holds records that are being tried out before they are kept

    @property
    def folder(self) -> Path:
        return self.course / "assignments" / self.name

    @property
    def solution(self) -> Path:
        return self.course / "solution" / self.name

    @property
    def student(self) -> Path:
        return self.course / "student" / self.name

    def suite(self, phase: Phase) -> Path:
        return self.folder / phase

    def record(self, phase: Phase) -> Path:
        """A suite's cases and answers: one file, so that it is replaced in one step."""
        return (self.drafts or self.folder) / phase / "recorded.jsonl"

    @property
    def has_secrets(self) -> bool:
        """False in a handout."""
        return self.solution.exists() or self.suite("hidden").exists()

    def secrets(self) -> list[Path]:
        return secrets_of(self.course)

    def command(self, words: str) -> str:
        """A `grade` command line that acts on this assignment."""
        flag = "" if self.name == current_name(self.course) else f" -a {self.name}"
        return f"grade {words}{flag}"


def secrets_of(course: Path) -> list[Path]:
    """What no submission may read, for any assignment of the course."""
    paths = [course / "solution", *course.glob("assignments/*/hidden")]
    packaged = [PACKAGED_COURSE, PACKAGE.parent / "solution"]  # the second, in a checkout
    return [path for path in dict.fromkeys([*paths, *packaged]) if path.exists()]


def find_course(start: Path | None = None) -> Path:
    start = (start or Path.cwd()).resolve()
    for folder in [start, *start.parents]:
        if assignment_names(folder):
            return folder
    raise UsageError(
        f"No course here: neither {start} nor a folder above it holds assignments/. "
        "Change to the course's or the handout's folder, or start a course with `grade init DIR`."
    )


def assignment_names(course: Path) -> list[str]:
    return sorted(path.parent.name for path in course.glob(f"assignments/*/{MANIFEST}"))


def current_name(course: Path) -> str | None:
    settings = course / "assignments" / "course.yaml"
    if settings.exists():
        return parse(settings, CourseSettings).current
    names = assignment_names(course)
    return names[0] if len(names) == 1 else None


def load_assignment(name: str | None = None, course: Path | None = None) -> Assignment:
    course = find_course(course)
    names = assignment_names(course)
    chosen = name or current_name(course)
    if chosen not in names:
        problem = f"There is no assignment `{chosen}`" if chosen else "No assignment is current"
        raise CourseError(
            f"{problem} in {course / 'assignments'}. "
            f"Choose one with -a, or as `current` in course.yaml there: {', '.join(names)}."
        )
    assert chosen is not None
    return Assignment(course, chosen, parse(course / "assignments" / chosen / MANIFEST, Manifest))
