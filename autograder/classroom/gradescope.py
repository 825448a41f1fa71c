"""One run on Gradescope: `python -m autograder.classroom.gradescope /autograder`, as root.

What it prints is the staff's log. Students see only the visible parts of results.json.
"""

import contextlib
import json
import math
import os
import signal
import stat
import sys
import time
import traceback
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from autograder import __version__
from autograder.classroom import gradescope_rules
from autograder.classroom.gradescope_metadata import read_metadata
from autograder.course.layout import load_assignment
from autograder.engine.calls.loading import Unconfined
from autograder.engine.diagnosis.lines import point_at_lines
from autograder.engine.grader import Grader, with_grader
from autograder.engine.report import Failure, Report, Row
from autograder.engine.submission.submission import read_submission
from autograder.files import write_atomically
from autograder.reporting.results import results, to_json
from autograder.sandbox import launch
from autograder.sandbox.client import OutOfTime, Worker
from autograder.sandbox.policy import WORKER_GROUP, Policy, switched_off

PLATFORM_SECONDS = 600
OUR_FAULT = (
    "The grader failed before it reached this check. That is a fault of ours, not a mistake of "
    "yours. Please tell the course staff."
)
_PLATFORM_SECRETS = ("source", "submission", "submission_metadata.json", "results")
_PYTHON = ("venv", "python", "bin")  # the last is a rehearsal's
_OPEN_TO_ALL = ("/tmp", "/var/tmp", "/dev/shm", "/dev/mqueue", "/run/lock", "/var/crash")


class Run:
    def __init__(self, home: Path) -> None:
        self.home, self.results = home, home / "results" / "results.json"
        self.deadline, self.hard_stop, self.hint_seconds = _deadlines()
        self.assignment = load_assignment(course=home / "source" / "course")
        self.metadata = read_metadata(home / "submission_metadata.json")
        self.report: Report | None = None

    def start(self) -> None:
        manifest = self.assignment.manifest
        print(f"Bellmark {__version__} on Python {sys.version.split()[0]}: {manifest.title}")
        # The result that run_autograder wrote must hand the earlier faults on too.
        self.write(json.loads(self.results.read_bytes()))
        for warning in gradescope_rules.warnings(manifest, self.metadata):
            print(f"Warning: {warning}")
        if refusal := gradescope_rules.refusal(manifest, self.metadata):
            print("Over the rate limit: not graded.")
            self.write(refusal)
            return
        try:
            with _alarm(self.hard_stop):
                self.save(with_grader(self.assignment, self.grade, hidden=True))
        except (Exception, OutOfTime) as error:
            if isinstance(error, Unconfined):
                _log_missing_guards(error, self.home)
            else:
                traceback.print_exc()
            if self.report:  # otherwise the result that run_autograder wrote stands
                self.save(self.report, faulted=not isinstance(error, OutOfTime))
        if self.report:
            _log(self.report)

    def grade(self, grader: Grader) -> Report:
        submission = read_submission(self.home / "submission", self.assignment)
        # The harness's files too. A link of its own could lead anywhere, so it is left alone.
        secrets = [
            path
            for path in self.home.iterdir()
            if path.name in _PLATFORM_SECRETS or not (path.name in _PYTHON or path.is_symlink())
        ]

        def add_lines(report: Report) -> None:
            """Before any hidden case is sent, and in time that the checks get back."""
            started = time.monotonic()
            point_at_lines(grader, submission, report, False, secrets, started + self.hint_seconds)
            self.deadline += time.monotonic() - started

        with _file_modes(secrets):
            return grader.grade(
                submission,
                secrets=secrets,
                deadline=self.deadline + self.hint_seconds,
                cancelled=lambda: time.monotonic() > self.deadline,
                before_hidden=add_lines,
                # Should this process be killed, the checks that are finished keep their points.
                progress=lambda report: self.save(report, faulted=True),
            )

    def save(self, report: Report, faulted: bool = False) -> None:
        self.report = report
        if faulted:
            report = replace(report, rows=[_as_our_fault(row) for row in report.rows])
        document = results(report, for_gradescope=True)
        if any(row.outcome == "fault" and row.visibility == "visible" for row in report.rows):
            document["extra_data"]["fault"] = True  # so that the rate limit skips this attempt
        manifest = self.assignment.manifest
        self.write(gradescope_rules.with_late_rule(document, manifest, self.metadata))

    def write(self, document: dict[str, Any]) -> None:
        document = gradescope_rules.with_earlier_faults(document, self.metadata)
        write_atomically(self.results, to_json(document))


def _as_our_fault(row: Row) -> Row:
    unreached = row.outcome == "not-run" and row.failure is None
    return replace(row, outcome="fault", failure=Failure(OUR_FAULT)) if unreached else row


def _deadlines() -> tuple[float, float, float]:
    """When to stop calling the submission, when to stop whatever goes on, and what hints get."""
    limit = float(PLATFORM_SECONDS)
    with contextlib.suppress(KeyError, ValueError):
        limit = given if 0 < (given := float(os.environ["TIMEOUT_SECONDS"])) < math.inf else limit
    margin = min(30.0, limit / 3)
    return time.monotonic() + limit - margin, limit - 0.5 * margin, margin / 3


@contextlib.contextmanager
def _alarm(seconds: float) -> Iterator[None]:
    """For a check of the course's own that never ends."""

    def ring(*_: Any) -> None:
        raise OutOfTime

    signal.signal(signal.SIGALRM, ring)
    signal.setitimer(signal.ITIMER_REAL, seconds, 0.2)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


@contextlib.contextmanager
def _file_modes(secrets: list[Path]) -> Iterator[None]:
    """Shuts the worker's user out. Gradescope makes these folders anew for every run."""
    for path in [*secrets, secrets[0].parent]:
        closed = 0o022 if path not in secrets else 0o077
        with _logging_failure(path):  # a secret that stays exposed stops the run later
            path.chmod(path.stat().st_mode & ~closed)
    probe = Worker(Policy(100, (), switched_off()), math.inf)
    probe.end()
    with contextlib.ExitStack() as undo:
        writable = [Path(folder) for folder in _OPEN_TO_ALL if os.access(folder, os.W_OK)]
        for folder in writable if "landlock" not in probe.guards else ():
            with _logging_failure(folder):
                # A member of a folder's group gets the group's rights, even where others have more.
                before = folder.stat()
                if before.st_mode & stat.S_IWOTH and before.st_gid != WORKER_GROUP:
                    os.chown(folder, -1, WORKER_GROUP)
                    undo.callback(os.chown, folder, -1, before.st_gid)
                    folder.chmod(before.st_mode & ~0o060)
                    undo.callback(folder.chmod, before.st_mode)
        yield


@contextlib.contextmanager
def _logging_failure(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        print(f"Warning: Could not close {path} to the submission: {error.strerror}.")


def _log_missing_guards(error: Unconfined, home: Path) -> None:
    print("The submission was not run, because this container cannot confine it.")
    print(f"Guards in effect: {', '.join(error.guards) or 'none'}.")
    if "seccomp" not in error.guards:
        print("Missing guard: seccomp, which keeps it from the network and from other processes.")
    if not {"landlock", "another user"} & set(error.guards):
        print(f"Missing guard: another user or landlock, which keep it out of {home}.")
    for path in error.exposed:
        print(f"It could read {path}.")
    print(
        "Use Gradescope's default base image, and regrade. If that does not help, "
        "export the submissions and use `grade batch` on Linux."
    )


def _log(report: Report) -> None:
    print(f"Guards in effect: {', '.join(report.guards) or 'none (no code was run)'}.")
    for row in (row for row in report.rows if row.outcome != "passed"):
        named = f" ({', '.join(row.mistakes)})" if row.mistakes else ""
        print(f"{row.score:g}/{row.max_score:g} {row.name}: {row.outcome}{named}")
        if row.failure and row.failure.staff_detail:
            print(row.failure.staff_detail)
    print(f"Score before course rules: {report.score:g}/{report.max_score:g}")


if __name__ == "__main__":
    launch.warm_up()
    Run(Path(sys.argv[1])).start()
