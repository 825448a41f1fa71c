"""A check's call as a line of Python that makes it again, and a measure of how large it is."""

import math
from typing import Any

import numpy as np

from autograder.sandbox.call import Call
from autograder.sandbox.stand_in import StandIn

_SIMPLE = (int, float, bool, type(None), str)
_LONGEST_LITERAL = 60
_MOST_COUNTED = 2000  # items of one container


def labelled(call: Call) -> list[tuple[str, Any]]:
    return [*(("", v) for v in call.arguments), *((f"{k}=", v) for k, v in call.keywords.items())]


def call_text(call: Call, arguments: dict[str, Any]) -> str:
    """Given `case`, which holds `arguments`. Empty if the call cannot be written out exactly."""
    unused, words, before = dict(arguments), list[str](), list[str]()
    for start, value in labelled(call):
        if name := next((name for name, own in unused.items() if own is value), None):
            del unused[name]  # equal small numbers are one object
            word = f"case.{name}"
            if call.times and not isinstance(value, (*_SIMPLE, np.random.Generator)):
                before, word = [*before, "from copy import deepcopy"], f"deepcopy({word})"
        elif (seed := _seed_of(value)) is not None and "import numpy as np" not in before:
            before += ["import numpy as np", f"rng = np.random.default_rng({seed})"]
            word = "rng"
        elif _is_literal(value) and len(word := repr(value)) <= _LONGEST_LITERAL:
            pass
        else:
            return ""
        words.append(start + word)
    text = f"{call.target}({', '.join(words)})"
    text = text if call.times is None else f"[{text} for _ in range({call.times})]"
    return "\n".join([*dict.fromkeys(before), text])


def _is_literal(value: Any) -> bool:
    if type(value) in (list, tuple):
        return len(value) <= _LONGEST_LITERAL and all(map(_is_literal, value))
    return type(value) in _SIMPLE and (type(value) is not float or math.isfinite(value))


def _seed_of(value: Any) -> Any:
    """Of a generator that has not been drawn from."""
    if not isinstance(value, np.random.Generator):
        return None
    seed = getattr(value.bit_generator.seed_seq, "entropy", None)
    states = {str(each.bit_generator.state) for each in (value, np.random.default_rng(seed))}
    return seed if len(states) == 1 and _is_literal(seed) else None


def size_of(value: Any, depth: int = 6) -> int:
    """About how many values a reader must take in."""
    if issubclass(type(value), StandIn) or not depth:
        return 1
    if isinstance(value, str):
        return 1 + len(value) // 8
    if isinstance(shape := getattr(value, "shape", None), tuple):
        return int(math.prod(shape))
    if isinstance(value, dict):
        value = list(value.values())
    elif not isinstance(value, list | tuple | set | frozenset):
        return size_of(vars(value), depth - 1) if getattr(value, "__dict__", None) else 1
    if len(value) > _MOST_COUNTED:
        return len(value)
    return sum(size_of(item, depth - 1) for item in value)
