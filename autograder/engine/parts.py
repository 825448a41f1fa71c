"""Splits a submission into parts that cannot affect each other, so that each is graded alone."""

import re
from typing import NamedTuple

from autograder.course.manifest import Manifest
from autograder.engine.submission.submission import Submission
from autograder.sandbox.protocol import Source

# With any of these, code can import a module without naming it.
_INDIRECT = {"importlib", "__import__", "exec", "eval", "pkgutil", "runpy"}


class Part(NamedTuple):
    """Two parts that are equal earn the same rows."""

    functions: tuple[str, ...]
    code: frozenset[tuple[str, tuple[Source, ...]]]  # each module that they can import
    attachments: frozenset[tuple[str, bytes]]
    intake: str  # where their files were found, and what was said of them


def parts_of(submission: Submission, manifest: Manifest) -> list[Part]:
    """A part for each graded file, or one for all if any of them can import another."""
    modules = {file: file.removesuffix(".py") for file in manifest.files}
    reach = {file: _importable(module, submission) for file, module in modules.items()}
    joined = any(modules[b] in reach[a] for a in modules for b in modules if a != b)
    return [
        Part(
            tuple(function for file in files for function in manifest.files[file]),
            frozenset((name, submission.modules[name]) for file in files for name in reach[file]),
            frozenset(submission.attachments.items()),
            repr((submission.paths, submission.problems, submission.notes)),
        )
        for files in ([list(modules)] if joined else [[file] for file in modules])
    ]


def _importable(start: str, submission: Submission) -> set[str]:
    """Errs towards too many: a module counts once its name appears as a word."""
    found: set[str] = set()
    words = {start}
    while new := {
        name
        for name in submission.modules.keys() - found
        if words & _INDIRECT or words.intersection(name.split("."))
    }:
        found |= new
        for source in (source for name in new for source in submission.modules[name]):
            words.update(re.findall(r"\w+", source.code.decode(errors="replace")))
    return found
