"""Answers calls from one submission, in a confined worker that is replaced as needed."""

import time

from autograder.engine.calls import replies
from autograder.engine.calls.loading import Loader
from autograder.engine.calls.result import Raised, Result, Stopped, ends_worker
from autograder.errors import CourseError
from autograder.sandbox.call import Call
from autograder.sandbox.client import TICK_SECONDS, Worker, WorkerGone
from autograder.sandbox.protocol import Run

CALLS_PER_BUDGET = 8  # a function's calls in one suite may take this many time limits in all
# Answers are kept for diagnosis. A suite's functions share this much memory for them, and each
# call adds room for an answer a few times the size of its arguments.
_ROOM_BYTES = 250_000_000
_ROOM_PER_CALL = 100_000
_SECOND_CHANCE = 0.15  # of the time limit


class Student:
    def __init__(self, loader: Loader) -> None:
        self.loader, self.manifest = loader, loader.manifest
        self.limits = self.manifest.limits
        self.slowest_call = 0.0
        self._given_up: dict[str, Stopped] = {}
        self._worker: Worker | None = None
        self.start_suite()

    def start_suite(self) -> None:
        """Each suite has workers of its own. Only a timeout is remembered."""
        self.close()
        self.seed = 0
        self._given_up = {f: s for f, s in self._given_up.items() if s.outcome == "timeout"}
        self._spent: dict[str, float] = dict.fromkeys(self.manifest.functions, 0.0)
        self._room = dict.fromkeys(self._spent, _ROOM_BYTES // len(self._spent))
        self._out_of_chances: set[str] = set()

    def start_function(self, function: str, alone: bool = False) -> bool:
        """Whether its worker has served other functions. One serves only those of one file."""
        path = self.loader.submission.paths.get(self.manifest.file_of(function))
        if alone or self.is_spoilt or self._loaded != {path}:
            self.close()
        if alone:
            self._spent[function], self._room[function] = 0.0, _ROOM_BYTES // len(self._spent)
            if function in self._given_up and self._given_up[function].outcome != "timeout":
                del self._given_up[function]
        return self._worker is not None

    def close(self) -> None:
        if self._worker:
            self._worker.end()
        self._worker, self._loaded, self.is_spoilt = None, set[str | None](), False

    def __call__(self, call: Call) -> Result:
        if call.target not in self._spent:
            raise CourseError(
                f"A check calls student.{call.target}, which assignment.yaml does not list "
                "under `files`. Add it there, or correct the check."
            )
        if call.target in self._given_up:
            return self._given_up[call.target]
        result = self._run(call, self.limits.cpu_seconds)
        if isinstance(result, Stopped) and ends_worker(result):
            self._given_up[call.target] = result
        return result

    def probe(self, call: Call, trace: bool = False) -> Result:
        """A call for feedback alone. A function that hung is tried once more, briefly."""
        function = call.target
        if function in self._out_of_chances:
            return Stopped("timeout", replies.too_slow(self.limits))
        share = _SECOND_CHANCE if function in self._given_up else 1
        if ends_worker(result := self._run(call, share * self.limits.cpu_seconds, trace)):
            self._out_of_chances.add(function)
        return result

    def _run(self, call: Call, seconds: float, trace: bool = False) -> Result:
        function, file = call.target, self.manifest.file_of(call.target)
        if self._spent[function] > (budget := CALLS_PER_BUDGET * self.limits.cpu_seconds):
            return Stopped("timeout", f"Its calls took more than {budget:g} s of CPU time in all.")
        if not (worker := self._worker_with(file)):
            return self.loader.unusable[file]
        self._room[function] += _ROOM_PER_CALL + 8 * len(call.packed)
        cpu_before, bytes_before = worker.cpu_seconds, worker.reply_bytes
        started = time.perf_counter()
        try:
            reply = worker.ask(Run(file, call, seconds, trace), seconds, self._room[function])
            if not (result := replies.from_reply(reply, self.limits)):
                raise worker.stop("garbled")
        except WorkerGone as gone:
            result = replies.from_end(gone, self.limits)
        self._room[function] -= worker.reply_bytes - bytes_before
        self._spent[function] += worker.cpu_seconds - cpu_before
        # CPU time is read only once a tick, so each of the two bounds it from above.
        metered = worker.cpu_seconds - cpu_before + 2 * TICK_SECONDS
        self.slowest_call = max(self.slowest_call, min(time.perf_counter() - started, metered))
        if ends_worker(result):
            self.close()
        elif isinstance(result, Stopped) and result.outcome == "missing":
            return self.loader.why_missing(function, result.message)
        elif isinstance(result, Raised):
            return result._replace(message=self.loader.explained(worker, result.message))
        return result

    def _worker_with(self, file: str) -> Worker | None:
        """None if the file cannot be loaded."""
        while file not in self.loader.unusable:
            path = self.loader.submission.paths[file]
            self._worker = self._worker or self.loader.new_worker()
            if path in self._loaded or self.loader.load(self._worker, file, self.seed):
                self._loaded.add(path)
                return self._worker
            self.close()
        return None
