"""Starts workers with one of a submission's files loaded, and notes what went wrong on the way."""

from collections.abc import Callable
from typing import Any

from autograder.course.manifest import Manifest
from autograder.engine.calls import failures
from autograder.engine.calls.failures import CallFailed
from autograder.engine.submission.definitions import definitions
from autograder.engine.submission.submission import Submission
from autograder.engine.text import printable
from autograder.errors import UsageError
from autograder.sandbox.client import Stopped, Worker
from autograder.sandbox.protocol import Load

_MAX_FATAL_STATEMENTS = 6
_SLOW_LOAD_SECONDS = 0.3


class Unconfined(UsageError):
    """This system cannot keep a submission from the course's secrets."""


class Loader:
    def __init__(
        self, manifest: Manifest, submission: Submission, start: Callable[[], Worker], trusted: bool
    ) -> None:
        self.manifest, self.submission = manifest, submission
        self._start, self._trusted = start, trusted
        self.notes: dict[str, None] = {}
        self.guards: list[str] = []
        self._unusable = {f: CallFailed("missing", why) for f, why in submission.problems.items()}
        self._syntax_errors: dict[str, str] = {}  # by the source's label
        self._skips_experiments = submission.skips_experiments
        self._fatal_statements: set[tuple[str, int]] = set()
        self._compiled: dict[tuple[Any, ...], str] = {}  # only ever handed on, never read

    def worker_with(self, file: str) -> Worker:
        """Raises CallFailed if the file cannot be loaded."""
        while file not in self._unusable:
            worker = self._start()
            try:
                self._require_confinement(worker)
                if self._load(worker, file):
                    return worker
            except BaseException:
                worker.end()
                raise
        raise self._unusable[file].with_traceback(None)

    def why_missing(self, function: str, skipped: str) -> CallFailed:
        """`skipped` is the worker's word on a statement that would have defined it."""
        file = self.manifest.file_of(function)
        for source in reversed(self.submission.modules[file.removesuffix(".py")]):
            error = self._syntax_errors.get(source.label)
            if error and (not source.is_cell or function in definitions([source])):
                return CallFailed("error", error)
        if skipped:
            return CallFailed("error", skipped)
        name = printable(self.submission.paths.get(file, file))
        return CallFailed("missing", f"{name} has no function named {function}. Define it there.")

    def _require_confinement(self, worker: Worker) -> None:
        self.guards = worker.guards
        contained = "seccomp" in self.guards and {"landlock", "another user"} & set(self.guards)
        if not self._trusted and (worker.exposed or not contained):
            raise Unconfined(
                "This system cannot keep a submission away from the solution, the hidden cases "
                "and your own files. Grade other people's code on Linux 5.13 or newer (which has "
                "Landlock), or on Gradescope. If you trust this code, add --trust."
            )

    def _load(self, worker: Worker, file: str) -> bool:
        """A top-level statement that ends the worker is left out of the next attempt."""
        # Each such statement halves the wait for the next, so that many cannot add up.
        seconds = self.manifest.limits.cpu_seconds / 2 ** min(len(self._fatal_statements), 2)
        module = file.removesuffix(".py")
        skip = frozenset(self._fatal_statements)
        way = (file, skip, self._skips_experiments)
        request = Load(
            module, self.submission.modules, self.submission.attachments, self.manifest.packages,
            self.manifest.files[file], skip, self._skips_experiments, seconds,
            self._compiled.get(way, ""),
        )  # fmt: skip
        place = None
        try:
            for reply in worker.ask(request, 2 * seconds):
                match reply:
                    case ["at", str(label), int(line)]:
                        place = (label, line)
                    case ["loaded", list(unparsed), list(failed), str(compiled)]:
                        self._compiled.setdefault(way, compiled)
                        # Workers come and go, and each need not sit through them again.
                        self._skips_experiments |= worker.cpu_seconds > _SLOW_LOAD_SECONDS
                        self._note_problems(unparsed, failed)
                        return True
                    case ["failed", "timeout", *_]:
                        raise worker.stop("timeout")
                    case _:
                        raise worker.stop("garbled")
        except Stopped as stopped:
            failure = failures.from_stop(stopped, self.manifest.limits)
            if place is None or place in skip or len(skip) >= _MAX_FATAL_STATEMENTS:
                message = f"{file} could not be loaded. {failure}"
                self._unusable[file] = CallFailed(failure.outcome, message)
            else:
                self._fatal_statements.add(place)
                self._skips_experiments = True
                self._note_skipped(*place, str(failure))
        return False

    def _note_problems(self, unparsed: list[Any], failed: list[Any]) -> None:
        for problem in unparsed[:20]:
            match problem:
                case [str(label), int(line), str(reason)]:
                    message = printable(f"{label[:99]}, line {line}: {reason[:600]}")
                    self._syntax_errors.setdefault(label[:1000], message)
                    self.notes[message] = None
        for problem in failed[:20]:
            match problem:
                case [str(label), int(line), str(reason)]:
                    self._note_skipped(label, line, reason[:600])

    def _note_skipped(self, label: str, line: int, reason: str) -> None:
        text = f"{label[:99]}, line {line} was skipped, and the rest was graded. {reason}"
        self.notes[printable(text)] = None
