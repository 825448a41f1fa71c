"""Starts workers, loads a submission's files in them, and notes what went wrong on the way."""

import shutil
from collections.abc import Callable
from typing import Any

from autograder.course.manifest import Manifest
from autograder.engine.calls import replies
from autograder.engine.calls.result import Stopped
from autograder.engine.submission.definitions import definitions
from autograder.engine.submission.submission import Submission
from autograder.engine.text import printable
from autograder.errors import UsageError
from autograder.sandbox.client import Worker, WorkerFault, WorkerGone
from autograder.sandbox.protocol import Files, Load, Place

MAX_ATTEMPTS = 25  # at one file, each of which found another statement to skip
_MAX_STATEMENTS = 100_000
_LEAST_FREE_BYTES = 1_000_000


class Unconfined(UsageError):
    """This system cannot keep a submission from the course's secrets."""

    def __init__(self, guards: list[str], exposed: list[str]) -> None:
        self.guards, self.exposed = guards, exposed

    def __reduce__(self) -> Any:
        return Unconfined, (self.guards, self.exposed)

    def __str__(self) -> str:
        return (
            "This system cannot keep a submission away from the solution, the hidden cases "
            "and your own files. Grade other people's code on Linux 5.13 or newer (which has "
            "Landlock), or on Gradescope. If you trust this code, add --trust."
        )


class Loader:
    def __init__(
        self, manifest: Manifest, submission: Submission, start: Callable[[], Worker], trusted: bool
    ) -> None:
        self.manifest, self.submission = manifest, submission
        self._start, self._trusted = start, trusted
        self.notes: dict[str, None] = {}
        self.guards: list[str] = []
        self.unusable = {f: Stopped("missing", why) for f, why in submission.problems.items()}
        self._syntax_errors: dict[str, str] = {}  # by the source's label
        self._skip: set[Place] = set()
        self._attempts = dict.fromkeys(manifest.files, 0)
        self._loaded_before: set[str] = set()
        scripts = [path for path in submission.files if path.endswith(".py")]
        paths = {f: submission.paths[f] for f in manifest.files if f in submission.paths}
        self.files = Files(scripts, submission.notebooks, paths, manifest.files, manifest.packages)

    def new_worker(self) -> Worker:
        """With the submission's files in its folder. None of its code has run yet."""
        worker = self._start()
        self.guards = worker.guards
        contained = "seccomp" in self.guards and {"landlock", "another user"} & set(self.guards)
        if not self._trusted and (worker.exposed or not contained):
            worker.end()
            raise Unconfined(worker.guards, worker.exposed)
        return worker

    def prepare(self, worker: Worker, seed: int) -> None:
        """For a script, which is run and not imported."""
        seconds = self.manifest.limits.cpu_seconds
        worker.ask(Load(self.files, "", frozenset(), seconds, seed), seconds)

    def load(self, worker: Worker, file: str, seed: int) -> bool:
        """False if the worker is spent: the next one leaves out the statements that spent it."""
        path, limits = self.submission.paths[file], self.manifest.limits
        # The first whole run settles what is skipped. Later ones have slack, so that all agree.
        seconds = limits.cpu_seconds * (2 if path in self._loaded_before else 1)
        skipped = frozenset(self._skip)
        request: Load | None = Load(self.files, file, skipped, seconds, seed)
        place, failure = None, None
        try:
            for _ in range(_MAX_STATEMENTS):
                reply, request = worker.ask(request, seconds), None
                match reply:
                    case ["at", str(label), int(line)]:
                        place = (label[:200], line)
                    case ["overran", str(label), int(line)]:
                        self._skip_from_now(
                            (label[:200], line), replies.too_slow(limits, limits.cpu_seconds)
                        )
                    case ["loaded", list(unparsed), list(notes)]:
                        self._loaded_before.add(path)
                        if self._skip == skipped:
                            self._note_problems(worker, unparsed, notes)
                            return True
                        break
                    case _:
                        raise worker.stop("garbled")
            else:
                raise worker.stop("garbled")
        except WorkerGone as gone:
            failure = replies.from_end(gone, limits, limits.cpu_seconds)
            if place and place[1]:  # line 0 stands for reading the file
                self._skip_from_now(place, failure.message)
        self._attempts[file] += 1
        if self._skip == skipped or self._attempts[file] >= MAX_ATTEMPTS:
            failure = failure or Stopped("timeout", replies.too_slow(limits, limits.cpu_seconds))
            self.unusable[file] = failure._replace(
                message=f"{file} could not be loaded. {failure.message}"
            )
        return False

    def why_missing(self, function: str, file: str, skipped: str) -> Stopped:
        """`skipped` is the worker's word on a statement that would have set it, or a near name."""
        path = self.submission.paths[file]
        cells = reversed(self.submission.notebooks.get(path, ()))
        labels = [cell.label for cell in cells if function in definitions([cell])]
        for label in [*labels, path.rpartition("/")[2]]:
            if error := self._syntax_errors.get(label):
                return Stopped("error", error)
        near = skipped.removeprefix("near ")
        if skipped and near == skipped:
            return Stopped("error", skipped)
        kind = "function" if function[0].islower() else "class or variable"
        advice = f"It has {near[:60]}: is that meant to be it?" if near else "Define it there."
        return Stopped("missing", f"{printable(path)} has no {kind} named {function}. {advice}")

    def explained(self, worker: Worker, text: str) -> str:
        """An error's text, with why a file that it names was not there."""
        is_full = "No space left" in text or "quota exceeded" in text
        if is_full and shutil.disk_usage(worker.folder).free < _LEAST_FREE_BYTES:
            raise WorkerFault(f"There is no space left in {worker.folder}.")
        reasons = [why for name, why in self.submission.left_out.items() if name in text]
        return printable("\n".join([text, *reasons[:2]]))

    def _note_problems(self, worker: Worker, unparsed: list[Any], notes: list[Any]) -> None:
        for problem in unparsed[:20]:
            match problem:
                case [str(label), int(line), str(reason)]:
                    message = printable(f"{label[:99]}, line {line}: {reason[:600]}")
                    self._syntax_errors.setdefault(label[:1000], message)
                    self.notes[message] = None
        for note in notes[:20]:
            match note:
                case [str(label), int(line), str(what)]:
                    text = f"{label[:99]}, line {line} {what[:700]}"
                    self.notes[self.explained(worker, text)] = None

    def _skip_from_now(self, place: Place, reason: str) -> None:
        if place not in self._skip:
            self._skip.add(place)
            text = f"{place[0]}, line {place[1]} was skipped, and the rest was graded. {reason}"
            self.notes[printable(text)] = None
