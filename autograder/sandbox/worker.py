"""The only process that runs a submission. It returns values and never judges them.

Replies, each a list whose first item is its kind:
    ready     pid, guards, secrets that it can still reach
    at        label, line: a top-level statement is about to run
    overran   label, line: it passed its limit
    loaded    sources that do not parse, notes on statements
    returned  value, logs, functions that ran, prints
    raised    the exception, whether a lent object raised it, then as for `failed`
    use       a lent object, a method, arguments, keywords: wants an Answer
    failed    outcome, message, the submission's frames, prints
"""

import contextlib
import linecache
import math
import os
import signal
import site
import sys
from _thread import RLock, allocate_lock, interrupt_main, start_new_thread
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from os import _exit
from pathlib import Path
from pickle import Unpickler
from time import process_time, sleep
from traceback import walk_stack, walk_tb
from types import FrameType
from typing import Any, NoReturn

from autograder.sandbox import packing, script, seeding
from autograder.sandbox.call import MAX_HELD_BYTES
from autograder.sandbox.importer import Importer
from autograder.sandbox.mirror import Mirror
from autograder.sandbox.objects import SCRIPT, Missing, Objects, find_in
from autograder.sandbox.prints import Prints
from autograder.sandbox.protocol import LATE_SHARE, LIMITS_PER_LOAD, Answer, Load, Place, Run
from autograder.sandbox.stand_in import Home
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
        self.loading: Load | None = None
        self.places: list[Place] = []  # of the top-level statements under way
        self.prints = Prints()
        self.root = os.path.join(os.getcwd(), "")
        # Arguments stay alive, or a cache keyed on id() would hit or miss by chance.
        self.held: list[Any] = []
        self.held_bytes = 0
        self.objects, self.file = Objects(self.find), ""
        self.grader, self.talking = Home("check", self.use_lent), RLock()
        self.lent_error: BaseException | None = None
        self.mirror: Mirror | None = None  # in a ported suite

    def serve(self, guards: list[str], exposed: list[str]) -> None:
        self.send(["ready", os.getpid(), guards, exposed])
        start_new_thread(self.watch_clock, ())
        signal.signal(signal.SIGINT, self.interrupt_statement)
        site.setquit()
        self.next_answer()

    def next_answer(self) -> Answer:
        """Serves requests meanwhile, since a callback may call the submission in turn."""
        while True:
            match Unpickler(self.requests).load():
                case Run() as request:
                    outer = self.deadline
                    self.run(request)
                    self.deadline = outer
                case Load() as request:
                    self.load(request)
                case Answer() as answer:
                    return answer

    def use_lent(self, method: str, arguments: Any, keywords: Any) -> Any:
        with self.talking:
            deadline = self.deadline
            if self.mirror:
                used = (arguments[1:], tuple(keywords.items()))
                arguments, keywords = (arguments[0], self.mirror.outgoing(used)), {}
            self.send(["use", arguments[0], method, list(arguments[1:]), keywords])
            self.deadline = deadline
            answer = self.next_answer()
        lent = self.stand_ins(answer.lent)
        value = packing.Unpacker(answer.packed, self.objects.__getitem__, lent).load()
        if answer.is_raised:
            self.lent_error = value
            raise value
        return self.mirror.incoming(value) if self.mirror else value

    def stand_ins(self, lent: list[tuple[int, str]]) -> Callable[[int], Any]:
        return lambda index: self.grader.stand_in(*lent[index])

    def send(self, reply: list[Any]) -> None:
        frame = encode(reply, self.objects)
        with self.sending:
            if not self.loading:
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
                if not self.loading:
                    self.end_if_late()
                elif process_time() > self.deadline:
                    interrupt_main()

    def interrupt_statement(self, *_: Any) -> None:
        if self.loading and process_time() > self.deadline:
            raise KeyboardInterrupt

    def end_if_late(self) -> None:
        """Says where an endless loop is. The caller keeps the lock, so no other answer follows."""
        if process_time() < self.deadline:
            return
        try:
            stacks = [list(walk_stack(frame))[::-1] for frame in sys._current_frames().values()]
            stack = next(s for s in stacks if any(f.f_code is _Worker.run.__code__ for f, _ in s))
            self.write(encode(["failed", "timeout", "", self.own_frames(stack), self.printed()]))
        finally:
            _exit(0)

    def load(self, request: Load) -> None:
        if not hasattr(self, "importer"):
            seeding.take_over_entropy(request.seed)
            self.importer = Importer(request.files, self.root, self.timed_statement)
        self.loading, self.importer.skip = request, request.skip
        self.hurry_at = process_time() + LIMITS_PER_LOAD * request.cpu_seconds
        if request.file:
            self.importer.module(request.file)
        self.prints.take()
        self.send(["loaded", self.importer.unparsed[:20], self.importer.notes[:20]])
        self.loading = None

    @contextlib.contextmanager
    def timed_statement(self, place: Place, is_skipped: bool) -> Iterator[None]:
        if not (load := self.loading):  # a file that a function imports is part of that call
            yield
            return

        def begin(place: Place) -> None:
            self.send(["at", *place])
            share = 1 if process_time() < self.hurry_at else LATE_SHARE
            self.deadline = process_time() + share * load.cpu_seconds

        self.hurry_at -= is_skipped * load.cpu_seconds  # as when it ran
        self.places.append(place)
        begin(place)
        try:
            yield
        finally:
            deadline, self.deadline = self.deadline, math.inf
            if process_time() > deadline:
                self.send(["overran", *place])
            self.places.pop()
            if self.places:
                begin(self.places[-1])

    def find(self, name: str) -> Any:
        if name == SCRIPT:
            return self.run_script
        module = self.importer.module(self.file)
        return module if name == self.file else find_in(module, name)

    def run_script(self, file: str, arguments: list[str], stdin: str, files: Any) -> Any:
        start = partial(script.run_here, self.importer.enter(file), arguments)
        return script.run_script(start, Path.cwd(), stdin, files)

    def run(self, request: Run) -> None:
        call, ran, used = request.call, set(), list[Any]()
        self.file, is_own = request.file, self.importer.finder.is_own
        perform = partial(self.objects.perform, call, self.stand_ins(request.lent), used)
        if request.provided is not None:
            self.mirror = self.mirror or Mirror(request.provided)
            perform = partial(perform, self.mirror.perform)

        def note(frame: FrameType, event: str, argument: Any) -> None:
            if is_own(frame.f_code.co_filename):
                ran.add(frame.f_code.co_name)

        self.deadline = process_time() + request.cpu_seconds
        try:
            sys.settrace(note if request.trace else None)
            value, logs = self.importer.forgiving(perform)
            sys.settrace(None)
            self.send(["returned", value, logs, sorted(ran), self.printed()])
        except Missing as missing:
            self.send(["failed", "missing", self.importer.why_missing(self.file, missing), [], ""])
        except Unsendable as error:
            message = f"Its answer cannot be graded: {error}."
            self.send(["failed", "wrong", message, [], self.printed()])
        except BaseException as error:
            frames = self.own_frames(walk_tb(error.__traceback__))
            error.__traceback__ = None  # frees what a runaway call allocated
            details = [error is self.lent_error, self.importer.describe(error), frames]
            details.append(self.printed())
            try:
                self.send(["raised", error, *details])
            except Exception:  # it holds something that cannot be sent
                self.send(["raised", type(error), *details])
        self.held_bytes += len(call.packed) * len(used)
        if self.held_bytes < MAX_HELD_BYTES:
            self.held.append(used)

    def printed(self) -> str:
        return self.prints.take().replace(self.root, "")

    def own_frames(self, stack: Iterable[tuple[FrameType, int]]) -> list[tuple[str, int, str, str]]:
        places = dict.fromkeys(  # recursion repeats a line; once says as much
            (frame.f_code.co_filename, line or 0, frame.f_code.co_name)
            for frame, line in stack
            if self.importer.finder.is_own(frame.f_code.co_filename)
        )
        return [
            (self.importer.label(file), line, name, linecache.getline(file, line).strip()[:200])
            for file, line, name in list(places)[-_MAX_FRAMES:]
        ]
