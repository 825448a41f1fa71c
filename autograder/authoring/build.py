"""The autograder zip that Gradescope runs."""

from pathlib import Path

from autograder.authoring import archive, pins
from autograder.authoring.freshness import require_fresh
from autograder.authoring.verify import check_do_nothing, check_reference, check_stubs
from autograder.course.layout import MANIFEST, PHASES, Assignment
from autograder.engine.grader import with_grader
from autograder.errors import CourseError


def require_gradable(assignment: Assignment) -> None:
    require_fresh(assignment)
    checks = (check_reference, check_stubs, lambda g: check_do_nothing(g, "returns None"))
    reference, stubs, nothing = with_grader(
        assignment, lambda grader: [check(grader) for check in checks], hidden=True
    )
    if any(reference.lost.values()):
        raise CourseError(
            f"The reference does not get full marks: it {reference.misses[0].rstrip('.')}. "
            f"Run `{assignment.command('local solution --hidden')}` to see why."
        )
    if stubs.misses:
        raise CourseError(
            f"The stubs should score 0, but what they leave {stubs.misses[0]}. "
            f"Move the markers in {assignment.solution}, or strengthen that check."
        )
    if nothing.misses:
        raise CourseError(
            f"A submission that only returns None {nothing.misses[0]}. Strengthen that check."
        )


def build(assignment: Assignment, output: Path) -> None:
    archive.require_replaceable(output)
    require_gradable(assignment)
    inside = f"course/assignments/{assignment.name}"
    files = archive.engine_files()
    for script in ("setup.sh", "run_autograder"):
        files[script] = (pins.IMAGE / script).read_text("utf-8").encode()  # LF, also on Windows
    files["python-version"] = assignment.manifest.python.encode()
    files["requirements.txt"] = pins.requirements(assignment).encode()
    files[f"{inside}/{MANIFEST}"] = (assignment.folder / MANIFEST).read_bytes()
    files |= archive.suite_files(assignment, PHASES, inside)
    unused = [assignment.solution / "alternatives", assignment.solution / "harmless_mutants.yaml"]
    files |= archive.files_under(assignment.solution, f"course/solution/{assignment.name}", unused)
    archive.write_zip(output, files)
