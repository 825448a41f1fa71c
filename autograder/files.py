"""Writing files so that an interruption leaves the old one or the new one, never half of each."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from autograder.errors import UsageError


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def write_atomically(path: Path, content: str | bytes | Iterable[str]) -> None:
    """Text that comes in pieces is written piece by piece."""
    pieces = [content] if isinstance(content, str | bytes) else content

    def write(target: Path) -> None:
        with target.open("wb") as file:
            file.writelines(p.encode() if isinstance(p, str) else p for p in pieces)

    draft = path.with_name(f".{path.name[:100]}.{os.getpid()}.draft")
    try:
        if path.is_char_device() or path.is_fifo():  # such as /dev/stdout: not ours to replace
            write(path)
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            write(draft)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}. Choose another path.") from error
