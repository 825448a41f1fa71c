"""Values as a student should read them."""

import reprlib
import unicodedata
from typing import Any

import numpy as np

from autograder.sandbox.codecs import cells
from autograder.sandbox.library_values import is_pandas, is_tensor
from autograder.sandbox.stand_in import StandIn


class _Short(reprlib.Repr):
    def repr1(self, x: Any, level: int) -> str:
        """Showing an object of the submission's must not call it."""
        return StandIn.__repr__(x) if issubclass(type(x), StandIn) else super().repr1(x, level)


_short = _Short()
_short.maxlist = _short.maxtuple = _short.maxdict = 12
_short.maxlevel = 5
_short.maxstring = _short.maxother = 60
MAX_SHOWN_LINES = 14


def number(value: float) -> str:
    return f"{value + 0.0:.7g}"


def brief(value: Any) -> str:
    """One short line."""
    if is_pandas(value):
        return f"a {type(value).__name__} of shape {value.shape}"
    if is_tensor(value):
        return f"tensor({brief(value.detach().numpy())})"
    if isinstance(value, np.ndarray):
        if cells(value.shape) > 24 or value.ndim == 0:
            return f"an array of shape {value.shape}" if value.ndim else brief(value.item())
        return "[" + ", ".join(brief(row) for row in value) + "]"
    if isinstance(value, float):
        return number(value)
    if isinstance(value, tuple) and 1 < len(value) <= 8:
        return "(" + ", ".join(map(brief, value))[:300] + ")"
    return _short.repr(value.item() if isinstance(value, np.generic) else value)[:300]


def describe(name: str, value: Any, max_lines: int | None = MAX_SHOWN_LINES) -> str:
    """An argument in full, as far as it fits. A type may say how, in a `describe` method."""
    if is_pandas(value):
        head, rows = brief(value), value.to_string(max_rows=max_lines).splitlines()
    elif is_tensor(value):
        return describe(name, value.detach().numpy(), max_lines).replace(" = ", " = tensor ", 1)
    elif type(value) is dict and any(type(item) in (dict, list) for item in value.values()):
        head, rows = (
            f"a dict of {len(value)}",
            [f"{brief(k)}: {brief(v)}" for k, v in value.items()],
        )
    elif hasattr(value, "describe"):
        head, *rows = value.describe().splitlines()
    elif isinstance(value, np.ndarray) and value.ndim > 1:
        head, rows = f"shape {value.shape}", [brief(row) for row in value]
    elif isinstance(value, list) and value and isinstance(value[0], tuple | list):
        head, rows = f"a list of {len(value)}", [brief(row) for row in value]
    else:
        head, rows = brief(value), []
    if max_lines is not None and len(rows) > max_lines:
        rows = [*rows[: max_lines // 2], f"... and {len(rows) - max_lines // 2} more lines"]
    return "\n".join([f"{name} = {head}", *(f"  {row}" for row in rows)])


def printable(text: str) -> str:
    """Someone else's text, with nothing left that a terminal would obey."""
    if text.replace("\n", "").isprintable():
        return text
    return "".join(
        ascii(c)[1:-1] if c != "\n" and unicodedata.category(c) in ("Cc", "Cf", "Cs") else c
        for c in text.replace("\r\n", "\n").expandtabs(4)
    )


def listing(items: list[str], conjunction: str = "and") -> str:
    return f" {conjunction} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
