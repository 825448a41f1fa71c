"""What an edit of `files` or `points` has left behind in the stubs and the handout's text."""

import ast
import re
from collections.abc import Iterator

from autograder.authoring.stubs import definitions_of, make_stubs, unwritten
from autograder.course.layout import MANIFEST, Assignment
from autograder.engine.suite.overrides import parse_file

_POINTS = re.compile(r"(worth|total of|out of)?\W+(\d+(?:\.\d+)?)\W+points\b", re.IGNORECASE)
_LISTED = re.compile(r"^\s*(?:\||[-*]|\d+\.)\s*(?:`\w+\.py`\s*\|\s*|\|\s*)?`(\w+)\(", re.MULTILINE)


def loose_ends(assignment: Assignment) -> Iterator[str]:
    manifest, readme = assignment.manifest, assignment.folder / "README.md"
    text = readme.read_text("utf-8-sig", "replace") if readme.exists() else ""
    # A ported test may use many functions, and is listed under one.
    for file, stub in ({} if manifest.ported else make_stubs(assignment)).items():
        path = assignment.solution / file
        for name in unwritten(parse_file(path), ast.parse(stub)):
            owner, own = name.partition(".")[0], name.rpartition(".")[2]
            if not ({name, owner, file} & {*manifest.functions} or own.startswith("_")):
                also = f", and from {readme}" if re.search(rf"\b{own}\b", text) else ""
                yield (
                    f"Students get a stub for {name}, but {MANIFEST} does not list it, so it "
                    f"earns nothing. List it, or take it or its markers out of {path}{also}."
                )
    for path in sorted(assignment.student.glob("*.py")):
        if path.name not in [*manifest.files, *manifest.provided]:
            yield f"{path} is not listed in {MANIFEST}, so the handout lacks it. Delete or list it."
    yield from _in_the_text(assignment, text)


def _in_the_text(assignment: Assignment, text: str) -> Iterator[str]:
    points, readme = assignment.manifest.points, assignment.folder / "README.md"
    code = [definitions_of(parse_file(path)) for path in assignment.solution.glob("*.py")]
    defined = {name.rpartition(".")[2] for names in code for name in names}
    for paragraph in text.split("\n\n"):
        listed = _LISTED.findall(paragraph)
        if 2 * len({*listed} & {*assignment.manifest.functions}) >= len(listed):
            for name in (name for name in listed if name not in defined):
                yield f"{readme} lists {name}, which the solution does not define. Take it out."
    whole = points.automatic + points.manual
    stated = [(float(number), bool(words)) for words, number in _POINTS.findall(text)]
    most, is_total = max(stated, default=(0, False))
    is_wrong = most not in (whole, points.automatic, points.public, points.hidden, points.manual)
    if most > whole or (is_wrong and is_total and most > whole / 2):
        yield f"{readme} speaks of {most:g} points, but {MANIFEST} comes to {whole:g}. Mend one."
