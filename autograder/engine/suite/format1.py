"""Reads a record of format 1. Its keys are digests, so they can be looked up but not converted."""

import dataclasses
import json
import marshal
from itertools import chain
from typing import Any

import numpy as np

from autograder.engine.suite.stored import freeze, thaw
from autograder.files import digest
from autograder.sandbox.call import Call
from autograder.sandbox.codecs import SCALARS

_DTYPES = {"b": "?", "i": "<i8", "u": "<i8", "f": "<f8"}


def upgraded(node: Any) -> Any:
    """A stored value, as format 2 has it."""
    match node:
        case list():
            return list(map(upgraded, node))
        case {"array": values, "dtype": dtype}:
            return freeze(np.array(values, dtype))
        case {"packed": text, "dtype": dtype, "shape": shape}:
            array = {"array": [np.dtype(dtype).str, shape, {"bytes": text}]}
            return freeze(thaw(array).astype(float)) if dtype == "<f4" else array
        case {"columns": columns}:
            return {"table": upgraded(columns)}
        case {"tuples": rows}:
            return [{"tuple": row} for row in rows]
        case {"dict": pairs}:
            return {"dict": [[upgraded(pair[part]) for pair in pairs] for part in (0, 1)]}
        case {"type": path, "fields": fields}:
            return {"type": [path, upgraded({"dict": list(fields.items())})]}
        case dict():
            return {tag: upgraded(items) for tag, items in node.items()}
    return node


def key_of(call: Call) -> str:
    if call.keywords or call.times or call.observed or call.after:
        return ""
    arguments = [
        digest(marshal.dumps(a, 2)) if _is_table(a) and len(a) > 200 else a for a in call.arguments
    ]
    try:
        text = json.dumps(arguments, default=_identity)
    except TypeError:  # JSON has no form for a dict with tuples as keys
        text = json.dumps(_as_stored(tuple(arguments)))
    return f"{call.target}:{digest(text.encode())}"


def _is_table(value: Any) -> bool:
    is_rows = type(value) is list and set(map(type, value)) == {tuple}
    return is_rows and set(map(type, chain(*value))) <= SCALARS


def _identity(value: Any) -> Any:
    if isinstance(value, np.ndarray) and value.dtype.kind in _DTYPES:
        return [value.shape, digest(value.astype(_DTYPES[value.dtype.kind]).tobytes())]
    if isinstance(value, np.random.Generator):
        return value.bit_generator.state
    stored = _as_stored(value)
    return [stored["type"], _fields(value)] if dataclasses.is_dataclass(value) else stored


def _fields(value: Any) -> dict[str, Any]:
    return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}


def _as_stored(value: Any) -> Any:
    match value:
        case np.generic():
            return value.item()
        case np.ndarray() if value.dtype.kind in _DTYPES:
            array = value.astype(dtype := _DTYPES[value.dtype.kind])
            if 0 < array.size <= 200 and np.isfinite(array).all():
                return {"array": array.tolist(), "dtype": dtype}
            return {
                "packed": freeze(array.tobytes())["bytes"],
                "dtype": dtype,
                "shape": array.shape,
            }
        case list():
            return {"tuples": value} if _is_table(value) else list(map(_as_stored, value))
        case tuple():
            return {"tuple": list(map(_as_stored, value))}
        case set():
            return {"set": list(map(_as_stored, sorted(value, key=repr)))}
        case dict():
            return {"dict": [list(map(_as_stored, pair)) for pair in value.items()]}
    if dataclasses.is_dataclass(value):
        fields = {name: _as_stored(item) for name, item in _fields(value).items()}
        return {"type": f"{type(value).__module__}.{type(value).__qualname__}", "fields": fields}
    return value if type(value) in SCALARS else {"other": type(value).__name__}
