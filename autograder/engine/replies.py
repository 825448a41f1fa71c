"""What comes of a call: a reply, or a failure."""

from collections.abc import Container
from hashlib import sha256
from typing import Any, NamedTuple

from autograder.course.manifest import Limits
from autograder.engine.calls import failures
from autograder.engine.calls.failures import CallFailed
from autograder.sandbox import wire


class Reply(NamedTuple):
    value: Any
    logs: list[Any]
    prints: str = ""
    ran: tuple[str, ...] = ()
    digest: bytes = b""  # of all that the worker sent


class Unread(NamedTuple):
    """The very bytes of an earlier reply. Its verdict is known, so its value is seldom wanted."""

    frame: bytes
    digest: bytes


Result = Reply | Unread | CallFailed


def read(frame: bytes, limits: Limits, familiar: Container[bytes]) -> Result:
    """`familiar` holds digests of earlier replies. Raises Garbled."""
    digest = sha256(frame).digest()
    if digest in familiar:
        return Unread(frame, digest)
    message = wire.decode(frame)
    if result := _as_reply(message, digest) or failures.from_reply(message, limits):
        return result
    raise wire.Garbled("neither an answer nor a failure")


def unwrap(result: Result) -> Reply:
    if isinstance(result, CallFailed):
        raise result.with_traceback(None)
    if isinstance(result, Reply):
        return result
    reply = _as_reply(wire.decode(result.frame), result.digest)
    assert reply
    return reply


def _as_reply(message: Any, digest: bytes) -> Reply | None:
    match message:
        case ["returned", value, list(logs), list(ran), str(prints)]:
            called = tuple(name for name in ran if isinstance(name, str))
            return Reply(value, logs, prints[:2100], called, digest)
    return None
