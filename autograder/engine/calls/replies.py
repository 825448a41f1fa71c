"""A worker's reply, or its end, as a Result in words for the student."""

import signal
from typing import Any

from autograder.course.manifest import Limits
from autograder.engine.calls.result import CallFailed, Raised, Result, Returned, Stopped
from autograder.engine.report import Frame
from autograder.engine.text import printable
from autograder.sandbox.call import Call
from autograder.sandbox.client import MAX_THREADS, WorkerGone
from autograder.sandbox.exceptions import is_error_type, rebuilt
from autograder.sandbox.objects import SCRIPT

STUB_COMMENT = "# your code replaces this line"
_WINDOWS_CRASHES = {0xC0000005: "access violation", 0xC00000FD: "stack overflow"}
_ADVICE = {
    "EOFError": "Nobody is there to answer input() during grading.",
    "RecursionError": "Does a function call itself without end? A loop has no such limit.",
    "SystemExit": "Return the answer, and do not call exit().",
    "PermissionError": "Graded code may not use sockets, other programs or files of others.",
    "BdbQuit": "Nobody is there to work a debugger during grading.",
}


OBJECT_LOST = Stopped("crashed", "An object that this check needs was lost when Python ended.")


def too_slow(limits: Limits, seconds: float) -> str:
    is_short = seconds < limits.cpu_seconds
    why = (
        "That is all that it gets, once it has been too slow." if is_short else "Is a loop endless?"
    )
    return f"It did not finish within {seconds:g} s of CPU time. {why}"


def over_budget(seconds: float) -> str:
    return f"It was too slow for this check of speed, which allows about {seconds:.1g} s a call."


def _too_big(limits: Limits) -> str:
    return f"It used more than {limits.memory_mb} MB of memory. Does something grow without end?"


def from_end(gone: WorkerGone, limits: Limits, seconds: float) -> Stopped:
    match gone.reason:
        case "timeout":
            return Stopped("timeout", too_slow(limits, seconds))
        case "idle":
            return Stopped("timeout", "It slept or waited, and never finished. Remove the wait.")
        case "large":
            message = "Its answers are far larger than any right ones."
        case "memory":
            message = _too_big(limits)
        case "threads":
            message = f"It started more than {MAX_THREADS} threads. It needs none."
        case "disk":
            message = "It wrote too many or too large files. It needs none."
        case "garbled":
            message = "It disturbed the connection to the grader. Just return the answer."
        case _:
            message = f"It ended Python {_cause(gone.status)} instead of returning."
    return Stopped("crashed", message)


def _cause(status: int | None) -> str:
    names = {-number.value: number.name for number in signal.Signals} | _WINDOWS_CRASHES
    if status is None or names.get(status, "SIGKILL") == "SIGKILL":
        return "itself (os._exit, perhaps)"
    return f"with a crash ({names[status]}: very deep recursion can cause one)"


def from_reply(reply: Any, call: Call, limits: Limits, seconds: float) -> Result | None:
    """None if the reply is not well formed."""
    match reply:
        case ["returned", value, list(logs), list(ran), str(prints)] if _fits(call, value):
            called = tuple(name for name in ran if isinstance(name, str))
            return Returned(value, logs, prints[:2100], called)
        case ["failed" | "raised" as kind, what, *_, str(text), list(stack), str(prints)]:
            frames = [frame for frame in map(frame_of, stack[-10:]) if frame]
            text, prints = printable(text[:1000]), printable(prints[:2100])
        case _:
            return None
    if kind == "failed" and what in ("timeout", "wrong", "missing"):
        return Stopped(
            what, too_slow(limits, seconds) if what == "timeout" else text, frames, prints
        )
    error = rebuilt(what, [], {}, text) if is_error_type(what) else what
    if not isinstance(error, BaseException):
        error = CallFailed(text)
    if isinstance(error, MemoryError):
        return Stopped("crashed", _too_big(limits), frames, prints)
    if isinstance(error, NotImplementedError):
        if frames and frames[-1].code.endswith(STUB_COMMENT):  # never what a check expects
            return Stopped("todo", text, frames, prints)
        return Raised(error, "todo", f"It raised {text}", frames, prints)
    if isinstance(error, StopIteration) and call.target not in (".__next__", ".send", ".throw"):
        error = CallFailed(text)  # it would end a loop of the check's, with cases left unjudged
    if advice := _ADVICE.get(text.partition(":")[0]):
        text += f"\n{advice}"
    return Raised(error, "error", f"It raised {text}", frames, prints)


def _fits(call: Call, value: Any) -> bool:
    kinds = tuple(map(type, value)) if type(value) is tuple else ()
    if call.target == SCRIPT:
        return kinds == (str, str, int, dict)
    return not call.observed or kinds[1:] == (tuple, dict, str)


def frame_of(entry: Any) -> Frame | None:
    match entry:
        case [str(file), int(line), str(function), str(code)]:
            return Frame(
                printable(file[:99]), line, printable(function[:99]), printable(code[:200])
            )
    return None
