"""Writes a suite's record: runs its checks on the reference, and keeps what they ask."""

import ast
import dataclasses
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from autograder.authoring.draw_cases import recipes_fingerprint
from autograder.authoring.pairs import Answers, pair_lines
from autograder.authoring.porting import survey
from autograder.authoring.proofs import Keys, proof_keys, proved_in
from autograder.authoring.stubs import student_files
from autograder.course.layout import Assignment, Phase
from autograder.course.provided import as_saved_anywhere, folder_of
from autograder.engine.calls.budgets import pace
from autograder.engine.calls.result import Raised, Result, Returned, Stopped
from autograder.engine.calls.student import FEW_CALLS, sends_a_plain_operand
from autograder.engine.scoring import fill_row
from autograder.engine.suite.case import Case
from autograder.engine.suite.check import Check
from autograder.engine.suite.expect import NoAnswer
from autograder.engine.suite.record import FORMAT, NO_ANSWER, Record, Variant, line
from autograder.engine.suite.reference import agree, as_student
from autograder.engine.suite.session import Session, cases_of
from autograder.engine.suite.solution import Solutions, fingerprint
from autograder.engine.suite.stored import freeze_result
from autograder.errors import CourseError, UsageError
from autograder.files import digest, write_atomically
from autograder.parallel import Progress, run_all
from autograder.sandbox.call import Call
from autograder.sandbox.codecs import state_of
from autograder.sandbox.unfinished import sizes

Asked = dict[str, Answers]  # by function
Facts = dict[str, dict[str, Any]]  # by check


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
    notes: dict[str, Any],
) -> Keys:
    """`assignment` has `drafts` set, so nothing in the course is touched."""
    about = {"seed": seed} | inputs_fingerprints(assignment, phase) | notes
    if fetched := Solutions(assignment).fetched:
        about["fetched"] = fetched
    if phase == "public":
        files = student_files(assignment)
        about["stubs"] = {f: digest(as_saved_anywhere(c)) for f, c in files.items()}
        if given := _given_statements(
            c for f, c in files.items() if f in assignment.manifest.files
        ):
            about["given"] = given
    write_cases(assignment, phase, about, cases)
    asked = add_answers(assignment, phase)
    targets = {f: {call.target for call, _ in pairs.values()} for f, pairs in asked.items()}
    keys = proof_keys(assignment, phase, targets)
    if phase == "public":
        course = dataclasses.replace(assignment, drafts=None)
        kept = {f: Record(course, phase).variants(f) for f in proved_in(course, phase, keys)}
        add_lines(assignment, phase, _mistake_lines(Solutions(assignment), asked, kept, progress))
        add_lines(assignment, phase, pair_lines(assignment, asked, progress))
    return keys


def write_cases(
    draft: Assignment, phase: Phase, about: dict[str, Any], cases: dict[str, list[Case]]
) -> None:
    """Starts a record."""
    heading = [line("about", name, value) for name, value in ({"format": FORMAT} | about).items()]
    listed = [line("case", name, case.frozen()) for name, found in cases.items() for case in found]
    write_atomically(draft.record(phase), heading + listed)


def add_answers(draft: Assignment, phase: Phase) -> Asked:
    asked, facts = calls_asked(draft, phase)
    answers = {key: answer for pairs in asked.values() for key, (_, answer) in pairs.items()}
    lines = [line("answer", key, freeze_result(answer)) for key, answer in answers.items()]
    lines += [line("check", name, found) for name, found in facts.items() if found]
    add_lines(draft, phase, lines)
    return asked


def add_lines(draft: Assignment, phase: Phase, lines: Iterable[str]) -> None:
    text = "".join(lines)  # before the file is open, as making them may fork
    with draft.record(phase).open("ab") as record:
        record.write(text.encode())


def _given_statements(stubs: Iterable[bytes]) -> dict[str, int]:
    """Of each stub that comes with some of its code, so that it still counts as untouched."""
    given: dict[str, int] = {}
    for stub in stubs:
        for function, size in sizes(ast.parse(stub)):
            if size and "raise NotImplementedError" in ast.unparse(function):
                given[function.name] = max(size, given.get(function.name, 0))
    return given


def calls_asked(assignment: Assignment, phase: Phase) -> tuple[Asked, Facts]:
    """What the checks ask when they grade the reference, with the solution's own answers."""
    if assignment.manifest.ported:
        return {}, survey.facts_of(assignment, phase)
    session: Session[tuple[Asked, Facts]] = Session(assignment, [phase])

    def work() -> tuple[Asked, Facts]:
        asked: Asked = {}
        facts = {c.name: _run(session, c, asked.setdefault(c.function, {})) for c in session.checks}
        return asked, facts

    return session.host(work)


def _run(session: Session[Any], check: Check, asked: Answers) -> dict[str, Any]:
    """Adds to `asked`. Returns what the record must say of the check."""
    assert session.solutions
    suite, right = session.suites[check.phase], session.solutions.right
    place = session.assignment.folder / check.name
    cases = {c: state_of(c.arguments) for item in check.items for c in cases_of(item) if c}
    given: list[tuple[Any, bytes]] = []  # each answer, and how it was when the check got it
    operators, seconds, in_process = set(), [0.0], as_student(right)

    def student(call: Call) -> Result:
        _require_no_provided_path(session.assignment, call, place)
        operators.update([call.target] * sends_a_plain_operand(call))
        started, result = time.thread_time(), in_process(call)
        seconds.append(time.thread_time() - started)
        return result

    def reference(call: Call) -> Result:
        if call.live and check.phase == "public":
            raise CourseError(
                f"{place}: a public check uses reference.live, which the handout cannot answer. "
                "Move the check to hidden/."
            )
        result = right(call)
        if isinstance(result, Raised) and isinstance(result.error, UsageError | NoAnswer):
            raise result.error
        if not call.live and not isinstance(result, Stopped):
            asked[suite.record.key(call)] = (call, result)
        if isinstance(result, Returned):
            given.append((result.value, state_of(result.value)))
        return result

    fill_row(row := check.blank_row(), check, session.run(check, student, reference), right)
    if not row.passed:
        failure = row.failure
        why = f"{failure.case} {failure.staff_detail or failure.message}" if failure else ""
        raise CourseError(
            f"{place} fails the reference solution: {why.strip()}\nMend the check or the solution."
        )
    given += [(case.arguments, before) for case, before in cases.items()]
    if any(state_of(value) != before for value, before in given):
        raise CourseError(
            f"{place} changes its case or an answer of `reference`, which the next submission "
            "would then meet. Change a copy."
        )
    facts: dict[str, Any] = {"operators": sorted(operators)} if operators else {}
    facts |= {"few_calls": True} if len(seconds) <= FEW_CALLS else {}
    return facts | ({"paces": max(seconds) / pace()} if check.mark("time_budget") else {})


def _require_no_provided_path(assignment: Assignment, call: Call, place: Path) -> None:
    for value in [*call.arguments, *call.keywords.values()]:
        if type(value) in (str, type(place)) and str(value).startswith(str(folder_of(assignment))):
            name = Path(value).relative_to(folder_of(assignment)).as_posix()
            raise CourseError(
                f"{place} passes on a path that only the check may open. "
                f'A submission has its own copy of that file, so pass just "{name}".'
            )


def _mistake_lines(
    solutions: Solutions, asked: Asked, kept: dict[str, dict[Variant, Any]], progress: Progress
) -> Iterator[str]:
    """`kept` has the sheets of the functions that no edit has reached."""

    def sheets_of(mistake: str) -> list[str]:
        lines = []
        for function, pairs in ((f, pairs) for f, pairs in asked.items() if pairs):
            seen: list[Any] = []
            for variant in solutions.variants(mistake, function):
                if function in kept:
                    sheet = kept[function].get(variant, {})
                else:
                    sheet = _sheet(solutions, variant, pairs)
                if any(answer != NO_ANSWER for answer in sheet.values()) and sheet not in seen:
                    seen.append(sheet)
                    lines.append(line("variant", function, {"variant": variant, "answers": sheet}))
        return lines

    for mistake, override in solutions.mistakes.items():
        yield line("message", mistake, override.message)
    for lines in run_all(sheets_of, list(solutions.mistakes), progress, "Recording mistakes"):
        yield from lines


def _sheet(solutions: Solutions, variant: Variant, pairs: Answers) -> dict[str, Any]:
    """The variant's answers, where they are not the reference's."""
    mistaken, sheet = solutions.build(variant), {}
    for key, (call, right) in pairs.items():
        result = mistaken(call)
        if isinstance(result, Returned) and not agree(result, right, tolerance=1e-6):
            sheet[key] = freeze_result(result, rough=True)
        elif not isinstance(result, Returned) and isinstance(right, Returned):
            sheet[key] = NO_ANSWER
    return sheet
