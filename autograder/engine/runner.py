"""Puts a check's calls to one submission, starting and replacing workers as needed."""

import time
import zlib
from collections import Counter
from typing import Any

from autograder.course.layout import Assignment
from autograder.engine import failures
from autograder.engine.bench import Reply, Request
from autograder.engine.failures import CallFailed
from autograder.engine.intake import Submission
from autograder.engine.text import printable
from autograder.errors import CourseError, UsageError
from autograder.sandbox import calling
from autograder.sandbox.client import Stopped, Worker
from autograder.sandbox.policy import Policy
from autograder.sandbox.protocol import Call, Load

CALLS_PER_BUDGET = 8  # a function's calls in one suite may take this many time limits in all
_MAX_FATAL_STATEMENTS = 6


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
    ) -> None:
        self.manifest, self.limits = assignment.manifest, assignment.manifest.limits
        self.submission, self.policy = submission, policy
        self.deadline, self.trusted = deadline, trusted
        self.notes: dict[str, None] = {}
        self.guards: list[str] = []
        self.slowest_call = 0.0
        self._unusable = {f: CallFailed("missing", why) for f, why in submission.problems.items()}
        self._syntax_errors: dict[str, str] = {}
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
        cpu_before, started = worker.cpu_seconds, time.perf_counter()
        try:
            reply = next(worker.ask(call, seconds))
            match reply:
                case ["returned", value, list(logs), list(ran), str(prints), bool(spoiled)]:
                    self._spoiled |= spoiled
                    called = tuple(name for name in ran if isinstance(name, str))
                    return Reply(value, logs, prints[:2100], called)
            if not (failure := failures.from_reply(reply, self.limits)):
                raise worker.stop("garbled")
        except Stopped as stopped:
            failure = failures.from_stop(stopped, self.limits)
        finally:
            self._spent[function] += worker.cpu_seconds - cpu_before
            self.slowest_call = max(self.slowest_call, time.perf_counter() - started)
        if failure.ends_worker:
            self.close()
        if failure.outcome == "missing":
            if file in self._syntax_errors:
                raise CallFailed("error", self._syntax_errors[file])
            raise CallFailed(
                "missing", f"{file} has no function named {function}. Define it there."
            )
        raise failure

    def _worker_for(self, file: str) -> Worker:
        if self._loaded != file:
            self.close()
        while self._worker is None:
            if file in self._unusable:
                raise self._unusable[file].with_traceback(None)
            self._worker, self._loaded = Worker(self.policy, self.deadline), file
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
        request = Load(module, self.submission.modules, self.manifest.packages, skip, seconds)
        place = None
        try:
            for reply in worker.ask(request, 2 * seconds):
                match reply:
                    case ["at", str(label), int(line)]:
                        place = (label, line)
                    case ["loaded", list(unparsed), list(failed)]:
                        return self._note_problems(file, unparsed, failed)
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
                self._note_skipped(*place, str(failure))

    def _note_problems(self, file: str, unparsed: list[Any], failed: list[Any]) -> None:
        own_labels = {source.label for source in self.submission.modules[file.removesuffix(".py")]}
        for problem in unparsed[:20]:
            match problem:
                case [str(label), int(line), str(reason)]:
                    message = printable(f"{label[:99]}, line {line}: {reason[:600]}")
                    if label in own_labels:
                        self._syntax_errors.setdefault(file, message)
                    self.notes[message] = None
        for problem in failed[:20]:
            match problem:
                case [str(label), int(line), str(reason)]:
                    self._note_skipped(label, line, f"It raised {reason[:600]}")

    def _note_skipped(self, label: str, line: int, reason: str) -> None:
        text = f"{label[:99]}, line {line} was skipped, and the rest was graded. {reason}"
        self.notes[printable(text)] = None
