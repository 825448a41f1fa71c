"""Reads `submission_metadata.yml` of a Gradescope export.

The file holds every result of every attempt, and can run to hundreds of megabytes. So it is read
as a stream of events, and the bulk is passed over. Scalars stay text, so an id keeps its zeros.
"""

import base64
import math
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from typing import IO, Any

import yaml

from autograder.classroom.entries import Entry, Facts, one_line
from autograder.classroom.export_files import Item
from autograder.classroom.gradescope_metadata import value_at
from autograder.classroom.rules import parse_time
from autograder.engine.submission.file_tree import FileTree
from autograder.errors import UsageError
from autograder.reporting.class_results import Student

METADATA = "submission_metadata.yml"
MAX_DEPTH = 100
_BULK = {"history", "tests", "output", "leaderboard"}
_NULL = {"", "~", "null", "Null", "NULL"}


def read_metadata(file: Item) -> dict[str, Any]:
    """What is known of each submission, by its folder's name. Keys lose their leading colon."""
    advice = "Export the submissions again, or remove that file to grade without names."
    try:
        with file.open() as stream:
            events = yaml.parse(_Joined(stream), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
            return _Reader(events).submissions()
    except (yaml.YAMLError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        reason = one_line(" ".join(str(error).split()))
        raise UsageError(f"{METADATA} cannot be read: {reason}. {advice}") from error


def described(name: str, facts: Any, files: Callable[[], FileTree]) -> Entry:
    submitters = value_at(facts, "submitters")
    students = [
        Student(*(one_line(_text(submitter, key)) for key in ("name", "email", "sid")))
        for submitter in (submitters if isinstance(submitters, list) else [])
    ]
    recorded = value_at(facts, "results", "extra_data")
    known = Facts(
        name,
        students or [Student("")],
        # Rails may write a time as an object that holds it.
        submitted=parse_time(_text(facts, "created_at") or _text(facts, "created_at", "utc")),
        old_score=_number(_text(facts, "score")),
        recorded_due=parse_time(_text(recorded, "late", "due")),
        rate_limited=_text(recorded, "rate_limited").lower() == "true",
        notes=[] if students else [f"{METADATA} does not say whose this is."],
    )
    return Entry(known, files)


def _text(node: Any, *keys: str) -> str:
    return value if isinstance(value := value_at(node, *keys), str) else ""


def _number(text: str) -> float | None:
    try:
        value = float(text)
    except ValueError:
        return None
    return value if math.isfinite(value) else None


class _Joined:
    """The stream without the line `...` that Ruby puts after an entry that ends in a `|+` block.

    It ends the document, and YAML allows no entry after it.
    """

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream

    def read(self, size: int = -1, /) -> bytes:
        lines = self._stream.read(size) + self._stream.readline()
        return re.sub(rb"\n\.\.\.(?=\s|$)", b"\n#", b"\n" + lines)[1:]


class _Reader:
    def __init__(self, events: Iterator[Any]) -> None:
        self._events = events
        self._anchors: dict[str, Any] = {}

    def submissions(self) -> dict[str, Any]:
        """Those of every document in the stream."""
        found: dict[str, Any] = {}
        for event in self._events:
            if isinstance(event, yaml.MappingStartEvent):
                self._mapping(0, found)
            elif isinstance(event, yaml.NodeEvent) and self._node(event, 0) is not None:
                raise ValueError("it holds something other than submissions")
        if not found:
            raise ValueError("it lists no submissions")
        return found

    def _node(self, event: Any, depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise ValueError(f"it is nested more than {MAX_DEPTH} deep")
        if isinstance(event, yaml.AliasEvent):
            return self._anchors.get(event.anchor or "")
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            value = _scalar(event)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._node(item, depth + 1) for item in self._members()]
        else:
            value = self._mapping(depth, {})
        if event.anchor:
            self._anchors[event.anchor] = value
        return value

    def _mapping(self, depth: int, mapping: dict[str, Any]) -> dict[str, Any]:
        for event in self._members():
            key = self._node(event, depth + 1)
            key = key.removeprefix(":") if isinstance(key, str) else ""
            if depth and key in _BULK:
                self._pass_over(next(self._events), depth + 1)
            elif not depth and key in mapping:
                raise ValueError(f"it lists {key} twice")
            else:
                mapping[key] = self._node(next(self._events), depth + 1)
        return mapping

    def _pass_over(self, event: Any, depth: int) -> None:
        if event.anchor or depth > MAX_DEPTH:  # a part that is wanted may refer to it
            self._node(event, depth)
        elif isinstance(event, yaml.CollectionStartEvent):
            for member in self._members():
                self._pass_over(member, depth + 1)

    def _members(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event


def _scalar(event: yaml.ScalarEvent) -> str | None:
    if (event.tag or "").endswith("binary"):  # how Ruby writes some names with accents
        return base64.b64decode(event.value).decode(errors="replace")
    return None if not event.style and event.value in _NULL else str(event.value)
