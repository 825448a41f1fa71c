"""Lays a submission's folders out in the scratch folder, for code that opens or writes files."""

import contextlib
import os
import posixpath

from autograder.sandbox.protocol import Load


def lay_out(request: Load) -> dict[str, str]:
    """Works in the graded file's folder from now on. Returns each module's file, from there."""
    paths = {name: sources[0].path for name, sources in request.modules.items() if sources}
    folders = {posixpath.dirname(path) for path in [*paths.values(), *request.attachments]}
    home = posixpath.dirname(paths.get(request.module, ""))
    root = posixpath.commonpath([home, *folders])
    for folder in folders - {root}:
        with contextlib.suppress(OSError, ValueError):  # a zip may hold names that no disk can
            os.makedirs(_seen_from(root, folder), exist_ok=True)
    for path, content in request.attachments.items():
        with contextlib.suppress(OSError, ValueError), open(_seen_from(root, path), "wb") as file:
            file.write(content)
    if home != root:
        with contextlib.suppress(OSError, ValueError):
            os.chdir(_seen_from(root, home))
    return {name: _seen_from(home, path) for name, path in paths.items() if path}


def _seen_from(folder: str, path: str) -> str:
    """Never absolute: the scratch folder's name would make each run's messages differ."""
    return "./" + posixpath.relpath(f"/{path}", f"/{folder}")
