"""Landlock: the worker reads Python's libraries, writes its scratch folder, and nothing else."""

import os
import struct
from collections.abc import Iterator
from pathlib import Path

from autograder.sandbox.syscalls import syscall

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_PATH_BENEATH = 1
_WRITE_FILE, _READ_FILE, _READ_DIR = 1 << 1, 1 << 2, 1 << 3
_REMOVE_DIR, _REMOVE_FILE, _MAKE_DIR, _MAKE_FILE = 1 << 4, 1 << 5, 1 << 7, 1 << 8
_REFER, _TRUNCATE = 1 << 13, 1 << 14
_READ = _READ_FILE | _READ_DIR
_SCRATCH = (
    _READ | _WRITE_FILE | _REMOVE_DIR | _REMOVE_FILE | _MAKE_DIR | _MAKE_FILE | _REFER | _TRUNCATE
)

Rule = tuple[str, int]


def reading_rules(roots: list[Path], secrets: list[Path]) -> list[Rule]:
    """Allow `roots`, less the secrets beneath them. A root inside a secret stays allowed."""
    rules = [rule for root in roots for rule in _around(root, secrets)]
    return [*dict.fromkeys(rules), (os.devnull, _READ_FILE | _WRITE_FILE | _TRUNCATE)]


def _around(path: Path, secrets: list[Path]) -> Iterator[Rule]:
    if path in secrets or path.is_symlink() or not path.exists():
        return
    if any(secret.is_relative_to(path) for secret in secrets):
        yield str(path), _READ_DIR  # importing needs the names, which give nothing away
        for child in path.iterdir():
            yield from _around(child, secrets)
    else:
        yield str(path), _READ if path.is_dir() else _READ_FILE


def restrict(rules: list[Rule], scratch: str) -> None:
    """Raises OSError where the kernel has no Landlock."""
    version = syscall(_CREATE_RULESET, None, 0, 1)
    handled = (1 << {1: 13, 2: 14}.get(version, 15)) - 1
    ruleset = syscall(_CREATE_RULESET, struct.pack("Q", handled), 8, 0)
    try:
        for path, access in [*rules, (scratch, _SCRATCH)]:
            try:
                place = os.open(path, os.O_PATH)
            except OSError:
                continue  # gone since the rules were made, so there is nothing to allow
            rule = struct.pack("=Qi", access & handled, place)
            syscall(_ADD_RULE, ruleset, _PATH_BENEATH, rule, 0)
            os.close(place)
        syscall(_RESTRICT_SELF, ruleset, 0)
    finally:
        os.close(ruleset)
