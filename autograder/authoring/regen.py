"""Redraws an assignment's cases, certifies them, and only then puts them in place."""

import contextlib
import dataclasses
import secrets
import signal
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from autograder.authoring import freshness
from autograder.authoring.draw_cases import draw
from autograder.authoring.recording import inputs_fingerprints, write_record
from autograder.authoring.verify import Verdict, verify
from autograder.course.layout import Assignment, Phase
from autograder.engine.grader import with_grader
from autograder.engine.suite.case import Case
from autograder.engine.suite.case_lookup import case_sets
from autograder.engine.suite.record import FORMAT, Record
from autograder.errors import CourseError
from autograder.files import write_atomically
from autograder.parallel import Progress

MAX_ATTEMPTS = 5
MAX_SAME_MISS = 3  # what misses in this many draws is not bad luck

Cases = dict[str, list[Case]]


class Change(NamedTuple):
    phase: Phase
    changed_cases: int
    cases: int


class Regenerated(NamedTuple):
    changes: list[Change]
    stubs: list[Path]
    kept_work: list[Path]  # stale stubs that someone has worked in
    misses: list[Verdict]  # if there are any, only a first record was written


def fresh_seed() -> str:
    return str(secrets.randbits(128))


def regenerate(
    assignment: Assignment, seeds: dict[Phase, str], progress: Progress, certify: bool = True
) -> Regenerated:
    """Draws the suites in `seeds` anew. The others keep their seed, and are mended if stale."""
    freshness.require_solution(assignment)
    stubs = freshness.stale_stubs(assignment)
    kept = [file for file in stubs if freshness.holds_work(assignment, file)]
    phases = freshness.phases_of(assignment)
    wanted = {
        phase: seeds.get(phase) or _standing_seed(assignment, phase)
        for phase in phases
        if phase in seeds or _needs_mending(assignment, phase)
    }
    with tempfile.TemporaryDirectory(prefix="bellmark-") as folder:
        draft = dataclasses.replace(assignment, drafts=Path(folder))
        for phase in set(phases) - set(wanted):
            write_atomically(draft.record(phase), assignment.record(phase).read_bytes())
        standing = {p: _standing_cases(assignment, p) for p in wanted if p not in seeds}
        misses = _draw_until_sound(draft, wanted, standing, progress, certify) if wanted else []
        if misses and any(assignment.record(phase).exists() for phase in phases):
            return Regenerated([], [], [], misses)  # with no record yet, an author needs this one
        contents = {phase: draft.record(phase).read_bytes() for phase in wanted}
        changes = [_change(assignment, draft, phase) for phase in wanted]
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
    return Regenerated(changes, written_stubs, [assignment.student / file for file in kept], misses)


def _needs_mending(assignment: Assignment, phase: Phase) -> bool:
    try:
        is_old = Record(assignment, phase).format != FORMAT
        return is_old or freshness.stale_record(assignment, phase) is not None
    except CourseError:
        return True  # if the fault is not the record's, drawing will meet it again


def _standing_seed(assignment: Assignment, phase: Phase) -> str:
    seed = None
    with contextlib.suppress(CourseError):
        seed = Record(assignment, phase).about("seed")
    return str(seed or ("0" if phase == "public" else fresh_seed()))


def _standing_cases(assignment: Assignment, phase: Phase) -> Cases | None:
    """Those of a record that is to be written anew, if all that they were drawn by still holds."""
    with contextlib.suppress(CourseError):
        record, now = Record(assignment, phase), inputs_fingerprints(assignment, phase)
        if all(record.about(part) == now[part] for part in ("recipes", "solution")):
            return case_sets(assignment, phase)
    return None


def _draw_until_sound(
    draft: Assignment,
    seeds: dict[Phase, str],
    standing: dict[Phase, Cases | None],
    progress: Progress,
    certify: bool,
) -> list[Verdict]:
    """A suite whose draw lets a mistake through is drawn again. Returns what still misses."""
    attempts = dict.fromkeys(seeds, 0)
    waiting = list(seeds)
    missed: Counter[str] = Counter()
    while True:
        for phase in waiting:
            cases = standing.pop(phase, None) or draw(
                draft, phase, f"{seeds[phase]} {attempts[phase]}"
            )
            write_record(draft, phase, seeds[phase], cases, progress)
            attempts[phase] += 1
        if not certify:
            return []
        verdicts = with_grader(draft, lambda g: verify(g, progress, "Certifying"), hidden=True)
        misses = [verdict for verdict in verdicts if verdict.misses]
        blamed = {phase for verdict in misses for phase in verdict.unlucky}
        waiting = [phase for phase in seeds if phase in blamed]
        missed.update(verdict.name for verdict in misses)
        hopeless = any(
            not v.unlucky & set(seeds) or missed[v.name] >= MAX_SAME_MISS for v in misses
        )
        if not misses or hopeless or max(attempts[phase] for phase in waiting) >= MAX_ATTEMPTS:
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
