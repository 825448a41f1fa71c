"""`grade local --watch`: grades each save, and shows nothing that an earlier save earned."""

import contextlib
import signal
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NoReturn

from autograder.cli.saves import Saved, Saves
from autograder.cli.screen import Screen
from autograder.cli.work import Work
from autograder.course.layout import load_assignment
from autograder.engine.grader import Grader, with_grader
from autograder.engine.parts import Part, parts_of
from autograder.engine.report import Report
from autograder.engine.submission.submission import Submission
from autograder.errors import UsageError
from autograder.reporting import watch_view

Graded = dict[Part, list[Report]]
_PATIENCE_SECONDS = 0.2  # a slower run shows the function in focus ahead of the rest


class Superseded(Exception):
    """There is a newer save than the one being graded."""


def keep_grading(work: Work, hidden: bool) -> NoReturn:
    """Until Ctrl-C. Once it has graded, it waits for a broken course to be mended."""
    sys.dont_write_bytecode = True  # or a suite edited twice in one second could load stale
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # to give the terminal back
    work.read()  # a wrong path is refused, not waited for
    with Screen() as screen:
        watcher = Watcher(Saves(work), screen)
        while True:
            loaded = watcher.saved = watcher.saves.look()
            try:
                assignment = load_assignment(work.assignment.name, work.assignment.course)
                watcher.saves.work = replace(work, assignment=assignment)
                watcher.saves.work.require_sound()
                with_grader(assignment, partial(watcher.serve, loaded=loaded), hidden=hidden)
            except UsageError as error:
                if not watcher.has_graded:
                    raise
                watcher.show_problem(str(error))
                watcher.wait_for_change()


class Watcher:
    def __init__(self, saves: Saves, screen: Screen) -> None:
        self.saves, self.screen = saves, screen
        self.saved = saves.latest()  # the save that the screen is about
        self.has_graded = False
        self.in_focus = ""

    def serve(self, grader: Grader, loaded: Saved) -> None:
        """Returns when the course is no longer the one that `grader` has loaded."""
        graded: Graded = {}
        while (saved := self.saves.latest()).course == loaded.course:
            self.saved = saved
            with contextlib.suppress(Superseded):
                if isinstance(saved.submission, str):
                    self.show_problem(saved.submission)
                else:
                    self.grade(grader, saved.submission, graded)
                self.wait_for_change()
        self.screen.show(watch_view.message_view("The assignment has changed. Loading it again..."))

    def grade(self, grader: Grader, submission: Submission, graded: Graded) -> None:
        run = Run(self.saves, self.saved, self.screen, grader, self.in_focus)
        report = run.grade(submission, graded)
        self.in_focus = row.function if (row := watch_view.in_focus(report)) else ""
        self.screen.show(watch_view.view(report, f"Graded at {time.strftime('%H:%M:%S')}."))
        self.saves.work.save(grader, submission, report)
        self.has_graded = True

    def show_problem(self, text: str) -> None:
        self.screen.show(watch_view.message_view(f"{text}\n\n{watch_view.WAITING}"))

    def wait_for_change(self) -> None:
        while self.saves.latest(wait=True) == self.saved:
            self.screen.refit()


class Run:
    """The grading of one save. `first` is the function that was in focus before it."""

    def __init__(
        self, saves: Saves, saved: Saved, screen: Screen, grader: Grader, first: str
    ) -> None:
        self.saves, self.saved, self.screen, self.grader = saves, saved, screen, grader
        self.work, self.first = saves.work, first
        self.preview_at = time.monotonic() + _PATIENCE_SECONDS
        self.superseded = self.previewed = False
        self.finished: list[Report] = []
        self.running: list[Report] = []

    def grade(self, submission: Submission, graded: Graded) -> Report:
        """`graded` holds earlier saves' parts, and is brought up to date."""
        parts = parts_of(submission, self.work.assignment.manifest)
        for outdated in graded.keys() - parts:
            del graded[outdated]
        self.finished += [report for reports in graded.values() for report in reports]
        self.screen.show_in_passing(watch_view.view(self.so_far()), "Grading...")
        for part in sorted(parts, key=lambda part: self.first not in part.functions):
            if part not in graded:
                graded[part] = list(self.grade_part(submission, part))
        if self.saves.look() != self.saved:
            raise Superseded
        return self.so_far()

    def grade_part(self, submission: Submission, part: Part) -> Iterator[Report]:
        """The function in focus goes ahead, since its mistake may make the others slow."""
        wanted = list(filter(self.is_wanted, part.functions))
        ahead = [function for function in wanted if function == self.first]
        for functions in filter(None, [ahead, [f for f in wanted if f not in ahead]]):
            report = self.work.grade(
                self.grader, submission, only=functions, progress=self.note, cancelled=self.tick
            )
            if self.superseded:  # it was cut short
                raise Superseded
            self.finished.append(report)
            self.running = []
            if functions is ahead:
                self.screen.show_in_passing(watch_view.view(self.so_far(), function=self.first))
            yield report

    def is_wanted(self, function: str) -> bool:
        return not self.work.functions or function in self.work.functions

    def note(self, report: Report) -> None:
        self.running = [self.work.located(report)]
        self.tick()

    def tick(self) -> bool:
        """Whether to give this run up."""
        self.superseded = self.superseded or self.saves.latest() != self.saved
        if not (self.superseded or self.previewed) and time.monotonic() > self.preview_at:
            report = self.so_far()
            if watch_view.in_focus(report, self.first):
                self.previewed = True
                self.screen.show(watch_view.view(report, function=self.first))
        return self.superseded

    def so_far(self) -> Report:
        """The parts' reports as one, in which rows that are still to come have not run."""
        reports = [*self.finished, *self.running]
        known = {row.name: row for report in reports for row in report.rows}
        checks = [check for check in self.grader.session.checks if self.is_wanted(check.function)]
        rows = [known.get(check.name) or check.blank_row() for check in checks]
        notes = list(dict.fromkeys(note for report in reports for note in report.notes))
        base = reports[0] if reports else Report(self.work.assignment.manifest.title, [])
        return replace(base, rows=rows, notes=notes)
