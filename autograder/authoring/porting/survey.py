"""Runs a ported suite on the solution, to learn what its record must say."""

import dataclasses
import inspect
import math
import os
import re
import textwrap
import unittest
from numbers import Real
from typing import Any, NamedTuple

from autograder.authoring.porting.hiding import Place, without_hidden
from autograder.course.layout import Assignment, Phase
from autograder.engine.grader import Grader
from autograder.engine.ported.plan import PLAN, Plan, Test, files_in, fingerprint, public_part
from autograder.engine.ported.running import Ending, Run
from autograder.engine.ported.session import PortedCheck, judge, method_of
from autograder.engine.ported.student import PortedStudent
from autograder.engine.submission.submission import Submission
from autograder.engine.suite.check import VISIBILITIES
from autograder.engine.suite.session import Session
from autograder.errors import CourseError


class Survey(NamedTuple):
    plans: dict[Phase, Plan]
    used: set[str]  # the submission's names
    seconds: float  # of CPU time, that the limit for a call should be at least


_surveys: dict[str, Survey] = {}  # each command asks several times


def facts_of(assignment: Assignment, phase: Phase) -> dict[str, dict[str, Any]]:
    return {PLAN: dataclasses.asdict(survey(assignment).plans[phase])}


def with_collected(submission: Submission, assignment: Assignment) -> Submission:
    """The solution's modules, with the other files that a test may want to find submitted."""
    paths = filter(os.path.isfile, (assignment.solution / f for f in assignment.manifest.collected))
    others = {path.name: path.read_bytes() for path in paths}
    return dataclasses.replace(submission, files=others | submission.files)


def survey(assignment: Assignment) -> Survey:
    """Raises a CourseError that names every test which the solution does not pass."""
    files = files_in(assignment.suite("hidden"))
    inputs = (assignment.manifest, fingerprint(files), fingerprint(files_in(assignment.solution)))
    if (key := repr(inputs)) not in _surveys:
        _surveys[key] = _survey(assignment, files)
    return _surveys[key]


def _survey(assignment: Assignment, files: dict[str, bytes]) -> Survey:
    whole = _Observer(assignment, files)
    whole.require_passed("With the solution confined, these do not pass:")
    if not whole.plan.tests:
        raise CourseError(
            f"{assignment.suite('hidden')} holds no test that runs. unittest looks for "
            "TestCase classes in files named test*.py."
        )
    checked = [test.function for test in whole.plan.tests if test.function]
    for test in whole.plan.tests:  # as one that only looks for the files
        test.function = test.function or [*checked, *assignment.manifest.functions][0]
    visible = {test.id: test for test in whole.plan.tests if test.visibility == "visible"}
    places = {True: set[Place](), False: set[Place]()}
    for test in whole.plan.tests:
        places[test.id in visible].add(whole.places[test.id])
    modules = {test.path for test in visible.values()}
    references = {name for name in files if _is_a_solution(files[name], name, assignment)}
    kept, safe = without_hidden(files, modules, places[True], places[False], references)
    data = dict.fromkeys(name for name in files if not name.endswith(".py"))
    part = _Observer(assignment, public_part(files, kept | data), set(visible))
    absent = (test for id, test in visible.items() if id not in part.places)
    part.problems += [f"{test.name}\n  It is not found." for test in absent]
    part.require_passed(
        "Visible tests run before the hidden ones, and without them. These then do not pass:"
    )
    public = dataclasses.replace(
        part.plan,
        tests=list(visible.values()),
        files=kept | dict.fromkeys(sorted(part.opened & data.keys())),
    )
    if kept.keys() != safe:  # which data the rest needs
        rest = public_part(files, {name: kept[name] for name in safe} | data)
        opened = _Observer(assignment, rest, set(visible)).opened
        public.withheld = [
            name for name in public.files if name not in safe | (opened & data.keys())
        ]
    hidden = dataclasses.replace(whole.plan, fingerprint=fingerprint(files))
    return Survey({"public": public, "hidden": hidden}, whole.used, whole.seconds)


def _is_a_solution(content: bytes, file: str, assignment: Assignment) -> bool:
    """Whether a file of the suite defines something under the name that students must."""
    names = "|".join(re.escape(name.partition(".")[0]) for name in assignment.manifest.functions)
    defines = re.search(rf"(?m)^(def|class) +({names})\b", content.decode(errors="replace"))
    return file.endswith(".py") and bool(
        defines or os.path.basename(file) in assignment.manifest.files
    )


class _Observer:
    def __init__(
        self, assignment: Assignment, files: dict[str, bytes], only: set[str] | None = None
    ) -> None:
        self._assignment = assignment
        self.plan, self.seconds = Plan(), 0.0
        self.places: dict[str, Place] = {}
        self.problems: list[str] = []
        self.used: set[str] = set()
        session: Session[None] = Session(assignment, [])
        assert session.solutions
        solution = with_collected(Submission.of_sources(session.solutions.sources), assignment)
        student = Grader(session).student_for(solution, trusted=True)
        assert isinstance(student, PortedStudent)
        run = self._run = Run(assignment, files, None, student, self._note)
        try:
            run.run("0", only or ())
        finally:
            student.close()
        self.opened, self.plan.sent = run.stage.used, sorted(run.stage.sent)
        words = set(re.findall(r"\w+", run.stage.text.decode(errors="replace")))
        self.plan.names = {
            file: {name: module for name, module in names.items() if name in words}
            for file, names in run.names.items()
        }
        if operators := {each for context in run.fixtures for each in context.operators}:
            self.plan.operators[""] = sorted(operators)
        self.used.update(name for context in run.fixtures for name in context.used)
        self.seconds = max(self.seconds, 20 * student.slowest_call)

    def _note(self, id: str, ending: Ending) -> None:
        if isinstance(ending.error, unittest.SkipTest):
            return  # gradescope-utils gives it no row either
        test = self._test(id, ending)
        check, root = PortedCheck.of(test), str(self._run.stage.root)
        judge(check, ending, row := check.blank_row(), root)
        if not row.passed and row.failure:
            self._problem(test, _why(ending, root) or row.failure.message)
        self.plan.tests.append(test)
        self.used.update(ending.context.used)
        self.seconds = max(self.seconds, ending.seconds)
        if ending.context.operators:
            self.plan.operators[id] = sorted(ending.context.operators)

    def _test(self, id: str, ending: Ending) -> Test:
        manifest, case = self._assignment.manifest, ending.case
        assert manifest.ported
        path = self._run.modules.get(id, id)
        name = "::".join([path, *id.split(".")[-2:]]) if path != id else path
        method = method_of(case) if case else None
        marks = {key.strip("_"): value for key, value in vars(method or Plan).items()}
        test = Test(
            id, path, name, case.shortDescription() or str(case) if case else "", 0.0,
            str(marks.get("number", "")), marks.get("visibility") or manifest.ported.visibility,
            list(map(str, marks.get("tags", ()))),
        )  # fmt: skip
        weight = 0 if "leaderboard_column" in marks else marks.get("weight", 0)
        if isinstance(weight, Real) and 0 <= float(weight) < math.inf:
            test.weight = float(weight)
        else:
            self._problem(test, f"Its weight is {weight!r}. Give it a number of 0 or more.")
        if test.visibility not in VISIBILITIES:
            choices = ", ".join(VISIBILITIES)
            self._problem(test, f"{test.visibility!r} is not a visibility. Use one of {choices}.")
        test.function = _function_of(test, list(ending.context.used), manifest.functions)
        code = getattr(inspect.unwrap(method), "__code__", None) if method else None
        file = code and self._run.stage.folder.name_of(code.co_filename)
        self.places[id] = Place(
            file or path, code.co_firstlineno if code else 0, id.split(".")[-1], path
        )
        return test

    def _problem(self, test: Test, why: str) -> None:
        self.problems.append(f"{test.name}\n{textwrap.indent(why, '  ')}")

    def require_passed(self, heading: str) -> None:
        if self.problems:
            raise CourseError(
                "\n\n".join([heading, *self.problems, "Change those tests, or mend the solution."])
            )


def _why(ending: Ending, root: str) -> str:
    """For staff, with the suite's line, where a student's report would leave it out."""
    if not (error := ending.error) or ending.context.failure(None):
        return ""
    lines, trace = [], error.__traceback__
    while trace:
        if (file := trace.tb_frame.f_code.co_filename).startswith(root):
            lines.append(f"{os.path.basename(file)}, line {trace.tb_lineno}: ")
        trace = trace.tb_next
    kind = "" if type(error).__name__ in ("Refused", "CourseError") else f"{type(error).__name__}: "
    return f"{''.join(lines[-1:])}{kind}{str(error)[:1000]}".replace(f"{root}/", "")


def _function_of(test: Test, used: list[str], functions: list[str]) -> str:
    """The one that it is tagged with, or named after, or else the last that it used."""

    def letters(text: str) -> str:
        return re.sub(r"[\W_]", "", text.lower())

    used = [name for name in reversed(used) if name in functions]
    tagged = [name for name in functions if name in test.tags]
    title = letters(test.id.rpartition(".")[2].removeprefix("test"))
    named = [name for name in used if letters(name.rpartition(".")[2]) in title]
    named.sort(key=lambda name: -len(name.rpartition(".")[2]))
    return [*tagged, *named, *used, ""][0]
