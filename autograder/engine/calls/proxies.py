"""The `student` and `reference` that checks are given. They turn what a check does into Calls."""

from typing import Any

from autograder.engine.calls.context import current
from autograder.engine.suite.expect import Wrong
from autograder.sandbox.call import Call


class StudentFunction:
    def __init__(self, name: str) -> None:
        self._name = name

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        return current().ask_student(Call(self._name, arguments, keywords)).value

    def repeat(self, times: int, /, *arguments: Any, **keywords: Any) -> Any:
        """The list of answers to many calls. A random generator runs on from one to the next."""
        return current().ask_student(Call(self._name, arguments, keywords, times)).value

    def watch(self, /, *arguments: Any, **keywords: Any) -> tuple[Any, list[Any]]:
        """The answer, and the `grader_log` of each argument that has one."""
        answer = current().ask_student(Call(self._name, arguments, keywords))
        return answer.value, answer.logs

    def watch_many(self, times: int, /, *arguments: Any, **keywords: Any) -> list[tuple[Any, Any]]:
        """As `watch`, for each of many calls. A random generator runs on from one to the next."""
        answer = current().ask_student(Call(self._name, arguments, keywords, times))
        try:
            runs = zip(range(times), answer.value, answer.logs or [[]] * times, strict=True)
            return [(value, logs) for _, value, logs in runs]
        except (TypeError, ValueError):
            raise Wrong("It should return one answer a call.") from None


class StudentProxy:
    def __getattr__(self, name: str) -> StudentFunction:
        if name.startswith("_"):
            raise AttributeError(name)
        return StudentFunction(name)


class ReferenceProxy:
    """`reference.f(...)` is recorded. `reference.live.f(...)` always runs the solution."""

    def __init__(self, is_live: bool = False) -> None:
        self._is_live = is_live

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name == "live":
            return ReferenceProxy(is_live=True)

        def ask(*arguments: Any, **keywords: Any) -> Any:
            return (
                current().ask_reference(Call(name, arguments, keywords, live=self._is_live)).value
            )

        return ask


STUDENT, REFERENCE = StudentProxy(), ReferenceProxy()
