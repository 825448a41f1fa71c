"""Puts a check's calls to one submission, starting and replacing workers as needed."""

import time
import zlib
from collections import Counter
from collections.abc import Callable
from typing import Any

from autograder.course.layout import Assignment
from autograder.engine import failures
from autograder.engine.bench import Reply, Request
from autograder.engine.failures import CallFailed
from autograder.engine.intake import Submission
from autograder.engine.scanning import definitions
from autograder.engine.text import printable
from autograder.errors import CourseError, UsageError
from autograder.sandbox import calling
from autograder.sandbox.client import TICK_SECONDS, Stopped, Worker
from autograder.sandbox.policy import Policy
from autograder.sandbox.protocol import Call, Load

CALLS_PER_BUDGET = 8  # a function's calls in one suite may take this many time limits in all
_MAX_FATAL_STATEMENTS = 6
_SLOW_LOAD_SECONDS = 0.3
# Answers are kept for diagnosis. A suite's functions share this much memory for them, and each
# call adds room for an answer a few times the size of its arguments.
_ROOM_BYTES = 250_000_000
_ROOM_PER_CALL = 100_000


class Unconfined(UsageError):
    """This system cannot keep a submission from the course's secrets."""


class Runner:
    def __init__(
        self,
        assignment: Assignment,
        submission: Submission,
        policy: Policy,
        deadline: float,
        trusted: bool,
        cancelled: Callable[[], bool] = lambda: False,
    ) -> None:
        self.manifest, self.limits = assignment.manifest, assignment.manifest.limits
        self.submission, self.policy = submission, policy
        self.deadline, self.trusted, self.cancelled = deadline, trusted, cancelled
        self.notes: dict[str, None] = {}
        self.guards: list[str] = []
        self.slowest_call = 0.0
        self._unusable = {f: CallFailed("missing", why) for f, why in submission.problems.items()}
        self._syntax_errors: dict[str, str] = {}  # by the source's label
        self._skips_experiments = submission.skips_experiments
        self._fatal_statements: set[tuple[str, int]] = set()
        self._given_up: dict[str, CallFailed] = {}
        self._worker: Worker | None = None
        self._loaded = ""
        self.start_suite()

    def start_suite(self) -> None:
        """Each suite has workers of its own. Only a timeout is remembered."""
        self.close()
        self._given_up = {f: e for f, e in self._given_up.items() if e.outcome == "timeout"}
        self._calls: Counter[str] = Counter()
        self._spent: dict[str, float] = dict.fromkeys(self.manifest.functions, 0.0)
        self._room = dict.fromkeys(self._spent, _ROOM_BYTES // len(self._spent))
        self._history: list[tuple[tuple[Any, ...], Reply | CallFailed]] = []
        self._remembered: dict[tuple[Any, ...], Reply | CallFailed] = {}
        self._second_chances: set[str] = set()

    def start_function(self, after_failure: bool) -> None:
        """A worker is kept only while nothing suggests that it could harm the next function."""
        if after_failure or self._spoiled:
            self.close()

    def close(self) -> None:
        if self._worker:
            self._worker.end()
        self._worker, self._spoiled = None, False

    def ask(self, request: Request, trace: bool = False) -> Reply:
        if request.function not in self._spent:
            raise CourseError(
                f"A check calls student.{request.function}, which assignment.yaml does not list "
                "under `files`. Add it there, or correct the check."
            )
        packed = calling.pack(request.arguments)
        key = (request.function, packed, request.times)
        try:
            if request.function in self._given_up:
                raise self._given_up[request.function].with_traceback(None)
            reply = self._call(request, packed, trace)
        except CallFailed as failure:
            self._history.append((key, failure))
            if failure.ends_worker:
                self._given_up[request.function] = failure
            raise
        self._history.append((key, reply))
        return reply

    def recall(self, request: Request) -> Reply:
        """For diagnosis: the answer already given, or a new one to a new question."""
        for key, result in self._history:
            self._remembered.setdefault(key, result)
        self._history.clear()
        known = self._remembered.get(
            (request.function, calling.pack(request.arguments), request.times)
        )
        if isinstance(known, CallFailed):
            raise known.with_traceback(None)
        return known or self.probe(request)

    def probe(self, request: Request, trace: bool = False) -> Reply:
        """A function that hung is tried once more, briefly: a changed input may let it finish."""
        function = request.function
        if function not in self._given_up or function in self._second_chances:
            return self.ask(request, trace)
        try:
            return self._call(request, calling.pack(request.arguments), trace, share=0.15)
        except CallFailed as failure:
            if failure.ends_worker:
                self._second_chances.add(function)
            raise

    def _call(self, request: Request, packed: bytes, trace: bool, share: float = 1) -> Reply:
        function, seconds = request.function, self.limits.cpu_seconds * share
        budget = CALLS_PER_BUDGET * self.limits.cpu_seconds
        if self._spent[function] > budget:
            raise CallFailed(
                "timeout", f"Its calls took more than {budget:g} s of CPU time in all."
            )
        file = self.manifest.file_of(function)
        worker = self._worker_for(file)
        self._calls[function] += 1
        seed = zlib.crc32(f"{function} {self._calls[function]}".encode())
        call = Call(function, packed, request.times, seed, seconds, trace)
        self._room[function] += _ROOM_PER_CALL + 8 * len(packed)
        cpu_before, bytes_before = worker.cpu_seconds, worker.reply_bytes
        started = time.perf_counter()
        try:
            reply = next(worker.ask(call, seconds, self._room[function]))
            match reply:
                case ["returned", value, list(logs), list(ran), str(prints), bool(spoiled)]:
                    self._spoiled |= spoiled
                    called = tuple(name for name in ran if isinstance(name, str))
                    return Reply(value, logs, prints[:2100], called)
            if not (failure := failures.from_reply(reply, self.limits)):
                raise worker.stop("garbled")
        except Stopped as stopped:
            failure = failures.from_stop(stopped, self.limits)
            self.close()
        finally:
            self._room[function] -= worker.reply_bytes - bytes_before
            self._spent[function] += worker.cpu_seconds - cpu_before
            # CPU time is read only once a tick, so each of the two bounds it from above.
            metered = worker.cpu_seconds - cpu_before + 2 * TICK_SECONDS
            self.slowest_call = max(self.slowest_call, min(time.perf_counter() - started, metered))
        if failure.ends_worker:
            self.close()
        raise self._missing(file, function, failure) if failure.outcome == "missing" else failure

    def _missing(self, file: str, function: str, failure: CallFailed) -> CallFailed:
        for source in reversed(self.submission.modules[file.removesuffix(".py")]):
            error = self._syntax_errors.get(source.label)
            if error and (not source.is_cell or function in definitions([source])):
                return CallFailed("error", error)
        if str(failure):  # its definition was skipped
            return CallFailed("error", str(failure))
        name = printable(self.submission.paths.get(file, file))
        return CallFailed("missing", f"{name} has no function named {function}. Define it there.")

    def _worker_for(self, file: str) -> Worker:
        if self._loaded != file:
            self.close()
        while self._worker is None:
            if file in self._unusable:
                raise self._unusable[file].with_traceback(None)
            self._worker, self._loaded = Worker(self.policy, self.deadline, self.cancelled), file
            self._require_confinement(self._worker)
            self._load(self._worker, file)
        return self._worker

    def _require_confinement(self, worker: Worker) -> None:
        self.guards = worker.guards
        contained = "seccomp" in self.guards and {"landlock", "another user"} & set(self.guards)
        if not self.trusted and (worker.exposed or not contained):
            raise Unconfined(
                "This system cannot keep a submission away from the solution, the hidden cases "
                "and your own files. Grade other people's code on Linux 5.13 or newer (which has "
                "Landlock), or on Gradescope. If you trust this code, add --trust."
            )

    def _load(self, worker: Worker, file: str) -> None:
        """A top-level statement that ends the worker is left out of the next attempt."""
        # Each such statement halves the wait for the next, so that many cannot add up.
        seconds = self.limits.cpu_seconds / 2 ** min(len(self._fatal_statements), 2)
        module = file.removesuffix(".py")
        skip = frozenset(self._fatal_statements)
        request = Load(
            module, self.submission.modules, self.manifest.packages, self.manifest.files[file],
            skip, self._skips_experiments, seconds,
        )  # fmt: skip
        place = None
        try:
            for reply in worker.ask(request, 2 * seconds):
                match reply:
                    case ["at", str(label), int(line)]:
                        place = (label, line)
                    case ["loaded", list(unparsed), list(failed)]:
                        # Workers come and go, and each need not sit through them again.
                        self._skips_experiments |= worker.cpu_seconds > _SLOW_LOAD_SECONDS
                        return self._note_problems(unparsed, failed)
                    case ["failed", "timeout", *_]:
                        raise worker.stop("timeout")
                    case _:
                        raise worker.stop("garbled")
        except Stopped as stopped:
            failure = failures.from_stop(stopped, self.limits)
            self.close()
            if place is None or place in skip or len(skip) >= _MAX_FATAL_STATEMENTS:
                message = f"{file} could not be loaded. {failure}"
                self._unusable[file] = CallFailed(failure.outcome, message)
            else:
                self._fatal_statements.add(place)
                self._skips_experiments = True
                self._note_skipped(*place, str(failure))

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
