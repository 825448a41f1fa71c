"""A notebook's code cells as they were typed. A worker reads their magics."""

import json
from typing import Any

from autograder.engine.submission.file_tree import Refused
from autograder.sandbox.protocol import Source

MAX_NOTEBOOK_BYTES = 100_000_000  # as much as Gradescope takes
MAX_VALUES = 5_000_000  # each costs far more memory than its bytes in the file
MAX_CELLS = 5000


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
    return tuple(Source(f"{name[-80:]}, cell {n}", code) for n, code in cells.items())


def _without_outputs(node: dict[str, Any]) -> dict[str, Any]:
    return {key: node[key] for key in ("cells", "cell_type", "source") if key in node}
