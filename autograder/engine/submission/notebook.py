"""A notebook's code cells as plain Python, with every line where it was."""

import json
import re
import textwrap
from typing import Any

from autograder.engine.submission.definitions import logical_lines
from autograder.engine.submission.file_tree import Refused
from autograder.sandbox.protocol import Source

MAX_NOTEBOOK_BYTES = 100_000_000  # as much as Gradescope takes
MAX_VALUES = 5_000_000  # each costs far more memory than its bytes in the file
MAX_CELLS = 5000

# `%magic`, `!shell`, `files = !ls`, `?name` and `name?`.
_MAGIC = re.compile(
    r"([ \t]*)(?:(?:\w[\w., ]{0,99}=[ \t]*)?[%!]|\?|[\w.*]+\?\??[ \t]*$)(?:\\\n|.)*\n?",
    re.MULTILINE,
)
_CELL_MAGIC = re.compile(r"\s*%%(\w*)(.*)")
_HOLD_PYTHON = {"time", "capture", "prun"}


def read_cells(content: bytes, name: str, max_code_bytes: int) -> tuple[Source, ...]:
    """Cells are numbered from the top, text cells included."""
    if sum(map(content.count, (b",", b"[", b"{"))) > MAX_VALUES:
        raise Refused(f"{name} holds too much output. Clear its outputs, and save it again.")
    try:
        notebook = json.loads(content, object_hook=_without_outputs)
        cells = {
            number: "".join(cell["source"]).encode(errors="replace")
            for number, cell in enumerate(notebook["cells"], 1)
            if cell["cell_type"] == "code"
        }
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise Refused(
            f"{name} is not a notebook that can be read. Save it again from Jupyter or Colab."
        ) from error
    if len(cells) > MAX_CELLS or sum(map(len, cells.values())) > max_code_bytes:
        raise Refused(
            f"{name} has more than {MAX_CELLS:,} cells or {max_code_bytes:,} bytes of code. "
            "Make it smaller."
        )
    # The worker's reports cut a label short, and the cell's number must survive that.
    return tuple(cell_source(f"{name[-80:]}, cell {n}", code.decode()) for n, code in cells.items())


def _without_outputs(node: dict[str, Any]) -> dict[str, Any]:
    return {key: node[key] for key in ("cells", "cell_type", "source") if key in node}


def cell_source(label: str, text: str) -> Source:
    text = text.replace("\r\n", "\n")
    if magic := _CELL_MAGIC.match(text):
        saves_python = magic[1] in ("writefile", "file") and magic[2].strip().endswith(".py")
        if not (saves_python or magic[1] in _HOLD_PYTHON):
            return Source(label, b"", is_cell=True)
    if text.lstrip("\n").startswith((" ", "\t")):  # IPython forgives a cell that is all indented
        text = textwrap.dedent(text)
    code = "".join(map(_without_magic, logical_lines(text, _MAGIC.match)))
    return Source(label, code.encode(errors="replace"), is_cell=True)


def _without_magic(line: str) -> str:
    magic = _MAGIC.match(line)
    return f"{magic[1]}pass" + "\n" * line.count("\n") if magic else line
