"""Tells which call a check will make for each case, where that can be known beforehand."""

import contextlib
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NoReturn

from autograder.engine.bench import Bench, PackedRequest, Request
from autograder.engine.purity import calls_at_most_once, keeps_nothing
from autograder.engine.suite.check import Check

MAX_CALL_BYTES = 100_000  # calls are kept, and a larger one gains nothing from company


class _Reached(BaseException):
    """Stops a check at its call."""


def foresee(check: Check, runs: Sequence[Callable[[], Any]], bench: Bench) -> list[PackedRequest]:
    """One call for each run, or none at all. No answer comes before it, so none can change it."""
    try:
        if len(runs) < 2 or not (calls_at_most_once(check) and keeps_nothing(check)):
            return []
        with _noting_clocks() as clocks:  # a check that times its call must wait for it
            first = _call_of(check, runs[0], bench)
        requests = [_call_of(check, run, bench) for run in runs]
    except KeyboardInterrupt:
        raise
    except BaseException:  # the real run will report it
        return []
    return requests if requests[0] == first and not clocks else []


def _call_of(check: Check, run: Callable[[], Any], bench: Bench) -> PackedRequest:
    found = []

    def stop(request: Request) -> NoReturn:
        found.append(request.packed())
        raise _Reached

    try:
        with bench.using(ask=stop), contextlib.suppress(_Reached):
            run()
    finally:
        check.forget()
        bench.forget()
    [request] = found
    if request.function != check.function or len(request.arguments) > MAX_CALL_BYTES:
        raise LookupError("no call that can be sent ahead")
    return request


@contextlib.contextmanager
def _noting_clocks() -> Iterator[list[Any]]:
    clocks: list[Any] = []

    def note(frame: Any, event: str, called: Any) -> None:
        if event == "c_call" and (called.__module__ == "time" or called.__name__.endswith("now")):
            clocks.append(called)

    if sys.getprofile():  # someone is profiling the grader
        yield clocks
        return
    sys.setprofile(note)
    try:
        yield clocks
    finally:
        sys.setprofile(None)
