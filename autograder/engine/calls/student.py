"""Puts a check's calls to one submission, and replaces its worker as needed."""

import contextlib
import functools
import time
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Container, Sequence
from typing import TypeGuard

from autograder.engine import replies
from autograder.engine.bench import PackedRequest, Request
from autograder.engine.calls import failures
from autograder.engine.calls.failures import CallFailed
from autograder.engine.calls.loading import Loader
from autograder.engine.replies import Reply, Result, unwrap
from autograder.errors import CourseError
from autograder.sandbox.client import TICK_SECONDS, Stopped, Worker
from autograder.sandbox.protocol import Calls, Inspect

CALLS_PER_BUDGET = 8  # a function's calls in one suite may take this many time limits in all
# Answers are kept for diagnosis. A suite's functions share this much memory for them, and each
# call adds room for an answer a few times the size of its arguments.
_ROOM_BYTES = 250_000_000
_ROOM_PER_CALL = 100_000
_CALLS_AT_ONCE = 32  # the worker holds all their arguments


class Runner:
    def __init__(self, loader: Loader) -> None:
        self.loader, self.manifest = loader, loader.manifest
        self.limits = self.manifest.limits
        self.slowest_call = 0.0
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
        self._history: list[tuple[PackedRequest, Result]] = []
        self._remembered: dict[PackedRequest, Result] = {}
        self._second_chances: set[str] = set()

    def start_function(self, function: str, last_outcomes: Collection[str]) -> None:
        """A worker is kept only while nothing suggests that it could harm the next function.

        A wrong answer may come of spoilt globals, so after one those are inspected too.
        """
        failed = set(last_outcomes) - {"passed", "todo", "missing"}
        may_serve = self._loaded == self.manifest.file_of(function) and failed <= {"wrong"}
        if self._has_run and not (may_serve and self._is_unchanged(Inspect(bool(failed)))):
            self.close()

    def _is_unchanged(self, inspect: Inspect) -> bool:
        assert self._worker
        with contextlib.suppress(Stopped):
            match next(self._worker.ask(inspect, self.limits.cpu_seconds, _ROOM_PER_CALL)):
                case ["inspected", False]:
                    return True
        return False

    def close(self) -> None:
        if self._worker:
            self._worker.end()
        self._worker, self._has_run = None, False

    def ask(self, request: Request, trace: bool = False) -> Reply:
        return unwrap(self.ask_all([request.packed()], (), trace)[0])

    def ask_all(
        self, requests: Sequence[PackedRequest], familiar: Container[bytes], trace: bool = False
    ) -> list[Result]:
        """Calls of one function. Sent together, they cost far less than one by one.

        A reply whose digest is `familiar` is left unread.
        """
        function = requests[0].function
        if function not in self._spent:
            raise CourseError(
                f"A check calls student.{function}, which assignment.yaml does not list "
                "under `files`. Add it there, or correct the check."
            )
        results: list[Result] = []
        while len(results) < len(requests) and function not in self._given_up:
            some = requests[len(results) : len(results) + _CALLS_AT_ONCE]
            results += self._call(some, familiar, trace)
            if _ends_worker(last := results[-1]):
                self._given_up[function] = last
        results += [self._given_up[function] for _ in requests[len(results) :]]
        self._history += zip(requests, results, strict=True)
        return results

    def recall(self, request: Request) -> Reply:
        """For diagnosis: the answer already given, or a new one to a new question."""
        for packed, result in self._history:
            self._remembered.setdefault(packed, result)
        self._history.clear()
        known = self._remembered.get(request.packed())
        return self.probe(request) if known is None else unwrap(known)

    def probe(self, request: Request, trace: bool = False) -> Reply:
        """A function that hung is tried once more, briefly: a changed input may let it finish."""
        function = request.function
        if function not in self._given_up or function in self._second_chances:
            return self.ask(request, trace)
        [result] = self._call([request.packed()], (), trace, share=0.15)
        if _ends_worker(result):
            self._second_chances.add(function)
        return unwrap(result)

    def _call(
        self,
        requests: Sequence[PackedRequest],
        familiar: Container[bytes],
        trace: bool,
        share: float = 1,
    ) -> list[Result]:
        """The results in order, up to one that ends the worker or finds the budget spent."""
        function, seconds = requests[0].function, self.limits.cpu_seconds * share
        budget = CALLS_PER_BUDGET * self.limits.cpu_seconds
        seed = zlib.crc32(f"{function} {self._calls[function]}".encode())
        calls = [(request.arguments, request.times) for request in requests]
        unsent: Calls | None = Calls(function, calls, seed, seconds, trace)
        read = functools.partial(replies.read, limits=self.limits, familiar=familiar)
        results: list[Result] = []
        for request in requests:
            if self._spent[function] > budget:
                reason = f"Its calls took more than {budget:g} s of CPU time in all."
                results.append(CallFailed("timeout", reason))
            else:
                results.append(self._result(request, unsent, seconds, read))
            if _ends_worker(results[-1]):
                self.close()
            if self._worker is None:
                break
            unsent = None
        return results

    def _result(
        self,
        request: PackedRequest,
        unsent: Calls | None,
        seconds: float,
        read: Callable[[bytes], Result],
    ) -> Result:
        function = request.function
        try:
            worker = self._worker_with(self.manifest.file_of(function))
        except CallFailed as failure:
            return failure
        self._calls[function] += 1
        self._room[function] += _ROOM_PER_CALL + 8 * len(request.arguments)
        cpu_before, bytes_before = worker.cpu_seconds, worker.reply_bytes
        started = time.perf_counter()
        try:
            result: Result = next(worker.ask(unsent, seconds, self._room[function], read))
        except Stopped as stopped:
            result = failures.from_stop(stopped, self.limits)
        self._room[function] -= worker.reply_bytes - bytes_before
        self._spent[function] += worker.cpu_seconds - cpu_before
        # CPU time is read only once a tick, so each of the two bounds it from above.
        metered = worker.cpu_seconds - cpu_before + 2 * TICK_SECONDS
        self.slowest_call = max(self.slowest_call, min(time.perf_counter() - started, metered))
        if isinstance(result, CallFailed) and result.outcome == "missing":
            return self.loader.why_missing(function, str(result))
        self._has_run = True
        return result

    def _worker_with(self, file: str) -> Worker:
        if self._worker is None or self._loaded != file:
            self.close()
            self._worker, self._loaded = self.loader.worker_with(file), file
        return self._worker


def _ends_worker(result: Result) -> TypeGuard[CallFailed]:
    return isinstance(result, CallFailed) and result.ends_worker
