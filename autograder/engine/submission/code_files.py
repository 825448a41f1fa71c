"""The scripts and notebooks in a submission, each read once and within the limits on size."""

from pathlib import PurePosixPath

from autograder.engine.submission.file_tree import FileTree, Refused
from autograder.engine.submission.notebook import MAX_NOTEBOOK_BYTES, read_cells
from autograder.sandbox.protocol import Source

MAX_SOURCE_BYTES = 1_000_000
MAX_TOTAL_BYTES = 5_000_000
MAX_TOTAL_NOTEBOOK_BYTES = 200_000_000
MAX_SEARCHED = 200

Sources = tuple[Source, ...]


def is_code(path: PurePosixPath) -> bool:
    is_script = path.name.lower().endswith((".py", ".py.txt"))
    return (is_script or is_notebook(path)) and not path.name.startswith(".")


def is_notebook(path: PurePosixPath) -> bool:
    return path.name.lower().endswith((".ipynb", ".ipynb.txt", ".ipynb.json"))


class CodeFiles:
    def __init__(self, tree: FileTree) -> None:
        self.tree = tree
        self.paths = sorted(filter(is_code, tree.openers), key=lambda p: (len(p.parts), p))
        self._contents: dict[PurePosixPath, Sources | Refused] = {}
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
        if not is_notebook(path):
            self._require_room(self._code_bytes, MAX_TOTAL_BYTES, "code")
            self._code_bytes += MAX_SOURCE_BYTES
            code = self.tree.read(path, MAX_SOURCE_BYTES)
            self._code_bytes += len(code) - MAX_SOURCE_BYTES
            return (Source(path.name, code),)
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
