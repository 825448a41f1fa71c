"""The requests that the grader sends to a worker. Replies are plain lists: see `worker`."""

from typing import NamedTuple


class Source(NamedTuple):
    """Code that is parsed as one: a file, or a notebook's cell."""

    label: str
    code: bytes
    is_cell: bool = False
    path: str = ""  # of its file, within the submission


class Load(NamedTuple):
    """Import `module`, one top-level statement at a time."""

    module: str
    modules: dict[str, tuple[Source, ...]]
    attachments: dict[str, bytes]  # files for the code to open, by their path
    packages: list[str]
    functions: list[str]  # the graded ones of this module
    skip: frozenset[tuple[str, int]]  # (label, line) of statements that ended an earlier worker
    skip_experiments: bool
    cpu_seconds: float
    compiled: str = ""  # what an earlier worker made of this same request


class Calls(NamedTuple):
    """Each call gets a reply, and a time limit, of its own."""

    function: str
    calls: list[tuple[bytes, int | None]]  # pickled arguments; how often to call for a list
    seed: int
    cpu_seconds: float
    trace: bool  # also report which of the submission's functions ran


class Inspect(NamedTuple):
    """Whether a call has changed something that the next function would meet."""

    own_too: bool  # in the submission's own modules, and not only in shared ones
