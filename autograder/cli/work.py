"""The work that `grade local` was asked to grade, and the files to write about it."""

import os
import shlex
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from autograder.course.layout import Assignment
from autograder.engine.grader import Grader
from autograder.engine.report import Report
from autograder.engine.submission.submission import Submission, read_submission
from autograder.engine.text import listing, printable
from autograder.errors import UsageError
from autograder.files import write_atomically


@dataclass(frozen=True)
class Work:
    assignment: Assignment
    given: Path | None
    functions: list[str]  # none stands for all
    trust: bool = False
    json_file: Path | None = None
    html_file: Path | None = None

    @property
    def path(self) -> Path:
        return self.given or self.assignment.course / "student"

    @property
    def trusted(self) -> bool:
        assignment = self.assignment
        own = [assignment.course / "student", assignment.course / "solution"]
        is_own = any(self.path.resolve().is_relative_to(folder) for folder in own)
        return self.trust or is_own or not assignment.has_secrets

    def read(self) -> Submission:
        """A known mistake or alternative is graded as the solution with that file put in."""
        from autograder.engine.suite.overrides import Override
        from autograder.engine.suite.solution import Solutions

        assignment, path = self.assignment, self.path
        folders = (assignment.solution / "mistakes", assignment.solution / "alternatives")
        if path.is_file() and path.resolve().parent in folders:
            return Submission.of_sources(Override(path).applied_to(Solutions(assignment).sources))
        submission = read_submission(
            path, assignment, filter(None, [self.json_file, self.html_file])
        )
        beside = [file for file in submission.problems if (path.parent / file).is_file()]
        if path.suffix == ".py" and path.name not in beside and beside:
            submission.notes.append(
                f"Only {printable(path.name)} was graded. To grade {listing(beside)} too, give "
                f"their folder: {assignment.command(f'local {_quoted(path.parent)}')}"
            )
        return submission

    def grade(self, grader: Grader, submission: Submission, **options: Any) -> Report:
        options.setdefault("only", self.functions)
        return self.located(grader.grade(submission, trusted=self.trusted, **options))

    def blank_report(self, grader: Grader) -> Report:
        wanted = self.functions or self.assignment.manifest.functions
        checks = [check for check in grader.session.checks if check.function in wanted]
        return Report(self.assignment.manifest.title, [check.blank_row() for check in checks])

    def add_lines(
        self, grader: Grader, submission: Submission, report: Report, **options: Any
    ) -> None:
        if report.unexplained():
            from autograder.engine.diagnosis.lines import point_at_lines

            point_at_lines(grader, submission, report, self.trusted, **options)

    def located(self, report: Report) -> Report:
        """The report, with its commands and paths as they are typed from the working folder."""
        files = report.files
        if self.path.is_dir():
            files = {function: _from_here(self.path / file) for function, file in files.items()}
        rerun = f"{report.rerun} {_quoted(self.given)}" if self.given else report.rerun
        return replace(report, files=files, rerun=rerun, work=str(self.given or ""))

    def save(self, grader: Grader, submission: Submission, report: Report) -> None:
        if self.json_file:
            from autograder.reporting import results

            write_atomically(self.json_file, results.to_json(results.results(report)))
        if self.html_file:
            from autograder.engine.figures import draw_figures
            from autograder.reporting import html

            figures = draw_figures(grader, submission, report, self.trusted)
            write_atomically(self.html_file, html.page(replace(report, figures=figures)))

    def require_sound(self) -> None:
        for function in self.functions:
            _require_function(self.assignment, function)
        if self.given and not self.given.exists():
            _suggest_what_was_meant(self.assignment, self.given)
        for option, file in (("--json", self.json_file), ("--html", self.html_file)):
            # `grade local --html answers.py` takes the student's code for the report's name.
            if file and (file.suffix.lower() in (".py", ".ipynb", ".zip") or file.is_dir()):
                raise UsageError(
                    f"{option} takes the name of a file to write, and {file} looks like work to "
                    f"grade. Try `grade local {_quoted(file)} {option} report.{option[2:]}`."
                )


def _require_function(assignment: Assignment, function: str) -> None:
    if function not in (known := assignment.manifest.functions):
        import difflib

        close = difflib.get_close_matches(function, known, 1)
        advice = f"Did you mean {close[0]}?" if close else f"Choose from {', '.join(known)}."
        raise UsageError(f"The assignment {assignment.name} has no function {function}. {advice}")


def _suggest_what_was_meant(assignment: Assignment, missing: Path) -> None:
    if str(missing) in assignment.manifest.functions:
        words = f"local -q {missing}"
    elif missing.name and (assignment.student / missing.name).is_file():
        words = f"local {_quoted(Path(_from_here(assignment.student / missing.name)))}"
    else:
        return
    raise UsageError(f"There is no {missing} here. Did you mean `{assignment.command(words)}`?")


def _from_here(path: Path) -> str:
    try:
        return os.path.relpath(path)
    except ValueError:  # on another of Windows' drives
        return str(path)


def _quoted(path: Path) -> str:
    if os.name == "nt":
        return f'"{path}"' if " " in str(path) else str(path)
    return shlex.quote(str(path))
