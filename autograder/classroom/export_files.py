"""An export's files and folders, which look the same whether it is zipped or unpacked."""

import contextlib
import functools
import os
import stat
import zipfile
from dataclasses import dataclass
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO

from autograder.engine.submission.file_tree import FileTree, folder_tree, members_tree
from autograder.errors import UsageError

_LITTER = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"}
_CODE = (".py", ".py.txt", ".ipynb")
_NAME_IS_UTF8 = 0x800


def is_code_name(name: str) -> bool:
    return name.lower().endswith(_CODE)


def _is_litter(name: str) -> bool:
    return name.startswith(".") or name in _LITTER


@dataclass(frozen=True)
class OnDisk:
    path: Path
    ignored: Path  # the batch's own output, which may lie among the submissions

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.path.lstat().st_mode)

    def children(self) -> list["Item"]:
        paths = sorted(p for p in self.path.iterdir() if p != self.ignored)
        return [OnDisk(path, self.ignored) for path in paths if not _is_litter(path.name)]

    def open(self) -> IO[bytes]:
        return self.path.open("rb")

    def tree(self, name: str | None = None) -> FileTree:
        """A folder's files, or this one file, under another name if one is given."""
        if self.is_folder:
            return folder_tree(self.path)
        tree = FileTree()
        if not stat.S_ISREG(self.path.lstat().st_mode):
            tree.note(f"{self.name} is a link or a special file, and was refused.")
        else:
            tree.add(PurePosixPath(name or self.name), self.open)
        return tree


@dataclass(frozen=True)
class InZip:
    archive: Path
    name: str
    members: list[tuple[str, zipfile.ZipInfo]]  # by their paths below this item
    is_folder: bool = True

    def children(self) -> list["Item"]:
        found: dict[tuple[str, bool], list[tuple[str, zipfile.ZipInfo]]] = {}
        for path, member in self.members:
            name, slash, below = path.partition("/")
            if name and not _is_litter(name):
                found.setdefault((name, bool(slash)), []).append((below, member))
        return [
            InZip(self.archive, name, found[name, is_folder], is_folder)
            for name, is_folder in sorted(found)
        ]

    def open(self) -> IO[bytes]:
        return _opened(self.archive, os.getpid()).open(self.members[-1][1])

    def tree(self, name: str | None = None) -> FileTree:
        members = self.members if self.is_folder else [(name or self.name, self.members[-1][1])]
        inside = [(path, member) for path, member in members if path]  # not the folder's own entry
        return members_tree(_opened(self.archive, os.getpid()), inside)


Item = OnDisk | InZip


@functools.cache
def _opened(path: Path, process: int) -> zipfile.ZipFile:
    """One for each process, as forks would share a position in the file."""
    return zipfile.ZipFile(path)


def open_export(path: Path, output: Path) -> tuple[Item, list[str]]:
    """The export's top folder, and a warning for each entry that was refused."""
    if path.is_dir():
        return OnDisk(path.resolve(), output.resolve()), []
    if not path.is_file():
        raise UsageError(f"There is no {path}. Give the export's zip or folder.")
    try:
        archive = _opened(path.resolve(), os.getpid())
    except OSError:
        raise
    except Exception as error:  # a damaged zip fails in many ways
        raise UsageError(
            f"{path} is not a readable zip ({error}). Download it again, or give its folder."
        ) from error
    members, warnings = [], []
    for member in archive.infolist():
        name = _name_of(member).replace("\\", "/")
        parts = [part for part in name.split("/") if part != "."]
        if PureWindowsPath(name).anchor or ".." in parts:
            warnings.append(f"The entry {name} points outside its folder, and was refused.")
        # One that starts in a submission's folder is kept for that submission's row to name.
        if not PureWindowsPath(name).anchor:
            members.append(("/".join(parts), member))
    return InZip(path.resolve(), path.stem, members), warnings


def _name_of(member: zipfile.ZipInfo) -> str:
    """macOS and Canvas write names in UTF-8 without setting the flag that says so."""
    if not member.flag_bits & _NAME_IS_UTF8:
        with contextlib.suppress(UnicodeError):
            return member.filename.encode("cp437").decode()
    return member.filename
