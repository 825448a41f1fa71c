"""Finds an assignment's files in a submission, however it was packed and named."""

import contextlib
import io
import re
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from autograder.course.layout import Assignment
from autograder.engine.filetree import MAX_ZIP_BYTES, FileTree, Refused, folder_tree, zip_tree
from autograder.engine.text import listing
from autograder.errors import UsageError
from autograder.sandbox.protocol import Source

MAX_SOURCE_BYTES = 1_000_000
MAX_TOTAL_BYTES = 5_000_000
# What browsers, Canvas and file managers add to the name of a second copy.
_COPY_MARK = r"(?:[ _-]{0,3}(?:\(\d{1,3}\)|\d{1,3}|copy)){1,4}"
_BY_CONTENT = 3  # a likeness below that of any name


@dataclass
class Submission:
    """Source code only. Nothing in it is on the grader's import path."""

    modules: dict[str, tuple[Source, ...]] = field(default_factory=dict)
    paths: dict[str, str] = field(default_factory=dict)  # required file to where it was found
    problems: dict[str, str] = field(default_factory=dict)  # required file to why it was not
    notes: list[str] = field(default_factory=list)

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
        raise UsageError(f"There is no {path}. Give a folder, a .py file or a zip.")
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
        finder.add_helpers(path, submission.modules)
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
    return path.name.lower().endswith((".py", ".py.txt"))


class _Finder:
    def __init__(self, tree: FileTree, assignment: Assignment, only: PurePosixPath | None) -> None:
        self.tree, self.assignment = tree, assignment
        self.code = [path for path in tree.openers if _is_code(path)]
        self.candidates = [only] if only in tree.openers else [] if only else self.code
        self.contents: dict[PurePosixPath, bytes] = {}
        self.bytes_read = 0

    def read(self, path: PurePosixPath) -> bytes:
        if path not in self.contents:
            if self.bytes_read > MAX_TOTAL_BYTES:
                raise Refused(
                    f"The submission has more than {MAX_TOTAL_BYTES:,} bytes of code. "
                    "Send only your own."
                )
            self.bytes_read += MAX_SOURCE_BYTES  # stays counted if the file is refused
            self.contents[path] = self.tree.read(path, MAX_SOURCE_BYTES)
            self.bytes_read += len(self.contents[path]) - MAX_SOURCE_BYTES
        return self.contents[path]

    def sources(self, path: PurePosixPath) -> tuple[Source, ...]:
        label = path.name if path.name != "__init__.py" else "/".join(path.parts[-2:])
        return (Source(label, self.read(path)),)

    def choose(self, file: str) -> PurePosixPath:
        ranks = {p: rank for p in self.candidates if (rank := self._rank_by_name(p, file))}
        if not ranks:
            ranks = self._ranks_by_content(file)
        if not ranks:
            raise Refused(f"{file} is not in the submission. Add it, under that name.")
        best, *others = sorted(ranks, key=ranks.__getitem__)
        differing = [path for path in others if self._differs(path, best)]
        if ties := [str(path) for path in differing if ranks[path] == ranks[best]]:
            raise Refused(
                f"{listing([str(best), *ties[:4]])} could each be your {file}. "
                "Keep the one that you want graded, and remove the rest."
            )
        if rivals := [str(p) for p in differing if ranks[p][0] == ranks[best][0]]:
            self.tree.note(f"{best} was graded, and not {listing(rivals[:4], 'or')}.")
        elif ranks[best][1] == _BY_CONTENT:
            self.tree.note(f"There is no {file}, so its functions were taken from {best}.")
        return best

    def _differs(self, path: PurePosixPath, best: PurePosixPath) -> bool:
        try:
            return self.read(path).splitlines() != self.read(best).splitlines()
        except Refused:
            return True

    def _rank(self, path: PurePosixPath, likeness: int) -> tuple[int, ...]:
        """Lower is better. A course's student/ folder holds a folder for each assignment."""
        parts = path.parts[:-1]
        elsewhere = any(
            part != self.assignment.name
            and (self.assignment.course / "assignments" / part).is_dir()
            for part in parts
        )
        return (elsewhere, likeness, len(parts))

    def _rank_by_name(self, path: PurePosixPath, file: str) -> tuple[int, ...] | None:
        words = "[ _-]?".join(map(re.escape, file.removesuffix(".py").split("_")))
        pattern = rf"(copy of )?{words}({_COPY_MARK})?(\.py|\.txt)*"
        if not (match := re.fullmatch(pattern, path.name, re.IGNORECASE)):
            return None
        return self._rank(path, 0 if path.name == file else 2 if match[1] or match[2] else 1)

    def _ranks_by_content(self, file: str) -> dict[PurePosixPath, tuple[int, ...]]:
        names = "|".join(self.assignment.manifest.files[file])
        definition = re.compile(rf"^(?:\ufeff)?def ({names})\(", re.MULTILINE)
        ranks = {}
        for path in sorted(self.candidates, key=lambda path: len(path.parts))[:200]:
            with contextlib.suppress(Refused):
                found = set(definition.findall(self.read(path).decode(errors="replace")))
                if 2 * len(found) > len(self.assignment.manifest.files[file]):
                    ranks[path] = self._rank(path, _BY_CONTENT)
        return ranks

    def add_helpers(self, start: PurePosixPath, modules: dict[str, tuple[Source, ...]]) -> None:
        """Adds the modules beside `start` that it names, and those that they name."""
        beside = {}
        for path in self.code:
            if path.suffix == ".py" and path.is_relative_to(start.parent):
                parts = path.relative_to(start.parent).with_suffix("").parts
                beside[".".join(parts).removesuffix(".__init__")] = path
        words: set[str] = set()
        waiting = [self.sources(start)]
        while waiting:
            for source in waiting.pop():
                words.update(re.findall(r"\w+", source.code.decode(errors="replace")))
            for name in list(beside):
                if name not in modules and words.issuperset(name.split(".")):
                    try:
                        modules[name] = self.sources(beside.pop(name))
                        waiting.append(modules[name])
                    except Refused as refusal:
                        self.tree.note(str(refusal))
