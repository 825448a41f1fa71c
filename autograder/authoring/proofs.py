"""What the proof of each function rests on, so that an edit costs only the proofs it can reach."""

import contextlib
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from autograder.authoring.reach import code_behind, parts_of
from autograder.course.layout import MANIFEST, Assignment, Phase
from autograder.engine.suite.check import Check
from autograder.engine.suite.record import Record
from autograder.engine.suite.session import Session, cases_of
from autograder.engine.suite.solution import ORACLES, Solutions, fingerprint
from autograder.errors import CourseError
from autograder.files import digest

Keys = dict[str, str]  # by function


def proof_keys(assignment: Assignment, phase: Phase, asked: Mapping[str, Iterable[str]]) -> Keys:
    """`asked` names what each function's checks ask of `reference`."""
    if assignment.manifest.ported:
        return {}  # its tests share state, so each proof rests on all the code
    solutions = Solutions(assignment)
    modules = set(assignment.solution.glob("*.py"))  # the other paths are provided files
    suites = {assignment.suite("public"), assignment.suite(phase)}
    files = [assignment.folder / MANIFEST, *assignment.folder.glob("*.py")]
    files += [path for suite in suites for path in suite.rglob("*.py")]
    files += [path for path in solutions.paths if path.stem == ORACLES or path not in modules]
    shared, cases = fingerprint(sorted(files)), _cases_by_function(assignment, phase)
    overrides = [*solutions.mistakes.values(), *solutions.alternatives]
    own = {name for source in solutions.sources.values() for name in parts_of(source) if name}

    def key(function: str) -> str:
        paths = [override.path for override in overrides if solutions.affects(override, function)]
        texts = {path.name: path.read_text("utf-8-sig", "replace") for path in paths}
        names = [function.partition(".")[0], *asked.get(function, ())]
        # A mistake may call what the solution's own version does not.
        for name, part in (pair for text in texts.values() for pair in parts_of(text).items()):
            if name in solutions.reach(function) or name not in own:
                names += re.findall(r"\w+(?=\()", part.text)
        code = code_behind(names, solutions.sources.values())
        return digest(repr([shared, cases[function], texts, code]).encode())

    return {function: key(function) for function in assignment.manifest.functions}


def _cases_by_function(assignment: Assignment, phase: Phase) -> dict[str, list[Any]]:
    session: Session[list[Check]] = Session(assignment, [phase])
    found: dict[str, list[Any]] = defaultdict(list)
    for check in session.host(lambda: session.checks):
        cases = [case for item in check.items for case in cases_of(item) if case]
        found[check.function] += [case.frozen() for case in cases]
    return found


def proved_in(assignment: Assignment, phase: Phase, keys: Keys) -> set[str]:
    """The functions that the suite's standing record was certified for, with these same keys."""
    with contextlib.suppress(CourseError):
        proved = Record(assignment, phase).about("proved") or {}
        return {function for function, key in keys.items() if proved.get(function) == key}
    return set()
