"""Cases and answers as JSON values that mean the same under every Python and numpy."""

import base64
import dataclasses
import importlib
import json
import marshal
import zlib
from itertools import chain
from typing import Any

import numpy as np

from autograder.errors import CourseError
from autograder.files import digest

_SCALARS = (type(None), bool, int, float, str)
_LISTED_UP_TO = 200  # larger arrays are packed, which loads many times faster
_DTYPES = {"b": "?", "i": "<i8", "u": "<i8", "f": "<f8"}


def freeze(value: Any, compact: bool = False) -> Any:
    """`compact` keeps seven digits of an array, which is enough to recognise a mistake by."""
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, _SCALARS):
        return value
    if isinstance(value, np.ndarray) and value.dtype.kind in _DTYPES:
        return _freeze_array(value, compact)
    if isinstance(value, list):
        if len(value) > _LISTED_UP_TO and (columns := _columns(value)):
            return {"columns": [_freeze_array(column, False) for column in columns]}
        if _is_table(value):
            return {"tuples": value}
        return [freeze(item, compact) for item in value]
    if isinstance(value, tuple | set):
        items = sorted(value, key=repr) if isinstance(value, set) else value
        kind = "set" if isinstance(value, set) else "tuple"
        return {kind: [freeze(item, compact) for item in items]}
    if isinstance(value, dict):
        return {"dict": [[freeze(key), freeze(item, compact)] for key, item in value.items()]}
    return {"type": _type_name(value), "fields": {n: freeze(v) for n, v in _fields(value).items()}}


def _is_table(value: list[Any]) -> bool:
    """Whether it holds only tuples of plain values, as a trace does."""
    return set(map(type, value)) == {tuple} and set(map(type, chain(*value))) <= {*_SCALARS}


def _columns(rows: list[Any]) -> list[Any] | None:
    """A table as arrays, if that loses nothing."""
    if not _is_table(rows) or len(set(map(len, rows))) > 1:
        return None
    columns = list(zip(*rows, strict=True))
    if any(set(map(type, column)) not in ({bool}, {int}, {float}) for column in columns):
        return None
    arrays = [np.array(column) for column in columns]
    plain = all(array.dtype.kind in "bif" for array in arrays)
    return (
        arrays if plain and list(zip(*(a.tolist() for a in arrays), strict=True)) == rows else None
    )


def _freeze_array(array: Any, compact: bool) -> Any:
    dtype = _DTYPES[array.dtype.kind]
    if not compact and 0 < array.size <= _LISTED_UP_TO and np.isfinite(array).all():
        return {"array": array.tolist(), "dtype": dtype}
    if compact and dtype == "<f8":
        dtype = "<f4"
    with np.errstate(over="ignore"):
        packed = base64.b64encode(zlib.compress(array.astype(dtype).tobytes())).decode()
    return {"packed": packed, "dtype": dtype, "shape": array.shape}


def thaw(node: Any) -> Any:
    match node:
        case list():
            return [thaw(item) for item in node]
        case {"array": values, "dtype": dtype}:
            return _read_only(np.array(values, dtype))
        case {"packed": text, "dtype": dtype, "shape": shape}:
            array = np.frombuffer(zlib.decompress(base64.b64decode(text)), dtype).reshape(shape)
            return _read_only(array.astype(float) if dtype == "<f4" else array)
        case {"columns": columns}:
            return list(zip(*(thaw(column).tolist() for column in columns), strict=True))
        case {"tuples": rows}:
            return list(map(tuple, rows))
        case {"tuple": items}:
            return tuple(thaw(items))
        case {"set": items}:
            return set(thaw(items))
        case {"dict": pairs}:
            return dict(thaw(pairs))
        case {"type": str(path), "fields": fields} if path.startswith("autograder."):
            module, _, name = path.rpartition(".")
            kind = getattr(importlib.import_module(module), name)
            return kind(**{field: thaw(item) for field, item in fields.items()})
    return node


def question_key(function: str, arguments: tuple[Any, ...]) -> str:
    # Writing a long trace out as JSON would cost a tenth of learning from it. Version 2 of
    # marshal is the same under every Python.
    arguments = tuple(
        digest(marshal.dumps(a, 2))
        if type(a) is list and len(a) > _LISTED_UP_TO and _is_table(a)
        else a
        for a in arguments
    )
    try:
        text = json.dumps(arguments, default=_identity, check_circular=False)
    except TypeError:  # JSON has no form for a dict with tuples as keys
        text = json.dumps(freeze(arguments))
    return f"{function}:{digest(text.encode())}"


def _identity(value: Any) -> Any:
    if isinstance(value, np.ndarray) and value.dtype.kind in _DTYPES:
        return [value.shape, digest(value.astype(_DTYPES[value.dtype.kind], copy=False).tobytes())]
    if isinstance(value, np.random.Generator):
        return value.bit_generator.state
    if isinstance(value, np.generic | set):
        return freeze(value)
    return [_type_name(value), _fields(value)]


def _type_name(value: Any) -> str:
    name = f"{type(value).__module__}.{type(value).__qualname__}"
    if not (dataclasses.is_dataclass(value) and name.startswith("autograder.")):
        raise CourseError(
            f"A case or an answer holds a {name}, which cannot be stored. Use numbers, text, "
            "lists, tuples, sets, dicts, arrays, or the types of autograder.rl."
        )
    return name


def _fields(value: Any) -> dict[str, Any]:
    return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}


def _read_only(array: Any) -> Any:
    """Stored values serve many submissions, so a check must not change them."""
    array.flags.writeable = False
    return array
