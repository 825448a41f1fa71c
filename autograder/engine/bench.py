"""The `student` and `reference` that checks are given. What stands behind them can be swapped."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from autograder.engine.replies import Reply
from autograder.engine.suite.expect import Wrong
from autograder.engine.suite.reference import Answerer, Question
from autograder.engine.suite.solution import Solution
from autograder.sandbox import calling, wire


class PackedRequest(NamedTuple):
    """Equal to another if they are the same call. Later changes to the arguments leave it be."""

    function: str
    arguments: bytes
    times: int | None


class Request(NamedTuple):
    function: str
    arguments: tuple[Any, ...]
    times: int | None = None

    def packed(self) -> PackedRequest:
        return PackedRequest(self.function, calling.pack(self.arguments), self.times)


Asker = Callable[[Request], Reply]


def in_process(solution: Solution) -> Asker:
    """The solution as the student. Its answers cross the wire, so that checks see the same."""

    def ask(request: Request) -> Reply:
        function = getattr(solution, request.function)
        answer = calling.call(function, calling.pack(request.arguments), request.times)
        return Reply(*wire.decode(wire.encode(answer)))

    return ask


class Bench:
    def __init__(self, ask: Asker, answer: Answerer) -> None:
        self.ask, self.answer = ask, answer
        self.student, self.reference = Student(self), ReferenceCalls(self)
        self.forget()

    def forget(self) -> None:
        """Start a new account of what a check has asked."""
        self.requests: list[Request] = []
        self.asked_reference = False
        self.last_reply: Reply | None = None
        self.last_answer: Any = None

    @contextlib.contextmanager
    def using(self, ask: Asker | None = None, answer: Answerer | None = None) -> Iterator[None]:
        before = self.ask, self.answer
        self.ask, self.answer = ask or self.ask, answer or self.answer
        try:
            yield
        finally:
            self.ask, self.answer = before


class StudentFunction:
    def __init__(self, bench: Bench, name: str) -> None:
        self._bench, self._name = bench, name

    def __call__(self, *arguments: Any) -> Any:
        return self._ask(arguments).value

    def repeat(self, times: int, *arguments: Any) -> Any:
        """The list of answers to many calls. A random generator runs on from one to the next."""
        return self._ask(arguments, times).value

    def watch(self, *arguments: Any) -> tuple[Any, list[Any]]:
        """The answer, and the `grader_log` of each argument that has one."""
        reply = self._ask(arguments)
        return reply.value, reply.logs

    def watch_many(self, times: int, *arguments: Any) -> list[tuple[Any, list[Any]]]:
        """As `watch`, for each of many calls. A random generator runs on from one to the next."""
        reply = self._ask(arguments, times)
        try:
            runs = zip(range(times), reply.value, reply.logs or [[]] * times, strict=True)
            return [(value, logs) for _, value, logs in runs]
        except (TypeError, ValueError):
            raise Wrong("It should return one answer a call.") from None

    def _ask(self, arguments: tuple[Any, ...], times: int | None = None) -> Reply:
        request = Request(self._name, arguments, times)
        self._bench.requests.append(request)
        self._bench.last_reply = None
        reply = self._bench.last_reply = self._bench.ask(request)
        return reply


class Student:
    def __init__(self, bench: Bench) -> None:
        self._bench = bench

    def __getattr__(self, name: str) -> StudentFunction:
        if name.startswith("_"):
            raise AttributeError(name)
        return StudentFunction(self._bench, name)


class ReferenceCalls:
    """`reference.f(...)` is recorded. `reference.live.f(...)` always runs the solution."""

    def __init__(self, bench: Bench, is_live: bool = False) -> None:
        self._bench, self._is_live = bench, is_live

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name == "live":
            return ReferenceCalls(self._bench, is_live=True)

        def ask(*arguments: Any) -> Any:
            self._bench.asked_reference = True
            self._bench.last_answer = self._bench.answer(Question(name, arguments, self._is_live))
            return self._bench.last_answer

        return ask
