"""Whether the records and the stubs still follow from the manifest and the solution."""

from autograder.authoring.recording import calls_asked, inputs_fingerprints
from autograder.authoring.stubs import make_stubs, student_files
from autograder.course.layout import PHASES, Assignment, Phase
from autograder.course.provided import as_saved_anywhere
from autograder.engine.suite.record import Record
from autograder.engine.suite.reference import agree
from autograder.errors import CourseError, UsageError
from autograder.files import digest

_CAUSES = {
    "recipes": "assignment.yaml, recipes.py or own_cases.yaml asks for other cases",
    "solution": "the solution has changed since it was recorded",
    "mistakes": "the known mistakes have changed since it was recorded",
}


def require_solution(assignment: Assignment) -> None:
    if not assignment.solution.is_dir():
        raise UsageError(
            f"This command is for course staff: it needs {assignment.solution}, which is not here."
        )


def phases_of(assignment: Assignment) -> list[Phase]:
    return [phase for phase in PHASES if phase == "public" or assignment.suite(phase).is_dir()]


def stale_record(assignment: Assignment, phase: Phase) -> str | None:
    """Why the suite's record is out of date, if it is."""
    if not assignment.record(phase).exists():
        return "it is missing"
    record = Record(assignment, phase)
    for part, value in inputs_fingerprints(assignment, phase).items():
        if record.about(part) != value:
            return _CAUSES[part]
    asked, facts = calls_asked(assignment, phase)
    for check, found in facts.items():
        recorded = record.facts_of(check)
        if "few_calls" not in recorded:  # the higher limit is never wrong
            found.pop("few_calls", None)
        exact = found.keys() if assignment.manifest.ported else ["operators"]
        if found.keys() != recorded.keys() or any(found.get(k) != recorded.get(k) for k in exact):
            return f"{check} has changed since it was recorded"
    for pairs in asked.values():
        for key, (call, answer) in pairs.items():
            if not (record.has_answer(key) and agree(answer, record.answer(key))):
                return f"it lacks the right answer to a call of {call.target} by a check"
    return None


def stale_stubs(assignment: Assignment) -> dict[str, bytes]:
    """The files of student/ that differ from what the solution gives, with their right text."""
    return {
        file: text
        for file, text in student_files(assignment).items()
        if not (path := assignment.student / file).exists()
        or as_saved_anywhere(path.read_bytes()) != as_saved_anywhere(text)
    }


def holds_work(assignment: Assignment, file: str) -> bool:
    """Whether the file differs from the stub that was last written to it."""
    path = assignment.student / file
    if not path.exists():
        return False
    written = Record(assignment, "public").about("stubs") or {}
    return bool(digest(as_saved_anywhere(path.read_bytes())) != written.get(file))


def stale_records(assignment: Assignment) -> list[str]:
    reasons = {phase: stale_record(assignment, phase) for phase in phases_of(assignment)}
    return [f"{assignment.record(p)} is stale: {why}." for p, why in reasons.items() if why]


def require_fresh(assignment: Assignment) -> None:
    require_solution(assignment)
    make_stubs(assignment)
    if problems := stale_records(assignment):
        raise CourseError("\n".join([*problems, f"Run `{assignment.command('regen --update')}`."]))
