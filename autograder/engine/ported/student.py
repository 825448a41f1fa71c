"""Answers a ported suite's calls from one worker, for as long as that lives."""

import copy
import posixpath
import sys
import threading
import traceback
from collections.abc import Collection
from typing import Any

from autograder.engine.calls.context import Context
from autograder.engine.calls.conversation import Conversation
from autograder.engine.calls.loading import Loader
from autograder.engine.calls.result import Result, Returned, Stopped, ends_worker, returned
from autograder.engine.calls.steps import MAX_STEPS
from autograder.engine.calls.student import Student, sends_a_plain_operand
from autograder.engine.ported.mirror import MirroredConversation
from autograder.engine.ported.surroundings import Surroundings
from autograder.errors import CourseError, UsageError
from autograder.sandbox.call import Call
from autograder.sandbox.client import OutOfTime, WorkerFault
from autograder.sandbox.objects import GET, SCRIPT
from autograder.sandbox.packing import Unpacker
from autograder.sandbox.stand_in import StandIn


class PortedStudent(Student):
    around: Surroundings
    provided: list[str]  # modules

    def __init__(self, loader: Loader, fetched: dict[str, str]) -> None:
        super().__init__(loader, fetched)
        self.is_lost = False  # the worker has ended, and with it all that the suite had made there
        self.is_reloaded = False  # that was in loading a further file, by no fault of the test's
        self.fatal: set[str] = set()  # the tests that have ended a worker

    def start_test(self, function: str, operators: Collection[str] | None) -> None:
        """`function` is empty for a fixture, which no earlier one's timeout should hurry."""
        self._was_slow.discard("")
        self._function = function
        self._spent[function] = 0
        self.start_check(None, operators)

    def look_in(self, file: str, name: str) -> None:
        """The next call that names `name` means the one in this file."""
        self._files[name] = file

    def __call__(self, call: Call) -> Result:
        before, swaps = self._talk, self.around.look()
        self._swaps = swaps
        try:
            with self.around.swapped(swaps):
                result = super().__call__(call)
        except BaseException:  # a timer of the test's, perhaps, and the reply is still to come
            self.close()
            self._given_up = Stopped("timeout", "The test stopped waiting for it.")
            raise
        finally:
            self.is_lost |= before is not None and self._talk is not before
        self.is_lost |= ends_worker(result) and call.target != SCRIPT
        if self.around.output.tell() < 100_000:
            self.around.output.write(result.prints)
        while self.around.warnings:
            self.around.warnings.pop(0)()
        return result

    def _talk_with(self, file: str) -> Conversation | None:
        before, talk = self._talk, super()._talk_with(file)
        self.is_reloaded |= before is not None and self._talk is not before
        if not talk:
            return None
        if not isinstance(talk, MirroredConversation):
            home = posixpath.dirname(self.loader.submission.paths[file])
            talk = self._talk = MirroredConversation(talk, self.around, self.provided, home)
        talk.swaps = self._swaps
        return talk


class PortedContext(Context):
    """Values are shared, not copied, so it keeps only enough of the calls to report a failure."""

    one_at_a_time = threading.RLock()  # a test may leave a thread behind, in mid-call

    def __init__(self, student: PortedStudent) -> None:
        super().__init__(student, _no_reference)
        self.operators: set[str] = set()
        self.used: dict[str, None] = {}  # the submission's names, the latest last
        self.fatal: BaseException | None = None  # which unittest would take for a test's failure

    def ask(self, side: str, target: str, /, *details: Any, **options: Any) -> Returned:
        try:
            with self.one_at_a_time:
                call = Call(target, *details, **options)
                result = (self.student if side == "student" else self.reference)(call)
                self._note(call, result)
        except (UsageError, OutOfTime, WorkerFault) as error:
            self.fatal = self.fatal or error
            raise
        return returned(result)

    def _note(self, call: Call, result: Result) -> None:
        self.operators.update([call.target] * sends_a_plain_operand(call))
        for name in _names_used_by(call):
            self.used[name] = self.used.pop(name, None)
        call.arguments, call.keywords = (), {}  # `restore_calls` brings them back as they were
        if isinstance(result, Returned) and type(result.value) in (list, dict, set):
            result = result._replace(value=copy.copy(result.value))
        if call.target.endswith("attr__") and not isinstance(result, Stopped) and _is_a_probe():
            return
        self.calls.append((call, result))
        if len(self.calls) > 4 * MAX_STEPS:
            middle = self.calls[MAX_STEPS : -2 * MAX_STEPS]
            stops = [pair for pair in middle if isinstance(pair[1], Stopped)]
            self.calls[MAX_STEPS : -2 * MAX_STEPS] = stops[:1]

    def restore_calls(self) -> None:
        for call, _ in self.calls:
            objects = {each._number: each for each in call.objects}
            unpacker = Unpacker(call.packed, objects.__getitem__, call.lent.__getitem__)
            call.arguments, call.keywords = unpacker.load()


def _is_a_probe() -> bool:
    """Whether `mock` or `inspect` made the call under way, which then is no step of the test's."""
    names = (
        frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(sys._getframe())
    )
    caller = next((name for name in names if not name.startswith("autograder.")), "")
    return caller in ("unittest.mock", "inspect", "functools", "asyncio.coroutines")


def _names_used_by(call: Call) -> list[str]:
    subject = call.arguments[0] if call.arguments else None
    if call.target in (GET, SCRIPT):
        return [str(subject)]
    if not issubclass(type(subject), StandIn) or subject is None:
        return [call.target]
    member = call.arguments[1] if call.target == ".__getattr__" else call.target[1:]
    if name := subject._home.names.get(subject._number):
        return [name, f"{name}.{member}"]
    ancestors = subject._description.partition("|")[0].split()
    return [f"{each.rpartition('.')[2]}.{member}" for each in reversed(ancestors)]


def _no_reference(call: Call) -> Result:
    raise CourseError("A ported test has no `reference`. Write the expected value in the test.")
