"""Finds an assignment's files in a submission, however it was packed and named."""

import io
import itertools
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from autograder.course.layout import Assignment, assignment_names
from autograder.engine.filetree import MAX_ZIP_BYTES, FileTree, Refused, folder_tree, zip_tree
from autograder.engine.notebooks import MAX_NOTEBOOK_BYTES, read_cells
from autograder.engine.scanning import definitions, imported_names
from autograder.engine.text import listing
from autograder.errors import UsageError
from autograder.sandbox.protocol import Source

MAX_SOURCE_BYTES = 1_000_000
MAX_TOTAL_BYTES = 5_000_000
MAX_TOTAL_NOTEBOOK_BYTES = 200_000_000
# What browsers, Canvas and file managers add to the name of a second copy.
_COPY_MARK = r"(?:[ _-]{0,3}(?:\(\d{1,3}\)|\d{1,3}|copy)){1,4}"
_BY_CONTENT = 4  # a likeness below that of any name
_MAX_SEARCHED = 200

Sources = tuple[Source, ...]


class _Rank(NamedTuple):
    """Lower is better."""

    elsewhere: bool  # a course's student/ folder holds a folder for each assignment
    idleness: int
    likeness: int
    depth: int


@dataclass
class Submission:
    """Source code only. Nothing in it is on the grader's import path."""

    modules: dict[str, Sources] = field(default_factory=dict)
    paths: dict[str, str] = field(default_factory=dict)  # required file to where it was found
    problems: dict[str, str] = field(default_factory=dict)  # required file to why it was not
    notes: list[str] = field(default_factory=list)
    skips_experiments: bool = False  # from the start, and not only once one has been slow

    @classmethod
    def of_sources(cls, sources: dict[str, str]) -> "Submission":
        modules = {name: (Source(f"{name}.py", text.encode()),) for name, text in sources.items()}
        return cls(dict(modules))

    @classmethod
    def refused(cls, assignment: Assignment, reason: str) -> "Submission":
        return cls(problems=dict.fromkeys(assignment.manifest.files, reason))


def read_submission(path: Path, assignment: Assignment) -> Submission:
    """A folder, a zip, or one file with whatever it imports from beside it."""
    if not path.exists():
        raise UsageError(f"There is no {path}. Give a folder, a .py file, a notebook or a zip.")
    try:
        if path.is_dir():
            return gather(folder_tree(path), assignment)
        if path.suffix.lower() == ".zip":
            return gather(zip_tree(path, path.name), assignment)
        tree = folder_tree(path.resolve().parent, max_depth=0)
        return gather(tree, assignment, only=PurePosixPath(path.resolve().name))
    except Refused as refusal:
        return Submission.refused(assignment, str(refusal))


def gather(tree: FileTree, assignment: Assignment, only: PurePosixPath | None = None) -> Submission:
    """Raises Refused if the submission as a whole is past a limit."""
    if only is None:
        tree = _unwrapped(tree)
    finder = _Finder(tree, assignment, only)
    submission = Submission(notes=tree.notes)
    chosen = {}
    for file in assignment.manifest.files:
        try:
            path = finder.choose(file)
            submission.modules[file.removesuffix(".py")] = finder.sources(path)
            submission.paths[file] = str(path)
            chosen[file] = path
        except Refused as refusal:
            submission.problems[file] = str(refusal)
    for path in chosen.values():
        finder.add_helpers(finder.sources(path), path.parent, submission.modules)
    return submission


def submission_of_cells(cells: Sources, folder: Path, assignment: Assignment) -> Submission:
    """What a running kernel has been given, with what that imports from `folder`."""
    files = assignment.manifest.files
    submission = Submission(
        {file.removesuffix(".py"): cells for file in files},
        dict.fromkeys(files, "this notebook"),
        skips_experiments=True,
    )
    try:
        finder = _Finder(folder_tree(folder, max_depth=1), assignment, None)
        finder.add_helpers(cells, PurePosixPath(), submission.modules)
    except Refused as refusal:
        submission.notes.append(f"No file beside the notebook could be imported. {refusal}")
    return submission


def _unwrapped(tree: FileTree) -> FileTree:
    """A folder that holds a zip and no code stands for that zip."""
    zips = [path for path in tree.openers if path.suffix.lower() == ".zip"]
    if not zips or any(map(_is_code, tree.openers)):
        return tree
    if len(zips) > 1:
        raise Refused(f"There are several zips: {listing([str(z) for z in zips[:5]])}. Keep one.")
    return zip_tree(io.BytesIO(tree.read(zips[0], MAX_ZIP_BYTES)), str(zips[0]))


def _is_code(path: PurePosixPath) -> bool:
    return path.name.lower().endswith((".py", ".py.txt")) or _is_notebook(path)


def _is_notebook(path: PurePosixPath) -> bool:
    return path.name.lower().endswith((".ipynb", ".ipynb.txt", ".ipynb.json"))


class _Finder:
    def __init__(self, tree: FileTree, assignment: Assignment, only: PurePosixPath | None) -> None:
        self.tree, self.assignment = tree, assignment
        self.code = sorted(filter(_is_code, tree.openers), key=lambda p: (len(p.parts), p))
        self.candidates = [only] if only in tree.openers else [] if only else self.code
        self.notebooks = list(filter(_is_notebook, self.candidates))[:_MAX_SEARCHED]
        self._contents: dict[PurePosixPath, Sources | Refused] = {}
        self._definitions: dict[PurePosixPath, dict[str, bool]] = {}
        self._code_bytes = self._notebook_bytes = 0

    def sources(self, path: PurePosixPath) -> Sources:
        if path not in self._contents:
            try:
                self._contents[path] = self._read(path)
            except Refused as refusal:
                self._contents[path] = Refused(str(refusal))  # without the frames that hold bytes
        if isinstance(content := self._contents[path], Refused):
            raise Refused(str(content))
        return content

    def _read(self, path: PurePosixPath) -> Sources:
        """Each limit is counted in advance, and stays counted if the file is refused."""
        if not _is_notebook(path):
            self._require_room(self._code_bytes, MAX_TOTAL_BYTES, "code")
            self._code_bytes += MAX_SOURCE_BYTES
            code = self.tree.read(path, MAX_SOURCE_BYTES)
            self._code_bytes += len(code) - MAX_SOURCE_BYTES
            label = path.name if path.name != "__init__.py" else "/".join(path.parts[-2:])
            return (Source(label, code),)
        self._require_room(self._code_bytes, MAX_TOTAL_BYTES, "code")
        self._require_room(self._notebook_bytes, MAX_TOTAL_NOTEBOOK_BYTES, "notebooks")
        self._notebook_bytes += MAX_NOTEBOOK_BYTES
        content = self.tree.read(path, MAX_NOTEBOOK_BYTES)
        self._notebook_bytes += len(content) - MAX_NOTEBOOK_BYTES
        cells = read_cells(content, path.name, MAX_SOURCE_BYTES)
        self._code_bytes += sum(len(cell.code) + len(cell.label) for cell in cells)
        return cells

    def _require_room(self, used: int, limit: int, what: str) -> None:
        if used > limit:
            raise Refused(
                f"The submission has more than {limit:,} bytes of {what}. Send only your own."
            )

    def _functions(self, path: PurePosixPath, names: list[str]) -> dict[str, bool]:
        """Those of `names` that the file defines, each with whether it is more than a stub."""
        if path not in self._definitions:
            try:
                self._definitions[path] = definitions(self.sources(path))
            except Refused as refusal:
                self._definitions[path] = {}
                if _is_notebook(path):
                    self.tree.note(str(refusal))
        return {n: self._definitions[path][n] for n in names if n in self._definitions[path]}

    def _written(self, path: PurePosixPath, names: list[str]) -> set[str]:
        return {name for name, is_written in self._functions(path, names).items() if is_written}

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
        elif ranks[best].likeness == _BY_CONTENT and not _is_notebook(best):
            self.tree.note(f"The functions of {file} were taken from {best}.")
        return best

    def _likenesses(self, file: str) -> dict[PurePosixPath, int]:
        """The files that could be this one. Lower is more like it."""
        names = self.assignment.manifest.files[file]
        scripts = [path for path in self.candidates if not _is_notebook(path)]
        found = {p: like for p in scripts if (like := _likeness(p, file)) is not None}
        for path in self.notebooks:
            if self._functions(path, names):
                is_named = path.stem.lower() in (self.assignment.name, file.removesuffix(".py"))
                found[path] = _BY_CONTENT - is_named
        others = [path for path in scripts if path not in found][:_MAX_SEARCHED]
        if others and all(self._idleness(path, names) >= 2 for path in found):
            for path in others:
                if 2 * len(self._functions(path, names)) > len(names):
                    found[path] = _BY_CONTENT
        return found

    def _rank(self, path: PurePosixPath, file: str, likeness: int) -> _Rank:
        others = set(assignment_names(self.assignment.course)) - {self.assignment.name}
        idleness = self._idleness(path, self.assignment.manifest.files[file])
        return _Rank(not others.isdisjoint(path.parts[:-1]), idleness, likeness, len(path.parts))

    def _idleness(self, path: PurePosixPath, names: list[str]) -> int:
        """0 for work, 1 for work that a notebook has taken further, 2 or 3 for stubs alone."""
        functions, written = self._functions(path, names), self._written(path, names)
        if functions and not written:
            return 2 if self._written(path, self.assignment.manifest.functions) else 3
        if _is_notebook(path) or len(written) < len(functions):
            return int(any(self._written(n, names) > written for n in self.notebooks))
        return 0

    def _differs(self, path: PurePosixPath, best: PurePosixPath) -> bool:
        try:
            first, second = ([s.code.splitlines() for s in self.sources(p)] for p in (path, best))
        except Refused:
            return True
        return first != second

    def add_helpers(
        self, sources: Sources, folder: PurePosixPath, modules: dict[str, Sources]
    ) -> None:
        """Adds the modules that `sources` name, and those that they name."""
        scripts = {
            ".".join(path.with_suffix("").parts).removesuffix(".__init__"): path
            for path in self.code
            if path.suffix == ".py"
        }
        prefix = "".join(f"{part}." for part in folder.parts)
        beside = {n.removeprefix(prefix): p for n, p in scripts.items() if n.startswith(prefix)}
        beside = {n: p for n, p in beside.items() if n.partition(".")[0] != "autograder"}
        by_last_name = {n.rpartition(".")[2]: p for n, p in [*reversed(scripts.items())]}
        by_last_name |= {name: path for name, path in beside.items() if "." not in name}
        libraries = {*sys.stdlib_module_names, *self.assignment.manifest.packages, "autograder"}
        taken = libraries | beside.keys()
        words: set[str] = set()
        waiting, seen = [sources], {id(sources)}
        while waiting and len(modules) < _MAX_SEARCHED:
            named = {}
            for source in waiting.pop():
                words.update(re.findall(r"\w+", source.code.decode(errors="replace")))
                # As when an editor or sys.path let it import from another folder.
                for name in itertools.islice(imported_names(source), _MAX_SEARCHED):
                    path = by_last_name.get(name.rpartition(".")[2])
                    if path and name.partition(".")[0] not in taken:
                        named[name] = path
            named |= {n: path for n, path in beside.items() if words.issuperset(n.split("."))}
            for name in sorted(named.keys() - modules.keys()):
                try:
                    modules[name] = self.sources(named[name])
                except Refused as refusal:
                    self.tree.note(str(refusal))
                    continue
                if id(modules[name]) not in seen:
                    seen.add(id(modules[name]))
                    waiting.append(modules[name])


def _likeness(path: PurePosixPath, file: str) -> int | None:
    words = "[ _-]?".join(map(re.escape, file.removesuffix(".py").split("_")))
    pattern = rf"(copy of )?{words}({_COPY_MARK})?(\.py|\.txt)*"
    if not (match := re.fullmatch(pattern, path.name, re.IGNORECASE)):
        return None
    return 0 if path.name == file else 2 if match[1] or match[2] else 1
