"""What the record says of a ported suite: its tests, and what they did when they met the solution.

A suite cannot be imported without a submission, so its tests are known from here alone.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from autograder.course.layout import Assignment, Phase
from autograder.engine.suite.record import Record
from autograder.errors import CourseError
from autograder.files import digest

PLAN = "the suite"  # its name in the record
_LEFTOVERS = ("~", ".pyc", ".bak", ".orig", ".swp")


@dataclass
class Test:
    id: str  # unittest's
    path: str  # of its module
    name: str  # path::Class::method
    title: str
    weight: float
    number: str
    visibility: str
    tags: list[str]
    function: str = ""


@dataclass
class Plan:
    tests: list[Test] = field(default_factory=list)  # in order; the hidden plan has them all
    names: dict[str, dict[str, str]] = field(default_factory=dict)  # see `mirror.names_of`
    operators: dict[str, list[str]] = field(default_factory=dict)  # by test; "" for fixtures
    sent: list[str] = field(default_factory=list)  # the suite's files that the submission may have
    # Of the public plan: the files that it runs, each with the runs of lines that it keeps.
    files: dict[str, list[list[int]] | None] = field(default_factory=dict)
    withheld: list[str] = field(default_factory=list)  # those that would give a secret away
    fingerprint: str = ""  # of the hidden plan: of the whole suite


def plan_in(record: Record) -> Plan:
    if not (facts := record.facts_of(PLAN)):
        raise record.error("does not list the suite's tests")
    return msgspec.convert(facts, Plan)


def files_in(folder: Path) -> dict[str, bytes]:
    found = {}
    for path in sorted(folder.rglob("*")):
        inside = path.relative_to(folder)
        if any(part.startswith((".", "__pycache__")) for part in inside.parts):
            continue
        if path.is_symlink():
            raise CourseError(f"{path} is a link, which could lead anywhere. Put a copy there.")
        if path.is_file() and not path.name.endswith(_LEFTOVERS):
            found[inside.as_posix()] = path.read_bytes()
    found.pop("recorded.jsonl", None)
    return found


def fingerprint(files: dict[str, bytes]) -> str:
    """The same after a checkout on Windows."""
    parts = (f"{name}\0".encode() + files[name].replace(b"\r\n", b"\n") for name in sorted(files))
    return digest(b"\0".join(parts))


def public_part(files: dict[str, bytes], kept: dict[str, Any]) -> dict[str, bytes]:
    """Of the whole suite's files."""
    return {
        name: files[name] if runs is None else _kept(files[name], runs)
        for name, runs in kept.items()
    }


def _kept(content: bytes, runs: list[list[int]]) -> bytes:
    """A run is its first line and its last, or else only the indent of a `pass`."""
    lines = content.removeprefix(b"\xef\xbb\xbf").splitlines()
    kept: list[bytes] = []
    for first, *last in runs:
        if last:
            kept += lines[first - 1 : last[0]]
        else:
            kept.append(re.match(rb"\s*", lines[first - 1])[0] + b"pass")  # type: ignore[index]
    return b"\n".join(kept).rstrip() + b"\n"


def handed_out(assignment: Assignment) -> dict[str, bytes]:
    """What a handout has in public/, beside the record."""
    plan = plan_in(Record(assignment, "public"))
    files = suite_files(assignment, "public", plan)
    return {name: content for name, content in files.items() if name not in plan.withheld}


def suite_files(assignment: Assignment, phase: Phase, plan: Plan) -> dict[str, bytes]:
    """A course keeps the whole suite in hidden/. A handout has the public part in public/."""
    if not assignment.suite("hidden").is_dir():
        return files_in(assignment.suite("public"))
    files = files_in(assignment.suite("hidden"))
    if fingerprint(files) != plan_in(record := Record(assignment, "hidden")).fingerprint:
        raise record.error("is stale: the suite has changed since it was recorded")
    return public_part(files, plan.files) if phase == "public" else files
