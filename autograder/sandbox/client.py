"""The grader's end of one worker: sends requests, and holds the worker to its limits."""

import contextlib
import math
import pickle
import sys
import time
from collections.abc import Callable
from typing import Any

from autograder.sandbox import launch, wire
from autograder.sandbox.policy import Policy
from autograder.sandbox.scratch import is_overfull

TICK_SECONDS = 0.05
MAX_THREADS = 64
_IDLE_FACTOR = 2  # of the CPU limit, for a worker that sleeps or waits
_WALL_FACTOR = 30  # the backstop, far enough out that load does not reach it
_START_SECONDS = 20
# One look cannot tell a sleeper from a worker that has answered. Its own clock holds a lower limit.
_LEAST_LIMIT = 2 * TICK_SECONDS


class WorkerGone(Exception):
    """`reason` is timeout, idle, memory, threads, disk, large, garbled or exit."""

    def __init__(self, reason: str, status: int | None) -> None:
        self.reason, self.status = reason, status


class WorkerFault(Exception):
    """The machine could not set a worker up. That is never the submission's doing."""


class OutOfTime(BaseException):
    """The whole run has reached its deadline or was cancelled, which no check may catch."""


class Worker:
    def __init__(
        self,
        policy: Policy,
        deadline: float,
        cancelled: Callable[[], bool] = lambda: False,
        files: dict[str, bytes] | None = None,
    ) -> None:
        self.deadline, self.cancelled = deadline, cancelled
        self.idle_seconds = 0.0  # in requests that took longer than a tick
        self._cpu_seconds = 0.0
        self.reply_bytes = 0  # what its replies take up in the grader's memory
        try:
            self._process = launch.start(policy, files or {})
        except (OSError, EOFError) as error:
            raise WorkerFault(f"A worker did not start: {error}.") from error
        self._process.channel.settimeout(TICK_SECONDS)
        self._received = bytearray()
        self._pid = 0
        self._most_resident = math.inf
        self._ended = False
        try:
            _, self._pid, self.guards, self.exposed = self.ask(None, _START_SECONDS)
        except WorkerGone as gone:
            raise WorkerFault(f"A worker did not start ({gone.reason}).") from None
        except BaseException:
            self.end()
            raise
        if "rlimits" not in self.guards:
            import psutil

            resident = psutil.Process(self._pid).memory_info().rss
            self._most_resident = resident + (policy.memory_mb + 50) * 2**20

    def end(self, wait: bool = False) -> int | None:
        if self._ended:
            return None
        self._ended = True
        with self._process.channel:
            return self._process.end(wait)

    @property
    def folder(self) -> str:
        return self._process.scratch

    def seconds_used(self) -> float:
        """Its CPU time so far, by the system's clock, and a share of the time that it slept."""
        if self._ended:
            return self._cpu_seconds + self.idle_seconds / _IDLE_FACTOR
        if sys.platform == "linux":
            with contextlib.suppress(OSError):  # it has died, which its next reply will tell
                self._cpu_seconds = time.clock_gettime(
                    ~self._pid << 3 | 2
                )  # as clock_getcpuclockid
        else:
            import psutil

            with contextlib.suppress(psutil.Error):
                self._cpu_seconds = sum(psutil.Process(self._pid).cpu_times()[:2])
        return self._cpu_seconds + self.idle_seconds / _IDLE_FACTOR

    def stop(self, reason: str) -> WorkerGone:
        if self._pid:
            self.seconds_used()
        return WorkerGone(reason, self.end(wait=True))

    def ask(
        self,
        request: Any,
        cpu_seconds: float,
        room: float = math.inf,
        read: Callable[[bytes], Any] = wire.decode,
    ) -> Any:
        """Sends the request, unless it is None, and waits for a reply within the limits.

        `room` is how many bytes of the grader's memory the reply may take up.
        """
        channel = self._process.channel
        unsent = memoryview(b"" if request is None else pickle.dumps(request))
        meter = _Meter(self, cpu_seconds)
        try:
            while True:
                meter.check()
                if not unsent and (frame := self._take_frame()):
                    if (needed := wire.memory_needed(frame)) > room:
                        raise self.stop("large")
                    self.reply_bytes += needed
                    return read(frame)
                try:
                    if unsent:
                        unsent = unsent[channel.send(unsent) :]
                    elif chunk := channel.recv(1 << 16):
                        self._received += chunk
                    else:
                        raise self.stop("exit")
                except TimeoutError:
                    pass  # a tick
        except wire.Garbled:
            raise self.stop("garbled") from None
        except OSError:  # each system has its own word for a peer that is gone
            raise self.stop("exit") from None

    def _take_frame(self) -> bytes | None:
        if len(self._received) < wire.HEADER.size:
            return None
        size = wire.frame_size(self._received)
        if len(self._received) < size:
            return None
        frame = bytes(self._received[:size])
        del self._received[:size]
        return frame


class _Meter:
    """Looks at the worker once a tick. Counting ticks leaves out time spent suspended."""

    def __init__(self, worker: Worker, limit: float) -> None:
        self.worker, self.limit = worker, max(limit, _LEAST_LIMIT)
        self.next_tick = time.monotonic() + TICK_SECONDS
        self.waited = self.idle = self.used = 0.0
        self.last_reading: float | None = None

    def check(self) -> None:
        now = time.monotonic()
        if now > self.worker.deadline or (now >= self.next_tick and self.worker.cancelled()):
            self.worker.end()
            raise OutOfTime
        if now >= self.next_tick:
            self.next_tick = now + TICK_SECONDS
            self.waited += TICK_SECONDS
            if reason := self._broken_limit():
                raise self.worker.stop(reason)

    def _broken_limit(self) -> str | None:
        if self.waited > self.limit * _WALL_FACTOR:
            return "timeout"
        if not self.worker._pid:
            return None
        if is_overfull(self.worker.folder):
            return "disk"
        import psutil  # most runs never wait a whole tick

        with contextlib.suppress(psutil.Error, OSError):
            process = psutil.Process(self.worker._pid)
            with process.oneshot():
                # Only Linux tells a process that sleeps from one that waits for a core.
                waiting = sys.platform != "linux" or process.status() != "running"
                self._count(sum(process.cpu_times()[:2]), waiting)
                if process.memory_info().rss > self.worker._most_resident:
                    return "memory"
                if process.num_threads() > MAX_THREADS:
                    return "threads"
        if self.used > self.limit + 0.5:  # the worker had its chance to say where it was
            return "timeout"
        return "idle" if self.idle > self.limit * _IDLE_FACTOR else None

    def _count(self, reading: float, waiting: bool) -> None:
        used = 0.0 if self.last_reading is None else reading - self.last_reading
        self.last_reading = reading
        self.used += used
        if waiting and not used:
            self.idle += TICK_SECONDS
            self.worker.idle_seconds += TICK_SECONDS
