"""The requests that the grader sends to a worker. Replies are plain lists: see `worker`."""

from typing import NamedTuple

from autograder.sandbox.call import Call

Place = tuple[str, int]  # a file's name or a cell's label, and a line
LIMITS_PER_LOAD = 4  # once a file's top level has taken this many limits, statements get less
LATE_SHARE = 0.1


class Source(NamedTuple):
    """Code that is parsed as one: a file, or a notebook's cell."""

    label: str
    code: bytes


class Files(NamedTuple):
    """What lies in the worker's folder, and what the assignment wants of it."""

    scripts: list[str]  # the paths of all .py files
    notebooks: dict[str, tuple[Source, ...]]  # the cells of the graded ones, by their paths
    paths: dict[str, str]  # each file that the assignment asks for, and the path that stands for it
    functions: dict[str, list[str]]  # the graded ones, by the same files
    packages: list[str]


class Load(NamedTuple):
    """Import one of the graded files. With none, only get ready to run a script."""

    files: Files
    file: str
    skip: frozenset[Place]  # statements that passed their limit, or ended an earlier worker
    cpu_seconds: float  # for each statement
    seed: int  # of every source of chance


class Run(NamedTuple):
    file: str  # in which its target is found, if that is a name
    call: Call
    cpu_seconds: float
    trace: bool  # also report which of the submission's functions ran
    lent: list[tuple[int, str]]  # the number and description of each of the call's lent objects
    provided: list[str] | None = None  # in a ported suite, the modules that both sides have


class Answer(NamedTuple):
    """To a worker that has used a lent object."""

    packed: bytes  # the value, or the exception
    lent: list[tuple[int, str]]
    is_raised: bool
