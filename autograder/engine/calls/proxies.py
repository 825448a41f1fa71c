"""The `student` and `reference` that checks are given. They turn what a check does into Calls."""

from collections.abc import Collection
from operator import getitem
from typing import Any, NamedTuple

from autograder.engine.calls.context import ask, current
from autograder.engine.suite.expect import Wrong
from autograder.sandbox.objects import GET, SCRIPT
from autograder.sandbox.stand_in import Observed


class Function:
    def __init__(self, side: str, name: str, live: bool = False) -> None:
        self._side, self.__name__, self._live = side, name, live

    def _ask(self, arguments: Any, keywords: Any, **options: Any) -> Any:
        name = self.__name__
        return current().ask(self._side, name, arguments, keywords, live=self._live, **options)

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        return self._ask(arguments, keywords).value

    def observe(self, /, *arguments: Any, **keywords: Any) -> Observed:
        """The answer, the arguments as the call left them, and what it printed."""
        seen: Observed = self._ask(arguments, keywords, observed=True).value
        return seen

    def repeat(self, times: int, /, *arguments: Any, **keywords: Any) -> Any:
        """The list of answers to many calls. A random generator runs on from one to the next."""
        return self._ask(arguments, keywords, times=times).value

    def watch(self, /, *arguments: Any, **keywords: Any) -> tuple[Any, list[Any]]:
        """The answer, and the `grader_log` of each argument that has one."""
        answer = self._ask(arguments, keywords)
        return answer.value, answer.logs

    def watch_many(self, times: int, /, *arguments: Any, **keywords: Any) -> list[tuple[Any, Any]]:
        """As `watch`, for each of many calls. A random generator runs on from one to the next."""
        answer = self._ask(arguments, keywords, times=times)
        try:
            runs = zip(range(times), answer.value, answer.logs or [[]] * times, strict=True)
            return [(value, logs) for _, value, logs in runs]
        except (TypeError, ValueError):
            raise Wrong("It should return one answer a call.") from None

    def __reduce__(self) -> Any:
        """Passed as an argument, it is the function itself."""
        return getitem, ([ask(self._side, GET, (self.__name__,))], 0)


class Proxy:
    """`reference.f(...)` is recorded. `reference.live.f(...)` always runs the solution.

    `fetched` are the names of classes and variables. Any other is taken for a function's.
    """

    def __init__(self, side: str, fetched: Collection[str] = (), live: bool = False) -> None:
        self._side, self._fetched, self._live = side, fetched, live

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if name == "live" and self._side == "reference":
            return Proxy(self._side, self._fetched, live=True)
        if name in self._fetched:
            return ask(self._side, GET, (name,), live=self._live)
        if name.startswith("_"):
            raise AttributeError(name)
        return Function(self._side, name, self._live)


class Finished(NamedTuple):
    stdout: str
    stderr: str
    status: int
    files: dict[str, str]  # the text of each that it wrote in its folder


def run_script(
    who: Proxy, file: str, *arguments: object, stdin: str = "", files: dict[str, str] | None = None
) -> Finished:
    """Runs a file of `student` or `reference` as a program. `files` are put in its folder first."""
    details = (file, list(map(str, arguments)), stdin, files or {})
    return Finished(*ask(who._side, SCRIPT, details, live=who._live))


STUDENT, REFERENCE = Proxy("student"), Proxy("reference")
