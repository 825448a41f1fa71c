"""The folder in which a ported suite runs, laid out like Gradescope's /autograder/source.

The submission has a folder of its own. What it writes there is copied here. It is sent what a test
writes outside the temporary folder, and what a test names to it.
"""

import os
import posixpath
import re
from collections.abc import Collection
from pathlib import Path, PurePath
from typing import Any

from autograder.engine.submission.submission import Submission
from autograder.sandbox.shared_folder import SharedFolder

TEMPORARY = "_temporary"
_GRADESCOPE = re.compile(rb"/autograder/(source|submission)\b")
# Of a submission's other files, a test finds only these: a library might obey any other.
_DATA = (".txt", ".md", ".csv", ".tsv", ".json", ".pdf", ".png", ".jpg", ".ipynb", ".npy", ".out")
_CODE = (".py", ".pyc", ".pyw", ".so", ".pyd", ".dll", ".pth")


class Stage:
    def __init__(
        self,
        root: Path,
        suite: dict[str, bytes],
        tests: str,
        submission: Submission,
        provided: dict[str, bytes],
        sendable: Collection[str] | None,
    ) -> None:
        """`tests` is the suite's folder of tests. `sendable` is None while it is being recorded."""
        self.root, self.tests, self._sendable = root, tests, sendable
        self.folder = SharedFolder(str(root))
        here = root.as_posix().encode()
        self.own = provided | {
            name: _GRADESCOPE.sub(lambda _: here, content) if name.endswith(".py") else content
            for name, content in suite.items()
        }
        # Some suites are run from their own folder, and some from the one above.
        self._origins = {name: name for name in suite}
        for name in suite:
            if not name.endswith(".py") and (short := name.removeprefix(f"{tests}/")) != name:
                self.own.setdefault(short, suite[name])
                self._origins.setdefault(short, name)
        self.submitted = _as_named(submission)
        shown = {
            name: content
            for name, content in self.submitted.items()
            if name in submission.paths or name.lower().endswith(_DATA)
        }
        SharedFolder(str(root)).apply({TEMPORARY: True, **shown, **self.own})
        self.text = b"\n".join(self.own[name] for name in self.own if name.endswith(".py"))
        self.used: set[str] = set()  # the suite's files that were opened or sent
        self.sent: set[str] = set()

    def note_opened(self, path: Any) -> str | None:
        if (name := self.folder.name_of(path)) in self._origins:
            self.used.add(self._origins[name])
        return name

    def note_written(self, path: Any) -> None:
        name = self.folder.name_of(path)
        if name and (self.folder.is_watched(name) or not name.startswith(f"{TEMPORARY}/")):
            self.folder.touch(name)

    def named(self, value: Any, working_folder: str, workers_root: str) -> Any:
        """A test passes this value. If it is the path of a file here, the file goes with it."""
        if not isinstance(value, str | PurePath) or len(text := str(value)) > 500:
            return value
        is_here = text.startswith(self.folder.root)
        path = os.path.join(working_folder, text.strip())  # it may be a typed line
        if (is_here or os.path.exists(path)) and (name := self.folder.name_of(path)):
            self._send(name)
        return type(value)(text.replace(self.folder.root, workers_root)) if is_here else value

    def _send(self, name: str) -> None:
        path = self.root / name
        if path.is_dir() and name != TEMPORARY:
            for inner in path.iterdir():
                self._send(f"{name}/{inner.name}")
        elif not path.exists():
            self.folder.watch(posixpath.dirname(name) or name)  # for the submission to write in
        if origin := self._origins.get(name):
            # The name may have come from the submission, so the record decides.
            if name.endswith(_CODE) or not (self._sendable is None or origin in self._sendable):
                return
            self.used.add(origin)
            self.sent.add(origin)
        elif name in self.own or (name in self.submitted and path.is_file()):
            return  # it has its own copy
        self.folder.watch(name)

    def receive(self, name: str, content: bytes | bool) -> None:
        """A change that the submission made. It cannot replace the suite's files, or add code."""
        is_sound = self.folder.name_of(self.root / name) == name and "/." not in f"/{name}"
        is_ours = name in self.own or name.startswith(f"{TEMPORARY}/")
        may_change = not is_ours or any(
            self.folder.is_watched(each.as_posix())
            for each in [PurePath(name), *PurePath(name).parents[:-2]]
        )
        if is_sound and may_change and not name.lower().endswith(_CODE):
            self.folder.apply({name: content})
            self.own.pop(name, None)

    def missing(self, paths: list[str], base: str = ".") -> list[str]:
        """Takes the place of gradescope-utils' `check_submitted_files`."""
        names = (self.folder.name_of(self.root / base / path) for path in paths)
        return [path for path, name in zip(paths, names, strict=True) if name not in self.submitted]


def _as_named(submission: Submission) -> dict[str, bytes]:
    """Its files by their paths from its code's folder, the graded ones under their right names."""
    home = posixpath.dirname(next(iter(submission.paths.values()), ""))
    files = {path.removeprefix(f"{home}/"): content for path, content in submission.files.items()}
    for file, path in submission.paths.items():
        cells = submission.notebooks.get(path)
        files[file] = b"\n".join(cell.code for cell in cells) if cells else submission.files[path]
    return dict.fromkeys(submission.left_out, b"") | files
