"""Runs jobs on every core, in forks of this warm process where the system has them."""

import gc
import itertools
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import Any, TypeVar

_JOBS_PER_FULL_COLLECTION = 50

J = TypeVar("J")
R = TypeVar("R")
Progress = Callable[[str, int, int], None]  # what is being done, how many are done, of how many


def no_progress(task: str, done: int, total: int) -> None:
    """For callers with nobody watching."""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1


def run_all(
    work: Callable[[J], R],
    jobs: Sequence[J],
    progress: Progress,
    task: str,
    *,
    lost: Callable[[J], R] | None = None,
    processes: int | None = None,
) -> Iterator[R]:
    """Yields the results in the order of the jobs.

    A job whose process dies is tried once more. After that, `lost` gives its result.
    """
    processes = min(processes or cores(), len(jobs))
    if sys.platform == "linux" and (processes > 1 or lost):
        finished = _in_forks(work, jobs, processes, lost)
    else:
        finished = ((index, work(job)) for index, job in enumerate(jobs))
    progress(task, 0, len(jobs))
    early: dict[int, R] = {}
    turn = 0
    with closing(finished):
        for done, (index, result) in enumerate(finished, 1):
            progress(task, done, len(jobs))
            early[index] = result
            while turn in early:
                yield early.pop(turn)
                turn += 1


def _in_forks(
    work: Callable[[J], R], jobs: Sequence[J], processes: int, lost: Callable[[J], R] | None
) -> Generator[tuple[int, R], None, None]:
    """The standard pools will not do: when one process dies, they hang or drop every job."""
    from multiprocessing.connection import wait

    waiting = deque(range(len(jobs)))
    retried: set[int] = set()
    forks: list[_Fork] = []
    busy: dict[_Fork, int] = {}
    try:
        while waiting or busy:
            while waiting and len(forks) < processes:
                with _interrupts_held():
                    forks.append(_Fork(lambda index: work(jobs[index])))
            for fork in forks:
                if waiting and fork not in busy:
                    busy[fork] = waiting.popleft()
                    fork.give(busy[fork])
            ready = wait([fork.pipe for fork in busy])
            for fork in [fork for fork in busy if fork.pipe in ready]:
                index = busy.pop(fork)
                if answer := fork.answer():
                    result, error = answer
                    if error:
                        raise error
                    yield index, result
                    continue
                forks.remove(fork)
                fork.end()
                if index not in retried:
                    retried.add(index)
                    waiting.appendleft(index)
                elif lost:
                    yield index, lost(jobs[index])
                else:
                    raise RuntimeError(f"two processes died while working on job {index}")
    finally:
        for fork in forks:
            fork.end()


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Python would swallow a Ctrl-C that arrived in one of the hooks that it runs at a fork."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


class _Fork:
    """Inherits the work and the jobs, so only a job's index and its result are pickled."""

    def __init__(self, work: Callable[[int], Any]) -> None:
        import multiprocessing

        context = multiprocessing.get_context("fork")
        self.pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(work, theirs, os.getpid()))
        with theirs:
            self._process.start()

    def give(self, index: int) -> None:
        with suppress(OSError):  # it has died, which `answer` will tell
            self.pipe.send(index)

    def answer(self) -> tuple[Any, Exception | None] | None:
        """The result or the error. None if the process died."""
        try:
            result, error, trace = self.pipe.recv()
        except (EOFError, OSError):
            return None
        if error:
            error.__cause__ = RuntimeError(f"in a forked process:\n{trace}")
        return result, error

    def end(self) -> None:
        self._process.kill()
        self._process.join()
        self.pipe.close()


def _serve(work: Callable[[int], Any], pipe: Any, parent: int) -> None:
    import traceback

    from autograder.sandbox.syscalls import PR_SET_PDEATHSIG, prctl

    # Ctrl-C is the parent's to handle. SIG_IGN would pass on to the programs that we start.
    signal.signal(signal.SIGINT, lambda *_: None)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
    prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    # A process that is woken then waits its turn. Every core is busy, and each switch costs.
    with suppress(OSError):
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    gc.freeze()  # so that collecting after each job is cheap
    for turn in itertools.count(1):
        if os.getppid() != parent:
            return
        index = pipe.recv()
        try:
            pipe.send((work(index), None, ""))
        except Exception as error:
            pipe.send((None, error, traceback.format_exc()))
        # A failing submission leaves cycles that hold its arrays. What is older is mostly kept.
        gc.collect(1 if turn % _JOBS_PER_FULL_COLLECTION else 2)
