"""The messages of one call: the request, each use of a lent object, and the reply."""

import time
from typing import Any

from autograder.course.manifest import Limits
from autograder.engine.calls import replies
from autograder.engine.calls.context import new_home
from autograder.engine.calls.cpu_limit import TooSlow, cpu_limit
from autograder.engine.calls.result import Raised, Result, Returned
from autograder.errors import UsageError
from autograder.sandbox import lending, wire
from autograder.sandbox.call import Call
from autograder.sandbox.client import Worker, WorkerFault, WorkerGone
from autograder.sandbox.exceptions import portable
from autograder.sandbox.packing import Packer
from autograder.sandbox.protocol import Answer, Run
from autograder.sandbox.stand_in import description

_LIMITS_FOR_CALLBACKS = 4  # of the grader's own CPU time, in one call
_ROOM_PER_USE = 1000  # bytes


class Conversation:
    """With one worker, for as long as it lives."""

    provided: list[str] | None = None  # see `Run`

    def __init__(self, worker: Worker, limits: Limits) -> None:
        self.worker, self.limits, self.home = worker, limits, new_home("student")
        self.loaded: set[str] = set()  # the paths of files
        self._lent: list[Any] = []
        self._numbers: dict[int, int] = {}  # of those, by id
        self._lent_error: BaseException | None = None

    def result_of(self, call: Call, file: str, seconds: float, room: float, trace: bool) -> Result:
        """`room` is how many bytes of the grader's memory its messages may take up."""
        worker = self.worker
        lent = self._lend(call.lent)
        request: Run | Answer = Run(file, call, seconds, trace, lent, self.provided)
        room += worker.reply_bytes
        ends, worker_ends = 0.0, 0.0
        try:
            while True:
                reply, numbers = worker.ask(request, seconds, room - worker.reply_bytes, self._read)
                match reply:
                    case ["use", lent, str(method), list(arguments), dict(keywords)] if (
                        id(lent) in self._numbers
                    ):
                        ends = ends or time.thread_time() + _LIMITS_FOR_CALLBACKS * seconds
                        worker_ends = worker_ends or worker.seconds_used() + seconds + 0.5
                        if time.thread_time() > ends or worker.seconds_used() > worker_ends:
                            raise worker.stop("timeout")
                        request = self._answer(ends, lent, method, arguments, keywords)
                        room += _ROOM_PER_USE
                    case _:
                        return self._result(call, reply, numbers, seconds)
        except WorkerGone as gone:
            return replies.from_end(gone, self.limits, seconds)

    def _read(self, frame: bytes) -> tuple[Any, list[int]]:
        reader, self.home.is_busy = wire.FrameReader(self.home, self._lent), True
        try:
            return wire.decode(frame, reader), reader.numbers
        finally:
            self.home.is_busy = False

    def _result(self, call: Call, reply: Any, numbers: list[int], seconds: float) -> Result:
        match replies.from_reply(reply, call, self.limits, seconds):
            case None:
                raise self.worker.stop("garbled")
            case Returned() as returned:
                return returned._replace(objects=numbers) if numbers else returned
            case Raised() as raised if reply[2] is True and self._lent_error:
                return raised._replace(error=self._lent_error)
            case result:
                return result

    def _answer(self, ends: float, lent: Any, method: str, arguments: Any, keywords: Any) -> Answer:
        try:
            with cpu_limit(ends - time.thread_time()):
                packer = Packer(self._use(lent, method, arguments, keywords))
        except TooSlow:
            raise self.worker.stop("timeout") from None
        except (UsageError, WorkerFault, WorkerGone):
            self.worker.end()
            raise
        except Exception as error:
            self._lent_error = error
            return Answer(Packer(self._portable(error)).packed, [], is_raised=True)
        return Answer(packer.packed, self._lend(packer.lent), is_raised=False)

    def _use(self, lent: Any, method: str, arguments: Any, keywords: Any) -> Any:
        return lending.use(lent, method, arguments, keywords)

    def _portable(self, error: Exception) -> Any:
        return portable(error)

    def _lend(self, objects: list[Any]) -> list[tuple[int, str]]:
        for each in objects:
            if self._numbers.setdefault(id(each), len(self._lent)) == len(self._lent):
                self._lent.append(each)
        return [(self._numbers[id(each)], description(each)) for each in objects]
