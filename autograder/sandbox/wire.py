"""What a worker may send: plain data, of a size that is known before any of it is read.

A frame is two lengths, a JSON text, and the raw bytes that the text mentions.
Requests travel the other way as pickles, which is safe because the worker trusts the grader.
"""

import struct
from collections.abc import Sequence
from json import JSONEncoder, loads
from typing import Any

from numpy import ndarray

from autograder.sandbox.codecs import MAX_CELLS, Reader, Writer, cells
from autograder.sandbox.objects import Objects
from autograder.sandbox.stand_in import Home, StandIn

HEADER = struct.Struct("<II")
MAX_TEXT_BYTES = 2_000_000
MAX_RAW_BYTES = 16_000_000
MAX_DEPTH = 100
_TOO_LARGE = "it is far larger than any right answer"
_to_json = JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Garbled(Exception):
    """The bytes are not a frame."""


class Unsendable(Exception):
    """The value is past the limits of a frame."""


class _FrameWriter(Writer):
    is_staffs = False

    def __init__(self, objects: Objects | None) -> None:
        super().__init__(objects)
        self.raw = bytearray()
        self.depth = self.items = self.cells = 0

    def store(self, data: bytes) -> int:
        if len(self.raw) + len(data) > MAX_RAW_BYTES:
            raise Unsendable(_TOO_LARGE)
        self.raw += data
        return len(data)

    def foreign(self, value: StandIn) -> Any:
        return {"lent": value._number}

    def write(self, value: Any) -> Any:
        self.cells += cells(value.shape) if isinstance(value, ndarray) else 0
        if self.cells > MAX_CELLS:
            raise Unsendable(_TOO_LARGE)
        return super().write(value)

    def write_all(self, items: Any) -> list[Any]:
        self.items, self.depth = self.items + len(items), self.depth + 1
        if self.items > MAX_TEXT_BYTES // 2:
            raise Unsendable(_TOO_LARGE)
        if self.depth > MAX_DEPTH:
            raise Unsendable(f"it is nested more than {MAX_DEPTH} deep")
        nodes = super().write_all(items)
        self.depth -= 1
        return nodes


class FrameReader(Reader):
    """`lent` are the check's objects that the worker holds stand-ins for."""

    is_staffs = False

    def __init__(self, home: Home | None = None, lent: Sequence[Any] = ()) -> None:
        super().__init__(home)
        self.lent, self.raw, self.depth, self.cells = lent, memoryview(b""), 0, 0

    def load(self, stored: Any) -> bytes:
        if not 0 <= stored <= len(self.raw):
            raise ValueError("bytes that are not there")
        data, self.raw = self.raw[:stored], self.raw[stored:]
        return bytes(data)

    def other(self, tag: str, parts: Any) -> Any:
        return self.lent[parts] if tag == "lent" else super().other(tag, parts)

    def read(self, node: Any) -> Any:
        self.depth += 1
        if self.depth > MAX_DEPTH + 1:
            raise ValueError("nested too deep")
        value = super().read(node)
        self.depth -= 1
        self.cells += cells(value.shape) if type(value) is ndarray else 0
        if self.cells > MAX_CELLS:
            raise ValueError("arrays past the size limit")
        return value


def encode(value: Any, objects: Objects | None = None) -> bytes:
    writer = _FrameWriter(objects)
    node = writer.write(value)
    try:
        text = _to_json(node).encode()
    except ValueError as error:  # an integer of thousands of digits
        raise Unsendable("it holds a number that is far too long") from error
    if len(text) > MAX_TEXT_BYTES:
        raise Unsendable(_TOO_LARGE)
    return HEADER.pack(len(text), len(writer.raw)) + text + writer.raw


def frame_size(header: bytes | bytearray) -> int:
    text, raw = HEADER.unpack_from(header)
    if text > MAX_TEXT_BYTES or raw > MAX_RAW_BYTES:
        raise Garbled("a frame past the size limit")
    return int(HEADER.size + text + raw)


def memory_needed(frame: bytes) -> int:
    """About the most bytes that the frame's value can take up, known without building it."""
    text, raw = HEADER.unpack_from(frame)
    end = HEADER.size + text
    containers = frame.count(b"[", HEADER.size, end) + frame.count(b"{", HEADER.size, end)
    return int(raw + 12 * text + 60 * containers)


def decode(frame: bytes, reader: FrameReader | None = None) -> Any:
    reader = reader or FrameReader()
    try:
        if frame_size(frame) != len(frame):
            raise Garbled("a frame of the wrong length")
        end = HEADER.size + HEADER.unpack_from(frame)[0]
        reader.raw = memoryview(frame)[end:]
        return reader.read(loads(frame[HEADER.size : end].decode()))
    except Exception as error:  # the parts of any codec may be anything at all
        raise Garbled("a frame that is not plain data") from error
