"""Writes a suite's record: runs its checks on the reference, and keeps what they ask."""

from collections.abc import Iterator
from typing import Any

from autograder.authoring.draw_cases import recipes_fingerprint
from autograder.authoring.stubs import make_stubs
from autograder.course.layout import Assignment, Phase
from autograder.engine.calls.result import Result, Returned
from autograder.engine.scoring import fill_row
from autograder.engine.suite.case import Case
from autograder.engine.suite.record import FORMAT, NO_ANSWER, Variant, line
from autograder.engine.suite.reference import agree, as_student
from autograder.engine.suite.session import Session
from autograder.engine.suite.solution import Solutions, fingerprint
from autograder.engine.suite.stored import freeze
from autograder.errors import CourseError
from autograder.files import digest, write_atomically
from autograder.parallel import Progress, run_all
from autograder.sandbox.call import Call, pack

Asked = dict[str, dict[str, tuple[Call, Any]]]  # by function, then by the call's key


def inputs_fingerprints(assignment: Assignment, phase: Phase) -> dict[str, str]:
    """Of all that a record is made from. The public one says nothing of the hidden suite."""
    found = {
        "recipes": recipes_fingerprint(assignment, phase),
        "solution": fingerprint(Solutions(assignment).paths),
    }
    if phase == "public":
        mistakes = sorted(assignment.solution.glob("mistakes/*.py"))
        found["mistakes"] = digest(f"{[m.name for m in mistakes]}{fingerprint(mistakes)}".encode())
    return found


def write_record(
    assignment: Assignment,
    phase: Phase,
    seed: str,
    cases: dict[str, list[Case]],
    progress: Progress,
) -> None:
    """`assignment` has `drafts` set, so nothing in the course is touched."""
    about: dict[str, Any] = {"format": FORMAT, "seed": seed} | inputs_fingerprints(
        assignment, phase
    )
    if phase == "public":
        about["stubs"] = {f: digest(text.encode()) for f, text in make_stubs(assignment).items()}
    lines = [line("about", name, value) for name, value in about.items()]
    lines += [line("case", name, case.frozen()) for name, found in cases.items() for case in found]
    write_atomically(assignment.record(phase), "".join(lines))
    asked = calls_asked(assignment, phase)
    answers = {key: answer for pairs in asked.values() for key, (_, answer) in pairs.items()}
    lines += [line("answer", key, freeze(answer)) for key, answer in answers.items()]
    if phase == "public":
        lines += _mistake_lines(Solutions(assignment), asked, progress)
    write_atomically(assignment.record(phase), "".join(lines))


def calls_asked(assignment: Assignment, phase: Phase) -> Asked:
    """What the checks ask when they grade the reference, with the solution's own answers."""
    session: Session[Asked] = Session(assignment, [phase])
    assert session.solutions
    right = session.solutions.right

    def work() -> Asked:
        asked: Asked = {}
        record = session.suites[phase].record
        cases = {c: pack(c.arguments) for name in record.names("case") for c in record.cases(name)}
        lent: list[tuple[Any, bytes]] = []  # each answer, and how it was when the check got it
        for check in session.checks:

            def answer(call: Call, function: str = check.function) -> Result:
                if isinstance(result := right(call), Returned) and not call.live:
                    asked.setdefault(function, {})[record.key(call)] = (call, result.value)
                    lent.append((result.value, pack(result.value)))
                elif call.live and phase == "public":
                    raise CourseError(
                        f"{assignment.suite(phase)}: a public check uses reference.live, which "
                        "the handout cannot answer. Move the check to hidden/."
                    )
                return result

            trials = session.run(check, as_student(right), answer)
            fill_row(row := check.blank_row(), check, trials, right)
            if not row.passed:
                failure = row.failure
                why = f"{failure.case} {failure.staff_detail or failure.message}" if failure else ""
                raise CourseError(
                    f"{assignment.folder / check.name} fails the reference solution: "
                    f"{why.strip()}\nMend the check or the solution."
                )
            lent.extend((t.case.arguments, cases[t.case]) for t in trials if t.case)
            if any(pack(value) != before for value, before in lent):
                raise CourseError(
                    f"{assignment.folder / check.name} changes its case or an answer of "
                    "`reference`, which the next submission would then meet. Change a copy."
                )
            lent.clear()
        return asked

    return session.host(work)


def _mistake_lines(solutions: Solutions, asked: Asked, progress: Progress) -> Iterator[str]:
    def sheets_of(mistake: str) -> list[str]:
        lines = []
        for function, pairs in asked.items():
            seen: list[Any] = []
            for variant in solutions.variants(mistake, function):
                sheet = _sheet(solutions, variant, pairs)
                if any(answer != NO_ANSWER for answer in sheet.values()) and sheet not in seen:
                    seen.append(sheet)
                    lines.append(line("variant", function, {"variant": variant, "answers": sheet}))
        return lines

    for mistake, override in solutions.mistakes.items():
        yield line("message", mistake, override.message)
    for lines in run_all(sheets_of, list(solutions.mistakes), progress, "Recording mistakes"):
        yield from lines


def _sheet(
    solutions: Solutions, variant: Variant, pairs: dict[str, tuple[Call, Any]]
) -> dict[str, Any]:
    """The variant's answers, where they are not the reference's."""
    mistaken, sheet = solutions.build(variant), {}
    for key, (call, right) in pairs.items():
        if not isinstance(result := mistaken(call), Returned):
            sheet[key] = NO_ANSWER
        elif not agree(result.value, right, tolerance=1e-6):
            sheet[key] = freeze(result.value, rough=True)
    return sheet
