"""Decides which of a submission's files stands for each one that the assignment asks for."""

import functools
import re
from pathlib import PurePosixPath
from typing import NamedTuple

from autograder.course.layout import Assignment, assignment_names
from autograder.engine.submission.code_files import MAX_SEARCHED, CodeFiles, is_notebook
from autograder.engine.submission.definitions import definitions
from autograder.engine.submission.file_tree import Refused
from autograder.engine.text import listing

# What browsers, Canvas and file managers add to the name of a second copy.
_COPY_MARK = r"(?:[ _-]{0,3}(?:\(\d{1,3}\)|\d{1,3}|copy)){1,4}"
_BY_CONTENT = 4  # a likeness below that of any name


class _Rank(NamedTuple):
    """Lower is better."""

    elsewhere: bool  # a course's student/ folder holds a folder for each assignment
    idleness: int
    likeness: int
    depth: int


class Chooser:
    def __init__(self, code: CodeFiles, assignment: Assignment, only: PurePosixPath | None) -> None:
        self.tree, self.sources, self.assignment = code.tree, code.sources, assignment
        self.candidates = [only] if only in code.tree.openers else [] if only else code.paths
        provided = {PurePosixPath(entry).name for entry in assignment.manifest.provided}
        self.candidates = [path for path in self.candidates if path.name not in provided]
        self.notebooks = list(filter(is_notebook, self.candidates))[:MAX_SEARCHED]
        self._definitions: dict[PurePosixPath, dict[str, bool]] = {}
        self._names = functools.cache(self._telling_names)

    def _defined(self, path: PurePosixPath) -> dict[str, bool]:
        if path not in self._definitions:
            try:
                self._definitions[path] = definitions(self.sources(path))
            except Refused as refusal:
                self._definitions[path] = {}
                if is_notebook(path):
                    self.tree.note(str(refusal))
        return self._definitions[path]

    def _functions(self, path: PurePosixPath, names: list[str]) -> dict[str, bool]:
        """Those of `names` that the file defines, each with whether it is more than a stub."""
        defined = self._defined(path)
        return {name: defined[name] for name in names if name in defined}

    def _telling_names(self, file: str) -> list[str]:
        """A class is known by the methods that are stubs in some copy, as the rest may be given."""
        listed = self.assignment.manifest.files[file]
        copies = [p for p in self.candidates if _likeness(p, file) is not None][:MAX_SEARCHED]
        defined = (self._defined(path) for path in [*copies, *self.notebooks])
        stubs = {name for found in defined for name in found if not found[name]}
        return [n for top in listed for n in [s for s in stubs if s.startswith(f"{top}.")] or [top]]

    def _written(self, path: PurePosixPath, names: list[str]) -> set[str]:
        return {name for name, is_written in self._functions(path, names).items() if is_written}

    def has_any(self, file: str) -> bool:
        return bool(self._likenesses(file))

    def choose(self, file: str) -> PurePosixPath:
        likenesses = self._likenesses(file)
        if len(likenesses) == 1 and max(likenesses.values()) < _BY_CONTENT:
            return next(iter(likenesses))
        if not likenesses:
            for notebook in self.notebooks:
                self.sources(notebook)  # if one cannot be read, that is the likelier cause
            nor = ", and no notebook defines its functions" if self.notebooks else ""
            raise Refused(f"{file} is not in the submission{nor}. Add it, under that name.")
        ranks = {path: self._rank(path, file, like) for path, like in likenesses.items()}
        best, *others = sorted(ranks, key=ranks.__getitem__)
        differing = [path for path in others if self._differs(path, best)]
        if ties := [str(path) for path in differing if ranks[path] == ranks[best]]:
            raise Refused(
                f"{listing([str(best), *ties[:4]])} could each be your {file}. "
                "Keep the one that you want graded, and remove the rest."
            )
        rivals = [
            str(path)
            for path in differing
            if ranks[path].elsewhere == ranks[best].elsewhere and ranks[path].idleness < 2
        ]
        if rivals:
            role = "" if best.name == file else f" for {file}"
            self.tree.note(f"{best} was graded{role}, and not {listing(rivals[:4], 'or')}.")
        elif ranks[best].likeness == _BY_CONTENT and not is_notebook(best):
            self.tree.note(f"The functions of {file} were taken from {best}.")
        return best

    def _likenesses(self, file: str) -> dict[PurePosixPath, int]:
        """The files that could be this one. Lower is more like it."""
        names = self._names(file)
        scripts = [path for path in self.candidates if not is_notebook(path)]
        found = {p: like for p in scripts if (like := _likeness(p, file)) is not None}
        for path in self.notebooks:
            if self._functions(path, [*names, *self.assignment.manifest.files[file]]):
                is_named = path.stem.lower() in (self.assignment.name, file.removesuffix(".py"))
                found[path] = _BY_CONTENT - is_named
        others = [path for path in scripts if path not in found][:MAX_SEARCHED]
        if others and all(self._idleness(path, names) >= 2 for path in found):
            for path in others:
                if 2 * len(self._functions(path, names)) > len(names):
                    found[path] = _BY_CONTENT
        return found

    def _rank(self, path: PurePosixPath, file: str, likeness: int) -> _Rank:
        others = set(assignment_names(self.assignment.course)) - {self.assignment.name}
        idleness = self._idleness(path, self._names(file))
        return _Rank(not others.isdisjoint(path.parts[:-1]), idleness, likeness, len(path.parts))

    def _idleness(self, path: PurePosixPath, names: list[str]) -> int:
        """0 for work, 1 for work that a notebook has taken further, 2 or 3 for stubs alone."""
        functions, written = self._functions(path, names), self._written(path, names)
        if functions and not written:
            return 2 if self._written(path, self.assignment.manifest.functions) else 3
        if is_notebook(path) or len(written) < len(functions):
            return int(any(self._written(n, names) > written for n in self.notebooks))
        return 0

    def _differs(self, path: PurePosixPath, best: PurePosixPath) -> bool:
        try:
            first, second = ([s.code.splitlines() for s in self.sources(p)] for p in (path, best))
        except Refused:
            return True
        return first != second


def _likeness(path: PurePosixPath, file: str) -> int | None:
    words = "[ _-]?".join(map(re.escape, file.removesuffix(".py").split("_")))
    pattern = rf"(copy of )?{words}({_COPY_MARK})?(\.py|\.txt)*"
    if not (match := re.fullmatch(pattern, path.name, re.IGNORECASE)):
        return None
    return 0 if path.name == file else 2 if match[1] or match[2] else 1
