"""The grader's half of the messages that `sandbox/mirror.py` describes."""

import contextlib
import functools
import os
import random
import warnings
from pathlib import Path
from typing import Any

from autograder.engine.calls import replies
from autograder.engine.calls.context import ask
from autograder.engine.calls.conversation import Conversation
from autograder.engine.calls.gradients import joined
from autograder.engine.calls.result import Raised, Result, Returned
from autograder.engine.ported.surroundings import Surroundings
from autograder.errors import UsageError
from autograder.sandbox import mirror
from autograder.sandbox.call import Call
from autograder.sandbox.client import WorkerFault, WorkerGone
from autograder.sandbox.library_values import Tracked
from autograder.sandbox.objects import BACKWARD
from autograder.sandbox.sharing import Shared, dice_state, set_dice_state

_ROOM_BYTES = 100_000_000  # for the replies of one call
_MAX_GROWTH_BYTES = 300_000_000  # of the grader, by all the answers that a suite keeps
_MAX_FILE_BYTES = 200_000_000  # that one worker writes
_CHANGES = Call(".__call__", (mirror.nothing,))  # asks what a call did before it raised
_MAX_BLOCKS = 500  # of 624 numbers, by which one call may advance the test's random generator


class MirroredConversation(Conversation):
    def __init__(self, plain: Conversation, around: Surroundings, provided: list[str], home: str):
        """`home` is the submission's folder, within the worker's."""
        super().__init__(plain.worker, plain.limits)
        self.loaded, self.provided, self._around = plain.loaded, provided, around
        self._root = os.path.join(os.path.realpath(self.worker.folder), home, "")
        self._shared = Shared(False, provided, self._named, self._received)
        self._dice: dict[str, Any] = {}  # as the worker has them
        self._inputs: list[Any] = []
        self._next_look, self._first_size, self._file_bytes = _ROOM_BYTES // 4, 0, 0
        self.swaps: list[list[Any]] = []  # between the test's surroundings and the grader's

    def result_of(self, call: Call, file: str, seconds: float, room: float, trace: bool) -> Result:
        around = self._around
        has_moved = around.working_folder != str(around.stage.root)
        folder = around.working_folder if has_moved else None
        keywords, patches = tuple(call.keywords.items()), tuple(around.patches)
        message = self._outgoing((call.arguments, keywords, patches, folder))
        message[3] |= {"streams": list(around.streams), "warnings": around.catches_warnings}
        sent = Call(call.target, (message,))
        del message[1][:]  # it holds the shared values
        result = super().result_of(sent, file, seconds, _ROOM_BYTES, trace)
        if isinstance(result, Raised) and call is not _CHANGES:
            after = self.result_of(_CHANGES, file, seconds, room, trace)
            return result if isinstance(after, Returned | Raised) else after
        if not isinstance(result, Returned):
            return result
        self._inputs = sent.inputs
        try:
            self._require_room()
            return result._replace(value=self._incoming(result.value))
        except WorkerGone as gone:
            return replies.from_end(gone, self.limits, seconds)

    def _use(self, lent: Any, method: str, arguments: Any, keywords: Any) -> Any:
        match self._incoming(arguments[0] if arguments else None):
            case (tuple(given), tuple(named)):
                with self._around.swapped(self.swaps):
                    value = super()._use(lent, method, list(given), dict(named))
                return self._outgoing(value)
        raise self.worker.stop("garbled")

    def _portable(self, error: Exception) -> Any:
        modules = [*(self.provided or ()), *(Path(path).stem for path in self.loaded)]
        theirs = (k for k in type(error).__mro__ if k.__module__ in ("submission", *modules))
        return mirror.ErrorNamed([k.__name__ for k in theirs], modules, super()._portable(error))

    def _outgoing(self, value: Any) -> list[Any]:
        message = self._shared.outgoing(value)
        dice, just_seeded = {}, self._around.just_seeded
        for name in self._around.seeded:
            if (key := mirror.dice_key(name)) != self._dice.get(name) or name in just_seeded:
                self._dice[name], dice[name] = key, mirror.global_state(name)
        just_seeded.clear()
        return [*message, {"files": self._around.stage.folder.changes(), "dice": dice}]

    def _incoming(self, message: Any) -> Any:
        try:
            flat, changes, dropped, around = message
            value = self._shared.incoming(flat, changes, dropped)
            for change in around:
                self._take(*change)
        except (UsageError, WorkerFault, WorkerGone):
            raise
        except Exception:  # its parts may be anything at all
            raise self.worker.stop("garbled") from None
        return value

    def _named(self, value: Any) -> Any:
        return self._around.stage.named(value, self._around.working_folder, self._root)

    def _received(self, value: Any) -> Any:
        if type(value) is str:
            return value.replace(self._root, self._around.stage.folder.root)
        if type(value) is Tracked:
            return joined(value, self._inputs, lambda *both: ask("student", BACKWARD, both))
        return value

    def _take(self, kind: str, *details: Any) -> None:
        match kind, *details:
            case "stdout" | "stderr", str(text):
                with contextlib.suppress(ValueError, KeyError):  # closed, or no longer redirected
                    self._around.streams[kind].write(self._received(text))
            case "warning", type() as category, str(text) if issubclass(category, Warning):
                self._around.warnings.append(functools.partial(warnings.warn, text, category))
            case "file", str(name), (bytes() | bool()) as content:
                self._file_bytes += 4000 + (len(content) if isinstance(content, bytes) else 0)
                if self._file_bytes > _MAX_FILE_BYTES:
                    raise self.worker.stop("disk")
                self._around.stage.receive(name, content)
            case "dice", str(name), state if name in self._around.seeded - {"torch"}:
                _advance(name, state)
                self._dice[name] = mirror.dice_key(name)

    def _require_room(self) -> None:
        """Most replies replace an earlier one, so their sum says little."""
        if self.worker.reply_bytes > self._next_look:
            import psutil

            size = psutil.Process().memory_info().rss
            self._first_size = self._first_size or size
            self._next_look = self.worker.reply_bytes + _ROOM_BYTES // 4
            if size - self._first_size > _MAX_GROWTH_BYTES:
                raise self.worker.stop("large")


def _advance(name: str, claimed: Any) -> None:
    """Only to a state that drawing leads to, or the submission could choose the test's inputs."""

    def words_of(state: Any) -> tuple[tuple[int, ...], int]:
        if name == "random":
            return tuple(state[1][:624]), state[1][624]
        return tuple(state["state"]["key"].tolist()), state["state"]["pos"]

    own = dice_state(dice := mirror.GLOBAL_DICE[name])
    (words, position), (wanted, further) = words_of(own), words_of(claimed)
    trial = random.Random(0)
    trial.setstate((3, (*words, 624), None))
    for block in range(_MAX_BLOCKS):
        if trial.getstate()[1][:624] == wanted:
            if block or further > position:
                numpys = name == "numpy" and own | {"state": claimed["state"], "has_gauss": 0}
                set_dice_state(dice, numpys or (3, (*wanted, further), None))
            return
        trial.getrandbits(32 * 624)
