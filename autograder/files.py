"""Writing files so that an interruption leaves the old one or the new one, never half of each."""

import os
from pathlib import Path

from autograder.errors import UsageError


def write_atomically(path: Path, content: str | bytes) -> None:
    data = content.encode() if isinstance(content, str) else content
    draft = path.with_name(f".{path.name[:100]}.{os.getpid()}.draft")
    try:
        if path.is_char_device() or path.is_fifo():  # such as /dev/stdout: not ours to replace
            path.write_bytes(data)
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(data)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}. Choose another path.") from error
