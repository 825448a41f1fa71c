"""Redraws an assignment's cases, certifies them, and only then puts them in place."""

import contextlib
import dataclasses
import secrets
import signal
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from autograder.authoring import freshness
from autograder.authoring.draw_cases import draw, standing_choices
from autograder.authoring.proofs import Keys, proved_in
from autograder.authoring.recording import add_lines, inputs_fingerprints, write_record
from autograder.authoring.search import search
from autograder.authoring.verify import Verdict, verify
from autograder.course.layout import Assignment, Phase
from autograder.engine.grader import with_grader
from autograder.engine.suite.case_lookup import case_sets
from autograder.engine.suite.record import FORMAT, Record, line
from autograder.errors import CourseError
from autograder.files import write_atomically
from autograder.parallel import Progress

MAX_ATTEMPTS = 5
MAX_SAME_MISS = 3  # what misses in this many draws is not bad luck


class Change(NamedTuple):
    phase: Phase
    changed_cases: int
    cases: int


class Regenerated(NamedTuple):
    changes: list[Change]
    stubs: list[Path]
    kept_work: list[Path]  # stale stubs that someone has worked in
    misses: list[Verdict]  # if there are any, only a first record was written
    notes: list[str]  # of the search


def fresh_seed() -> str:
    return str(secrets.randbits(128))


def regenerate(
    assignment: Assignment, seeds: dict[Phase, str], progress: Progress, certify: bool = True
) -> Regenerated:
    """Draws the suites in `seeds` anew. The others keep their seed, and are mended if stale."""
    freshness.require_solution(assignment)
    stubs = freshness.stale_stubs(assignment)
    kept = [file for file in stubs if freshness.holds_work(assignment, file)]
    with tempfile.TemporaryDirectory(prefix="bellmark-") as folder:
        draft = _Draft(assignment, Path(folder), seeds, progress)
        misses = draft.draw_until_sound(certify)
        if misses and any(assignment.record(phase).exists() for phase in draft.seeds):
            # With no record yet, an author needs this one.
            return Regenerated([], [], [], misses, draft.notes)
        contents = {phase: draft.new.record(phase).read_bytes() for phase in draft.keys}
        changes = [_change(assignment, draft.new, phase) for phase in draft.keys]
    files: dict[Path, str | bytes] = {
        assignment.student / file: text for file, text in stubs.items() if file not in kept
    }
    written_stubs = list(files)
    for phase, content in contents.items():
        if not (path := assignment.record(phase)).exists() or path.read_bytes() != content:
            files[path] = content
    with _uninterrupted():
        for path, text in files.items():
            write_atomically(path, text)
    changes = [change for change in changes if assignment.record(change.phase) in files]
    kept_work = [assignment.student / file for file in kept]
    return Regenerated(changes, written_stubs, kept_work, misses, draft.notes)


def _needs_mending(assignment: Assignment, phase: Phase) -> bool:
    try:
        is_old = Record(assignment, phase).format != FORMAT
        return is_old or freshness.stale_record(assignment, phase) is not None
    except CourseError:
        return True  # if the fault is not the record's, drawing will meet it again


def _standing(assignment: Assignment, phase: Phase, name: str) -> Any:
    with contextlib.suppress(CourseError):
        return Record(assignment, phase).about(name)


class _Draft:
    """The records, in a folder of their own while they are drawn and certified."""

    def __init__(
        self, old: Assignment, folder: Path, seeds: dict[Phase, str], progress: Progress
    ) -> None:
        self.old, self.new = old, dataclasses.replace(old, drafts=folder)
        self.redrawn, self.progress = set(seeds), progress
        self.seeds: dict[Phase, str] = {}
        self.attempts: dict[Phase, int] = {}
        for phase in freshness.phases_of(old):
            first = "0" if phase == "public" else fresh_seed()
            self.seeds[phase] = seeds.get(phase) or str(_standing(old, phase, "seed") or first)
            self.attempts[phase] = 0 if phase in seeds else _standing(old, phase, "attempt") or 0
            if old.record(phase).exists():
                write_atomically(self.new.record(phase), old.record(phase).read_bytes())
        self.choices = {} if "public" in seeds else standing_choices(old)
        self.searched: set[str] = set()  # functions
        self.keys: dict[Phase, Keys] = {}  # of the records written so far
        self.notes: list[str] = []

    def draw_until_sound(self, certify: bool) -> list[Verdict]:
        """A suite whose draw lets a mistake through is drawn again. Returns what still misses."""
        waiting = {p for p in self.seeds if p in self.redrawn or _needs_mending(self.old, p)}
        doubted: set[str] = set()
        missed: Counter[str] = Counter()
        for _ in range(MAX_ATTEMPTS):
            self._draw(waiting, doubted)
            if not (certify and self.keys) or not (misses := self._certify()):
                return []
            missed.update(verdict.name for verdict in misses)
            if any(
                not v.unlucky & self.keys.keys() or missed[v.name] >= MAX_SAME_MISS for v in misses
            ):
                break
            waiting = {phase for verdict in misses for phase in verdict.unlucky & self.keys.keys()}
            # The pool may hold a case for a new mistake, so it is searched before dice are blamed.
            served = {f for choice in self.choices.values() for f in choice.functions}
            known = [v for v in misses if v.group != "nothing" and "public" in v.unlucky & waiting]
            doubted = {f for verdict in known for f in verdict.functions} & served - self.searched
            for phase in () if doubted else waiting:
                self.attempts[phase] += 1
                self.redrawn.add(phase)
        return misses

    def _draw(self, waiting: set[Phase], doubted: set[str]) -> None:
        if "public" in waiting:
            before = self.choices
            self.choices, notes = search(
                self.new, self.seeds["public"], before, self.progress, doubted
            )
            self.notes += notes
            for name, choice in self.choices.items():
                self.searched.update(choice.functions if choice is not before.get(name) else ())
            self.redrawn.update(["public"] if self.choices != before else [])
            self._write("public", {"choices": self.choices} if self.choices else {})
        if "hidden" in self.seeds and ("hidden" in waiting or not self._holds("hidden", "recipes")):
            self._write("hidden", {})

    def _holds(self, phase: Phase, *parts: str) -> bool:
        now = inputs_fingerprints(self.new, phase)
        return all(_standing(self.new, phase, part) == now[part] for part in parts)

    def _write(self, phase: Phase, notes: dict[str, Any]) -> None:
        """The cases stay as they are, if all that they were drawn by still holds."""
        seed, attempt, cases = self.seeds[phase], self.attempts[phase], None
        if phase not in self.redrawn and self._holds(phase, "recipes", "solution"):
            with contextlib.suppress(CourseError):
                cases = case_sets(self.new, phase)
        cases = cases or draw(self.new, phase, f"{seed} {attempt}", self.choices)
        notes |= {"attempt": attempt}
        self.keys[phase] = write_record(self.new, phase, seed, cases, self.progress, notes)

    def _certify(self) -> list[Verdict]:
        proved = set.intersection(*(proved_in(self.old, *pair) for pair in self.keys.items()))
        verdicts = with_grader(
            self.new, lambda g: verify(g, self.progress, "Certifying", proved), hidden=True
        )
        misses = [verdict for verdict in verdicts if verdict.misses]
        for phase, keys in () if misses else self.keys.items():
            add_lines(self.new, phase, [line("about", "proved", keys)])
        return misses


def _change(old: Assignment, new: Assignment, phase: Phase) -> Change:
    def cases_in(assignment: Assignment) -> list[object]:
        record = Record(assignment, phase)
        return [case.frozen() for name in record.names("case") for case in record.cases(name)]

    before: list[object] = []
    with contextlib.suppress(CourseError):
        before = cases_in(old)
    after = cases_in(new)
    return Change(phase, sum(case not in before for case in after), len(after))


@contextlib.contextmanager
def _uninterrupted() -> Iterator[None]:
    """Once the first file is replaced, the rest must follow."""
    stops = (signal.SIGINT, signal.SIGTERM)
    handlers = [signal.signal(stop, signal.SIG_IGN) for stop in stops]
    try:
        yield
    finally:
        for stop, handler in zip(stops, handlers, strict=True):
            signal.signal(stop, handler)
