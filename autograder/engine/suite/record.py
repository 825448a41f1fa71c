"""`recorded.jsonl`: a suite's cases, the reference's answers, and what known mistakes answer.

Each line is `[kind, name, value]`, and is parsed only when it is first needed:

    about     the format, the seed, the choices from domains, fingerprints of the inputs, and how
              many statements each stub is given with
    case      named by its set
    answer    named by its call's key
    check     named by the check: its operators, the time of its slowest call, whether it makes few
    message   named by its mistake's id
    variant   named by the function that it is an answer sheet for
    pair      named likewise: two mistakes, and what they answer together on a few cases
"""

import functools
import json
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from autograder.course.layout import Assignment, Phase
from autograder.engine.calls.result import Raised, Returned
from autograder.engine.suite import format1
from autograder.engine.suite.case import Case
from autograder.engine.suite.stored import key_of, thaw, thaw_result
from autograder.errors import CourseError
from autograder.sandbox.call import Call

T = TypeVar("T")
FORMAT = 2
NO_ANSWER = {"none": True}


class Variant(NamedTuple):
    """One way of making a mistake. With a `site`, only that function makes it."""

    id: str
    form: str | None = None
    constant: float | None = None
    site: str | None = None


def line(kind: str, name: str, value: Any) -> str:
    return json.dumps([kind, name, value], separators=(",", ":")) + "\n"


class Record:
    def __init__(self, assignment: Assignment, phase: Phase) -> None:
        self.path: Path = assignment.record(phase)
        self.remedy = (
            f"Run `{assignment.command('regen --update')}`."
            if assignment.solution.is_dir()
            else "Download the handout again, and copy your work into its student/ folder."
        )
        self._lines: dict[str, dict[str, list[str]]] = defaultdict(dict)
        self.format = FORMAT
        self._keys: dict[tuple[str, str], str] = {}
        self._chained: WeakKeyDictionary[Call, str] = WeakKeyDictionary()
        if self.path.exists():
            self._index(self.path.read_text("utf-8-sig", "replace").splitlines())
        self.cases = functools.cache(self._cases)
        self.answer = functools.cache(self._answer)
        self.variants = functools.cache(self._variants)

    def _index(self, lines: Iterable[str]) -> None:
        for text in filter(None, lines):
            head = text[:300].split('"', 4)
            if len(head) < 5 or not text.endswith("]"):
                raise self.error("is damaged")
            self._lines[head[1]].setdefault(head[3], []).append(text)
        self.format = self.about("format")
        if self.format not in (1, FORMAT):
            raise CourseError(
                f"{self.path} has format {self.format}, and this Bellmark reads up to {FORMAT}. "
                "Install the Bellmark that wrote it, or a newer one."
            )

    def error(self, problem: str) -> CourseError:
        return CourseError(f"{self.path} {problem}. {self.remedy}")

    def _values(self, kind: str, name: str) -> list[Any]:
        try:
            return [json.loads(text)[2] for text in self._lines[kind].get(name, [])]
        except (ValueError, IndexError) as error:
            raise self.error("is damaged") from error

    def _thawed(self, thaw: Callable[[Any], T], node: Any) -> T:
        try:
            return thaw(format1.upgraded(node) if self.format == 1 else node)
        except (ValueError, TypeError, AttributeError, zlib.error) as error:
            raise self.error("is damaged") from error

    def result(self, node: Any) -> Returned | Raised:
        return self._thawed(thaw_result, node)

    def facts_of(self, check: str) -> dict[str, Any]:
        """What the check did when it graded the solution."""
        return next(iter(self._values("check", check)), {})

    def names(self, kind: str) -> list[str]:
        return list(self._lines[kind])

    def about(self, name: str) -> Any:
        return next(iter(self._values("about", name)), None)

    def key(self, call: Call) -> str:
        if self.format == 1 or call.after is None:
            if (quick := (call.identity, call.place)) not in self._keys:
                if len(self._keys) > 10_000:
                    self._keys.clear()
                self._keys[quick] = format1.key_of(call) if self.format == 1 else key_of(call)
            return self._keys[quick]
        unkeyed = [call]  # without recursion, as there may be thousands
        while (before := unkeyed[-1].after) and before not in self._chained:
            unkeyed.append(before)
        for each in reversed(unkeyed):
            self._chained[each] = key_of(each, self._chained[each.after] if each.after else "")
        return self._chained[call]

    def has_answer(self, key: str) -> bool:
        return key in self._lines["answer"]

    def message(self, mistake: str) -> str | None:
        return next(iter(self._values("message", mistake)), None)

    def pairs(self, function: str) -> list[tuple[list[str], dict[str, Any]]]:
        """The ids, and the frozen answers by key. None stands for the reference's own."""
        return [(pair["ids"], pair["answers"]) for pair in self._values("pair", function)]

    def _cases(self, case_set: str) -> list[Case]:
        return [
            Case(
                c["name"], c["kind"], {n: self._thawed(thaw, v) for n, v in c["arguments"].items()}
            )
            for c in self._values("case", case_set)
        ]

    def _answer(self, key: str) -> Returned | Raised:
        return self.result(self._values("answer", key)[0])

    def _variants(self, function: str) -> dict[Variant, dict[str, Any]]:
        """Each variant's answers, still frozen, where they differ from the reference's."""
        return {Variant(*v["variant"]): v["answers"] for v in self._values("variant", function)}
