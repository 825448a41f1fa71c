"""The files of a folder or a zip, listed within limits and read only on request."""

import errno
import functools
import os
import re
import stat
import zipfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO

MAX_FILES = 5000
MAX_DEPTH = 20
MAX_ZIP_BYTES = 200_000_000
_CLUTTER = {"__MACOSX", "__pycache__", "node_modules", "site-packages", "venv"}
_LITTER = re.compile(r"\.(_|#|DS_Store|.*\.(sw.|draft)$)")
# An environment may have any name, and may even be the folder that holds the student's code.
_ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}
_ENVIRONMENT_PARTS = {"bin", "dlls", "include", "lib", "lib64", "library", "scripts", "share"}
_MARK = re.compile(rf"(?<![^/])({'|'.join(_ENVIRONMENT_MARKS)})(/|$)")
_PART = re.compile(rf"(?<![^/])({'|'.join(_ENVIRONMENT_PARTS)})(/|$)", re.IGNORECASE)


class Refused(Exception):
    """A submission, or a file of one, is past a limit or cannot be read."""


@dataclass
class FileTree:
    openers: dict[PurePosixPath, Callable[[], IO[bytes]]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def add(self, path: PurePosixPath, opener: Callable[[], IO[bytes]]) -> None:
        if len(self.openers) >= MAX_FILES:
            raise Refused(
                f"The submission has more than {MAX_FILES:,} files. Send only your own code."
            )
        self.openers[path] = opener

    def read(self, path: PurePosixPath, limit: int) -> bytes:
        try:
            with self.openers[path]() as file:
                content = file.read(limit + 1)
        except Exception as error:  # a damaged zip fails in many ways
            _raise_if_the_machines(error)
            raise Refused(f"{path} cannot be read ({error}). Send it again.") from error
        if len(content) > limit:
            raise Refused(f"{path} is larger than the limit of {limit:,} bytes. Make it smaller.")
        return content

    def note(self, text: str) -> None:
        if len(self.notes) < 10 and text not in self.notes:
            self.notes.append(text)


def _raise_if_the_machines(error: Exception) -> None:
    """A failing disk is no student's doing. A damaged zip can ask for an impossible position."""
    if isinstance(error, MemoryError) or getattr(error, "errno", None) not in (None, errno.EINVAL):
        raise error


def is_clutter(name: str, is_file: bool = False) -> bool:
    """A hidden file may hold settings, but a hidden folder is some tool's."""
    return name in _CLUTTER or (name.startswith(".") and (not is_file or bool(_LITTER.match(name))))


def _open(path: str) -> IO[bytes]:
    return open(path, "rb")


def folder_tree(root: Path, max_depth: int = MAX_DEPTH, without: Iterable[Path] = ()) -> FileTree:
    """Links are never followed: one could point at the solution."""
    tree = FileTree()
    root, passed_over = root.resolve(), {str(path.resolve()) for path in without}
    folders = [PurePosixPath()]
    for folder in folders:
        entries = sorted(os.scandir(root / folder), key=lambda entry: entry.name)
        if any(entry.name in _ENVIRONMENT_MARKS for entry in entries):
            entries = [entry for entry in entries if entry.name.lower() not in _ENVIRONMENT_PARTS]
        for entry in entries:
            path = folder / entry.name
            if is_clutter(entry.name, not entry.is_dir()) or entry.path in passed_over:
                continue
            if entry.is_symlink():
                tree.note(f"{path} is a link, and was left out. Send the file itself.")
            elif entry.is_file():
                tree.add(path, functools.partial(_open, entry.path))
            elif entry.is_dir() and len(path.parts) <= max_depth:
                folders.append(path)
        if len(folders) > MAX_FILES:
            raise Refused(
                f"The submission has more than {MAX_FILES:,} folders. Send only your own code."
            )
    return tree


def zip_tree(file: Path | IO[bytes], name: str) -> FileTree:
    if isinstance(file, Path) and file.stat().st_size > MAX_ZIP_BYTES:
        raise Refused(f"{name} is larger than {MAX_ZIP_BYTES:,} bytes. Send only your own code.")
    try:
        archive = zipfile.ZipFile(file)
    except Exception as error:  # a damaged zip fails in many ways
        _raise_if_the_machines(error)
        raise Refused(f"{name} is not a readable zip ({error}). Zip it again.") from error
    return members_tree(archive, ((member.filename, member) for member in archive.infolist()))


def members_tree(
    archive: zipfile.ZipFile, members: Iterable[tuple[str, zipfile.ZipInfo]]
) -> FileTree:
    """Nothing is unpacked, so no entry can land outside a folder or fill a disk."""
    tree = FileTree()
    entries = [(name.replace("\\", "/"), member) for name, member in members]
    environments = {name[: mark.start()] for name, _ in entries if (mark := _MARK.search(name))}
    for name, member in entries:
        if any(name[: part.start()] in environments for part in _PART.finditer(name, 0, 1000)):
            continue
        path = PurePosixPath(name)
        if ".." in path.parts or PureWindowsPath(name).anchor:
            tree.note(f"The zip's entry {name} points outside the zip, and was refused.")
        elif (
            name.endswith("/")
            or any(map(is_clutter, path.parts[:-1]))
            or is_clutter(path.name, True)
        ):
            continue
        elif stat.S_ISLNK(member.external_attr >> 16):
            tree.note(f"The zip's entry {name} is a link, and was refused.")
        elif member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # The other methods inflate a whole block at once, whatever was asked for.
            tree.note(f"The zip's entry {name} was refused: zip it with ordinary compression.")
        elif member.file_size > MAX_ZIP_BYTES:
            tree.note(f"The zip's entry {name} is over {MAX_ZIP_BYTES:,} bytes, and was refused.")
        else:
            tree.add(path, functools.partial(archive.open, member))
    return tree
