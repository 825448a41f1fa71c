"""A working folder of which two processes each have a copy. Changes to files cross as data."""

import contextlib
import os
import stat
import sys
from pathlib import Path
from typing import Any

Changes = dict[str, bytes | bool]  # a file's content, True for a folder, False for what is gone
MAX_FILE_BYTES = 15_000_000
_WRITES = os.O_WRONLY | os.O_RDWR


def paths_written(event: str, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    """By what Python's audit hook was told of."""
    if event == "open":
        return arguments[:1] if arguments[2] & _WRITES else ()
    if event in ("os.mkdir", "os.remove", "os.rmdir", "sqlite3.connect"):
        return arguments[:1]
    return arguments[:2] if event == "os.rename" else ()


class SharedFolder:
    def __init__(self, root: str) -> None:
        self.root = os.path.join(root, "")
        self._stamps: dict[str, Any] = {}  # of each watched path, as the other side has it

    def name_of(self, path: Any) -> str | None:
        """Its path from the root, if it lies below."""
        if not isinstance(path, str | os.PathLike):
            return None
        full = os.path.abspath(path)
        is_inside = full.startswith(self.root) and "__pycache__" not in full
        return full.removeprefix(self.root).replace(os.sep, "/") if is_inside else None

    def watch(self, name: str) -> None:
        self._stamps.setdefault(name, "unsent")

    def is_watched(self, name: str) -> bool:
        return name in self._stamps

    def watch_all_writes(self) -> None:
        def hook(event: str, arguments: tuple[Any, ...]) -> None:
            for path in paths_written(event, arguments):
                if name := self.name_of(path):
                    self.touch(name)

        sys.addaudithook(hook)

    def touch(self, name: str) -> None:
        """Two writes within one tick of the clock leave the same stamp."""
        self._stamps[name] = "unsent"

    def changes(self) -> Changes:
        found: Changes = {}
        for name, before in list(self._stamps.items()):
            if (now := self._stamp(name)) != before:
                self._stamps[name] = now
                found[name] = now if type(now) is bool else Path(self.root, name).read_bytes()
            if now is False:
                del self._stamps[name]
        return found

    def _stamp(self, name: str) -> Any:
        try:
            status = os.lstat(self.root + name)
        except (OSError, ValueError):
            return False
        if stat.S_ISREG(status.st_mode) and status.st_size <= MAX_FILE_BYTES:
            return status.st_mtime_ns, status.st_size
        return stat.S_ISDIR(status.st_mode)

    def apply(self, changes: Changes) -> None:
        for name, content in changes.items():
            path = Path(self.root, name)
            with contextlib.suppress(OSError):  # as where this side has a folder of that name
                if content is False:
                    path.rmdir() if path.is_dir() else path.unlink()
                elif content is True:
                    path.mkdir(parents=True, exist_ok=True)
                else:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(content)
            self._stamps[name] = self._stamp(name)
