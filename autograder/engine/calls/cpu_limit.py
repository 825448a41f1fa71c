"""A limit on code that runs in the grader itself: the solution, and a check's callbacks."""

import contextlib
import signal
import threading
from collections.abc import Iterator
from typing import Any


class TooSlow(BaseException):
    """Which that code's own `except Exception` must not catch."""


def _ring(*_: Any) -> None:
    raise TooSlow


@contextlib.contextmanager
def cpu_limit(seconds: float) -> Iterator[None]:
    """Windows has no such timer."""
    if not hasattr(signal, "setitimer") or threading.current_thread() != threading.main_thread():
        yield
        return
    signal.signal(signal.SIGPROF, _ring)
    outer = signal.setitimer(signal.ITIMER_PROF, max(seconds, 0.001), 0.1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, *outer)
