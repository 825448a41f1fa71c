"""Answers calls from one submission, in a confined worker that is replaced as needed."""

import functools
import time
from collections import Counter
from collections.abc import Callable, Collection
from typing import Any

from autograder.engine.calls import replies
from autograder.engine.calls.conversation import Conversation
from autograder.engine.calls.loading import Loader
from autograder.engine.calls.result import Raised, Result, Returned, Stopped, ends_worker
from autograder.engine.text import brief
from autograder.errors import CourseError
from autograder.sandbox.call import Call
from autograder.sandbox.objects import GET, REFILL, SCRIPT
from autograder.sandbox.stand_in import OPERATORS, StandIn

CALLS_PER_BUDGET = 8  # a function's calls in one suite may take this many time limits in all
MAX_CALLS = 100_000  # of one check
FEW_CALLS, MAX_FOR_FEW = 250, 5000  # where the solution needs no more, an endless loop ends sooner
SHORT_SHARE = 0.1  # of the time limit, for a function that has passed it before
_WALL_LIMITS = 60  # for one check, as a backstop
# Answers are kept for diagnosis. A suite's functions share this much memory for them, and each
# call adds room for an answer a few times the size of its arguments.
_ROOM_BYTES = 250_000_000
_ROOM_PER_CALL = 2000


def sends_a_plain_operand(call: Call) -> bool:
    """As `answer - expected` would, within `assertAlmostEqual`."""
    return call.target[1:] in OPERATORS and not isinstance(call.arguments[1], StandIn)


class Student:
    def __init__(self, loader: Loader, fetched: dict[str, str]) -> None:
        """`fetched` has the file of each class and variable."""
        self.loader, self.manifest = loader, loader.manifest
        self.limits, files = self.manifest.limits, self.manifest.files
        self._files = fetched | {name: file for file in files for name in [file, *files[file]]}
        self.slowest_call = 0.0
        self._was_slow: set[str] = set()
        self._talk: Conversation | None = None
        self._function = self.manifest.functions[0]  # whose checks are running
        self.start_suite()

    def start_suite(self) -> None:
        """Each suite has workers of its own. Only a timeout is remembered."""
        self.close()
        self.seed = 0
        self._spent: Counter[str] = Counter()
        self._room_used: Counter[str] = Counter()
        self._out_of_chances: set[str] = set()
        self.start_check()

    def start_function(self, function: str, alone: bool = False) -> bool:
        """Whether its worker has served other functions. One serves only those of one file."""
        self._function = function
        path = self.loader.submission.paths.get(self.manifest.file_of(function))
        if alone or self.is_spoilt or (self._talk and path not in self._talk.loaded):
            self.close()
        self._spent[function] = self._room_used[function] = 0
        return self._talk is not None

    def start_check(
        self,
        budget: float | None = None,
        operators: Collection[str] | None = None,
        few_calls: bool = False,
    ) -> None:
        """`budget` takes the place of the time limit. Only `operators` may send a plain value."""
        self._budget, self._operators = budget, operators
        self._most_calls = MAX_FOR_FEW if few_calls else MAX_CALLS
        self._given_up: Stopped | None = None
        self._calls, self._wall_seconds = 0, 0.0

    def close(self) -> None:
        if self._talk:
            self._talk.worker.end()
        self._talk, self.is_spoilt = None, False

    def __call__(self, call: Call) -> Result:
        if stopped := self._given_up or self._bans.get(self._function):
            return stopped
        is_allowed = self._operators is None or call.target in self._operators
        if not is_allowed and sends_a_plain_operand(call):
            return Stopped("wrong", f"It gave {brief(call.arguments[0])} for a plain value.")
        share = SHORT_SHARE if self._function in self._was_slow else 1
        started, self._calls = time.monotonic(), self._calls + 1
        result = self._refusal() or self._run(call, self._budget or share * self.limits.cpu_seconds)
        self._wall_seconds += time.monotonic() - started
        if isinstance(result, Stopped) and ends_worker(result):
            if result.outcome == "timeout" and self._budget:
                result = result._replace(message=replies.over_budget(self._budget))
            elif result.outcome == "timeout":
                self._was_slow.add(self._function)
            self._given_up = result
        return result

    @functools.cached_property
    def _bans(self) -> dict[str, Stopped]:
        if not self.manifest.forbidden:
            return {}
        from autograder.engine.calls.bans import verdicts  # most assignments forbid nothing

        return verdicts(self)

    def _refusal(self) -> Stopped | None:
        budget = CALLS_PER_BUDGET * self.limits.cpu_seconds
        if self._calls > self._most_calls:
            return Stopped(
                "timeout", f"It took over {self._most_calls:,} calls. Does it never end?"
            )
        is_late = self._wall_seconds > _WALL_LIMITS * self.limits.cpu_seconds
        if is_late or self._spent[self._function] > budget:
            return Stopped("timeout", f"Its calls took more than {budget:g} s of CPU time in all.")
        return None

    def probe(self, call: Call, trace: bool = False) -> Result:
        """A call for feedback alone. A function that hung is tried once more, briefly."""
        if call.target in self.manifest.functions:
            self._function = call.target
        function, seconds = self._function, self.limits.cpu_seconds
        if function in self._out_of_chances or self._spent[function] > CALLS_PER_BUDGET * seconds:
            return Stopped("timeout", replies.too_slow(self.limits, seconds))
        share = SHORT_SHARE if function in self._was_slow else 1
        if ends_worker(result := self._run(call, share * seconds, trace)):
            self._out_of_chances.add(function)
        if isinstance(result, Returned) and result.ran:  # a method is traced without its class
            own = {f: f.rpartition(".")[2] for f in self.manifest.functions}
            clear = (f for f in own if list(own.values()).count(own[f]) == 1)
            ran = (f for f in clear if own[f] in result.ran)
            result = result._replace(ran=(*result.ran, *ran))
        return result

    def in_clean_worker(self, function: Callable[..., Any], *arguments: Any) -> Result:
        """Runs a function of ours beside the submission's files, before any of their code."""
        self.loader.prepare(worker := self.loader.new_worker(), self.seed)
        try:
            call, seconds = Call(".__call__", (function, *arguments)), self.limits.cpu_seconds
            return Conversation(worker, self.limits).result_of(
                call, "", seconds, _ROOM_BYTES, False
            )
        finally:
            worker.end()

    def _run(self, call: Call, seconds: float, trace: bool = False) -> Result:
        name, file = self._named_by(call)
        is_script = call.target == SCRIPT
        if not (talk := self._new_talk(file) if is_script else self._talk_with(file)):
            return self.loader.unusable.get(file, replies.OBJECT_LOST)
        if any(each._home is not talk.home for each in call.objects):
            return replies.OBJECT_LOST
        worker, function = talk.worker, self._function
        self._room_used[function] -= _ROOM_PER_CALL + 8 * len(call.packed)
        room = _ROOM_BYTES // len(self.manifest.functions) - self._room_used[function]
        seconds_before, bytes_before = worker.seconds_used(), worker.reply_bytes
        result = talk.result_of(call, file, seconds, room, trace)
        self._room_used[function] += worker.reply_bytes - bytes_before
        if not self._budget:
            self._spent[function] += (used := worker.seconds_used() - seconds_before)  # type: ignore[assignment]
            self.slowest_call = max(self.slowest_call, used)
        result = self._explained(result, call, name, file, talk)
        if is_script:
            worker.end()
        elif ends_worker(result):
            self.close()
        return result

    def _explained(
        self, result: Result, call: Call, name: str, file: str, talk: Conversation
    ) -> Result:
        if isinstance(result, Stopped) and result.outcome == "missing":
            return (
                self.loader.why_missing(name, file, result.message) if name else replies.OBJECT_LOST
            )
        if not isinstance(result, Raised):
            return result
        if call.target == ".__getattr__" and type(result.error) is AttributeError:
            method = f"{type(call.arguments[0]).__name__}.{call.arguments[1]}"
            if method in self.manifest.functions:
                return Stopped("missing", f"There is no {method}. Define it in its class.")
        return result._replace(message=self.loader.explained(talk.worker, result.message))

    def _named_by(self, call: Call) -> tuple[str, str]:
        """The top-level name that it uses and its file, or nothing for a method."""
        name = call.arguments[0] if call.target in (GET, SCRIPT) else call.target
        if call.target == REFILL and len(path := call.arguments[0]) == 1:
            name = path[0]
        if name.startswith((".", ":")):
            return "", ""
        if name not in self._files:
            raise CourseError(
                f"A check calls student.{name}, which assignment.yaml does not list "
                "under `files`. Add it there, or correct the check."
            )
        return name, self._files[name]

    def _new_talk(self, file: str) -> Conversation | None:
        """With a worker that runs a script, and nothing else."""
        if file in self.loader.submission.problems:
            return None
        self.loader.prepare(worker := self.loader.new_worker(), self.seed)
        return Conversation(worker, self.limits)

    def _talk_with(self, file: str) -> Conversation | None:
        """None if the file cannot be loaded."""
        while file and file not in self.loader.unusable:
            path = self.loader.submission.paths[file]
            talk = self._talk = self._talk or Conversation(self.loader.new_worker(), self.limits)
            if path in talk.loaded or self.loader.load(talk.worker, file, self.seed):
                talk.loaded.add(path)
                return talk
            self.close()
        return None if file else self._talk
