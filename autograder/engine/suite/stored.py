"""Values as the record stores them, and the keys by which it finds an answer."""

import base64
import json
import zlib
from typing import Any

import numpy as np

from autograder.engine.calls.context import REFERENCE_HOME
from autograder.engine.calls.result import Raised, Returned
from autograder.errors import CourseError
from autograder.files import digest
from autograder.sandbox.call import Call
from autograder.sandbox.codecs import ENVIRONMENT, Reader, Writer
from autograder.sandbox.stand_in import StandIn


class _RecordWriter(Writer):
    def store(self, data: bytes) -> str:
        return base64.b64encode(zlib.compress(data)).decode()

    def other(self, value: Any) -> Any:
        if ENVIRONMENT.fits(value) and not value.spec.additional_wrappers:
            return {ENVIRONMENT.tag: self.write_all(ENVIRONMENT.parts(value))}
        raise CourseError(
            f"A case holds a {type(value).__module__}.{type(value).__qualname__}, which cannot be "
            "stored. Store the plain data that it is made from, and make it in the check."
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
    needs_place = False  # an argument, such as a callback, is known only by where it was passed

    def other(self, value: Any) -> Any:
        self.needs_place = True
        return {"other": type(value).__name__}

    def foreign(self, value: StandIn) -> Any:
        return {"object": value._number}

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


def freeze_result(result: Returned | Raised, rough: bool = False) -> Any:
    return (
        {"raised": freeze(result.error)}
        if isinstance(result, Raised)
        else freeze(result.value, rough)
    )


def thaw_result(node: Any) -> Returned | Raised:
    reader = _RecordReader(REFERENCE_HOME)
    if type(node) is dict and "raised" in node:
        return Raised(reader.read(node["raised"]))
    return Returned(reader.read(node), objects=reader.numbers)


def key_of(call: Call, earlier: str = "") -> str:
    """`earlier` is the key of the call before, where objects make that matter."""
    writer = _KeyWriter()
    parts = [writer.write([call.arguments, dict(sorted(call.keywords.items()))])]
    parts += filter(None, [call.times, call.observed, earlier, call.place * writer.needs_place])
    return f"{call.target}:{digest(json.dumps(parts).encode())}"
