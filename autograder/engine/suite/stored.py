"""Values as the record stores them, and the keys by which it finds an answer."""

import base64
import json
import zlib
from typing import Any

import numpy as np

from autograder.errors import CourseError
from autograder.files import digest
from autograder.sandbox.call import Call
from autograder.sandbox.codecs import Reader, Writer


class _RecordWriter(Writer):
    def store(self, data: bytes) -> str:
        return base64.b64encode(zlib.compress(data)).decode()

    def other(self, value: Any) -> Any:
        raise CourseError(
            f"A case or an answer holds a {type(value).__module__}.{type(value).__qualname__}, "
            "which cannot be stored. Use numbers, text, lists, tuples, sets, dicts, arrays, or the "
            "types of autograder.rl."
        )

    def write(self, value: Any) -> Any:
        if isinstance(value, np.ndarray) and value.dtype == np.intc:  # some systems' default
            value = value.astype(np.int64)
        return super().write(value)


class _RoughWriter(_RecordWriter):
    def write(self, value: Any) -> Any:
        if isinstance(value, np.ndarray) and value.dtype == float:
            with np.errstate(over="ignore"):
                value = value.astype(np.float32).astype(float)  # which packs to half the size
        return super().write(value)


class _KeyWriter(_RecordWriter):
    def store(self, data: bytes) -> str:
        return digest(data)


class _RecordReader(Reader):
    def load(self, stored: str) -> bytes:
        return zlib.decompress(base64.b64decode(stored))

    def read(self, node: Any) -> Any:
        if isinstance(value := super().read(node), np.ndarray):
            value.flags.writeable = False  # it serves many submissions
        return value


def freeze(value: Any, rough: bool = False) -> Any:
    """`rough` keeps seven digits of an array, which is enough to recognise a mistake by."""
    return (_RoughWriter if rough else _RecordWriter)().write(value)


def thaw(node: Any) -> Any:
    return _RecordReader().read(node)


def key_of(call: Call) -> str:
    text = json.dumps(_KeyWriter().write([call.arguments, dict(sorted(call.keywords.items()))]))
    return f"{call.target}:{digest(text.encode())}"
