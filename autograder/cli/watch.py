"""`grade local --watch`: grades each save, and shows nothing that an earlier save earned."""

import contextlib
import signal
import sys
import time
from dataclasses import replace
from functools import partial
from typing import NoReturn

from autograder.cli.saves import Saved, Saves
from autograder.cli.screen import Screen
from autograder.cli.work import Work
from autograder.course.layout import load_assignment
from autograder.course.versions import python_note
from autograder.engine.grader import Grader, with_grader
from autograder.engine.report import Report
from autograder.engine.submission.submission import Submission
from autograder.errors import UsageError
from autograder.reporting import watch_view

_PATIENCE_SECONDS = 0.03  # a slower run shows each function as it is known
_PIPE_PATIENCE_SECONDS = 0.2  # through a pipe, only the one in focus is shown ahead of the rest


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
        while (saved := self.saves.latest()).course == loaded.course:
            self.saved = saved
            with contextlib.suppress(Superseded):
                if isinstance(saved.submission, str):
                    self.show_problem(saved.submission)
                else:
                    self.grade(grader, saved.submission)
                self.wait_for_change()
        self.screen.show(watch_view.message_view("The assignment has changed. Loading it again..."))

    def grade(self, grader: Grader, submission: Submission) -> None:
        run = Run(self.saves, self.saved, self.screen, grader, self.in_focus)
        report = run.grade(submission)
        self.in_focus = row.function if (row := watch_view.in_focus(report)) else ""
        work, finished = self.saves.work, f"Graded at {time.strftime('%H:%M:%S')}."
        view = watch_view.view(report, finished, note=python_note(work.assignment.manifest))
        self.screen.show(view)
        self.has_graded = True
        work.add_lines(grader, submission, report, cancelled=run.is_superseded)
        if run.superseded:
            raise Superseded
        if any(row.lines for row in report.rows):
            self.screen.show(view)
        work.save(grader, submission, report)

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
        self.printed_at = time.monotonic() + _PIPE_PATIENCE_SECONDS
        self.superseded = self.previewed = False
        self.reports: dict[bool, Report] = {}  # of the function in focus alone, and of them all

    def grade(self, submission: Submission) -> Report:
        """The function in focus is shown first, since its mistake may make the others slow."""
        self.screen.show_in_passing(watch_view.view(self.so_far()), "Grading...")
        ahead = [self.first] if self.first and self.work.functions != [self.first] else []
        for whole, only in [(False, ahead)] * bool(ahead) + [(True, self.work.functions)]:
            self.reports[whole] = self.work.grade(
                self.grader, submission, only=only, progress=partial(self.note, whole),
                cancelled=self.tick,
            )  # fmt: skip
            if self.superseded or self.saves.look() != self.saved:
                raise Superseded
            if not whole:
                self.screen.show_in_passing(watch_view.view(self.so_far(), function=self.first))
        return self.reports[True]

    def note(self, whole: bool, report: Report) -> None:
        self.reports[whole] = self.work.located(report)
        if not self.tick() and time.monotonic() > self.preview_at:
            self.screen.show_in_passing(watch_view.view(self.so_far(), function=self.first))

    def is_superseded(self) -> bool:
        self.superseded = self.superseded or self.saves.latest() != self.saved
        return self.superseded

    def tick(self) -> bool:
        """Whether to give this run up."""
        if not (self.is_superseded() or self.previewed) and time.monotonic() > self.printed_at:
            report = self.so_far()
            if watch_view.in_focus(report, self.first):
                self.previewed = True
                self.screen.show(watch_view.view(report, function=self.first))
        return self.superseded

    def so_far(self) -> Report:
        """Both reports as one, in which rows that are still to come have not run."""
        reports = list(self.reports.values())
        known = {row.name: row for report in reversed(reports) for row in report.rows}
        blank = self.work.blank_report(self.grader)
        rows = [known.get(row.name, row) for row in blank.rows]
        notes = list(dict.fromkeys(note for report in reports for note in report.notes))
        return replace(reports[0] if reports else blank, rows=rows, notes=notes)
