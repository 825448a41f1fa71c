"""The only process that runs a submission. It returns values and never judges them.

Replies, each a list whose first item is its kind:
    ready     pid, guards, secrets that it can still reach
    at        label, line: a top-level statement is about to run
    loaded    sources that do not parse, statements that failed, the compiled module
    returned  value, logs, functions that ran, prints
    failed    outcome, message, the submission's frames, prints
    inspected whether anything may have changed
"""

import linecache
import math
import os
import site
import sys
from _thread import allocate_lock, start_new_thread
from collections.abc import Iterable
from os import _exit
from pickle import Unpickler
from time import process_time, sleep
from traceback import walk_stack, walk_tb
from types import FrameType
from typing import Any, NoReturn

from autograder.sandbox import calling, seeding
from autograder.sandbox.importer import Importer, describe
from autograder.sandbox.prints import Prints
from autograder.sandbox.protocol import Calls, Inspect, Load
from autograder.sandbox.state import Snapshot
from autograder.sandbox.wire import Unsendable, encode

_MAX_FRAMES = 6


def serve(reading: int, writing: int, guards: list[str], exposed: list[str]) -> NoReturn:
    try:
        _Worker(reading, writing).serve(guards, exposed)
    finally:
        _exit(0)  # past the submission's atexit hooks and threads


class _Worker:
    def __init__(self, reading: int, writing: int) -> None:
        self.requests = open(reading, "rb", closefd=False)  # noqa: SIM115
        self.replies = open(writing, "wb", closefd=False)  # noqa: SIM115
        self.sending = allocate_lock()
        self.deadline = math.inf
        self.labels: set[str] = set()
        self.prints = Prints()

    def serve(self, guards: list[str], exposed: list[str]) -> None:
        self.outermost = sys._getframe()
        self.send(["ready", os.getpid(), guards, exposed])
        start_new_thread(self.watch_clock, ())
        site.setquit()
        seeding.take_over_entropy()
        while True:
            match Unpickler(self.requests).load():
                case Calls() as request:
                    seeding.reseed(request.seed)
                    for arguments, times in request.calls:
                        self.call(request, arguments, times)
                case Inspect(own_too):
                    self.send(["inspected", self.changed(own_too)])
                case Load() as request:
                    self.load(request)

    def send(self, reply: list[Any]) -> None:
        frame = encode(reply)
        with self.sending:
            self.end_if_late()  # between two looks at the clock, too
            self.deadline = math.inf
            self.write(frame)

    def write(self, frame: bytes) -> None:
        self.replies.write(frame)
        self.replies.flush()

    def watch_clock(self) -> None:
        """The grader keeps its own clock, in case this thread never gets to run."""
        while True:
            sleep(0.05)
            with self.sending:
                self.end_if_late()

    def end_if_late(self) -> None:
        """Says where an endless loop is. The caller keeps the lock, so no other answer follows."""
        if process_time() < self.deadline:
            return
        try:
            stacks = [list(walk_stack(frame))[::-1] for frame in sys._current_frames().values()]
            stack = next(s for s in stacks if any(frame is self.outermost for frame, _ in s))
            frames = self.own_frames(stack)
            self.write(encode(["failed", "timeout", "", frames, self.prints.take()]))
        finally:
            _exit(0)

    def load(self, request: Load) -> None:
        def announce(label: str, line: int) -> None:
            self.send(["at", label, line])
            self.deadline = process_time() + request.cpu_seconds

        importer = self.importer = Importer(request, announce)
        self.labels = importer.labels
        seeding.reseed(0)
        self.module, unparsed, failed = importer.load()
        self.prints.take()
        self.as_loaded = Snapshot(importer.modules)
        self.send(["loaded", unparsed[:20], failed[:20], importer.compiled])

    def call(self, request: Calls, arguments: bytes, times: int | None) -> None:
        if not callable(function := self.function_named(request.function)):
            self.send(["failed", "missing", self.importer.lost.get(request.function, ""), [], ""])
            return
        ran: set[str] = set()

        def note(frame: FrameType, event: str, argument: Any) -> None:
            if frame.f_code.co_filename in self.labels:
                ran.add(frame.f_code.co_name)

        self.deadline = process_time() + request.cpu_seconds
        try:
            sys.settrace(note if request.trace else None)
            value, logs = calling.call(function, arguments, times)
            sys.settrace(None)
            self.send(["returned", value, logs, sorted(ran), self.prints.take()])
        except Unsendable as error:
            message = f"Its answer cannot be graded: {error}."
            self.send(["failed", "wrong", message, [], self.prints.take()])
        except BaseException as error:
            frames = self.own_frames(walk_tb(error.__traceback__))
            error.__traceback__ = None  # frees what a runaway call allocated
            outcome = "todo" if isinstance(error, NotImplementedError) else "error"
            message = f"{describe(error)}\n{self.importer.cause_of(error)}".strip()
            self.send(["failed", outcome, message, frames, self.prints.take()])

    def function_named(self, name: str) -> Any:
        names = vars(self.module)
        if name not in names and "__getattr__" in names:  # its code, so it runs within the call
            return lambda *arguments: getattr(self.module, name)(*arguments)
        return names.get(name)

    def changed(self, own_too: bool) -> bool:
        loaded = self.as_loaded
        return not (loaded.is_shared_unchanged() and (not own_too or loaded.is_own_unchanged()))

    def own_frames(self, stack: Iterable[tuple[FrameType, int]]) -> list[tuple[str, int, str, str]]:
        places = dict.fromkeys(  # recursion repeats a line; once says as much
            (frame.f_code.co_filename, line or 0, frame.f_code.co_name)
            for frame, line in stack
            if frame.f_code.co_filename in self.labels
        )
        return [
            (label, line, name, linecache.getline(label, line).strip()[:200])
            for label, line, name in list(places)[-_MAX_FRAMES:]
        ]
