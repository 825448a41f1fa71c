"""Runs jobs on every core, in forks of this warm process where the system has them."""

import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

J = TypeVar("J")
R = TypeVar("R")
Progress = Callable[[str, int, int], None]  # what is being done, how many are done, of how many

_work: Callable[[Any], Any]  # a fork inherits it, so it need not be picklable


def no_progress(task: str, done: int, total: int) -> None:
    """For callers with nobody watching."""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1


def run_all(
    work: Callable[[J], R], jobs: Sequence[J], progress: Progress, task: str
) -> Iterator[R]:
    """Yields the results in the order of the jobs."""
    progress(task, 0, len(jobs))
    for done, result in enumerate(_results(work, jobs), 1):
        progress(task, done, len(jobs))
        yield result


def _results(work: Callable[[J], R], jobs: Sequence[J]) -> Iterator[R]:
    if min(cores(), len(jobs)) < 2:
        yield from map(work, jobs)
        return
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    global _work
    _work = lambda index: work(jobs[index])  # noqa: E731
    context = multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(min(cores(), len(jobs)), context, _follow_parent)
    try:
        yield from pool.map(_run, range(len(jobs)))
    finally:
        pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """Ctrl-C ends a fork without a traceback, and so does its parent's death."""
    from autograder.sandbox.syscalls import PR_SET_PDEATHSIG, prctl

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def _run(index: int) -> Any:
    return _work(index)
