"""What a test has changed in its own process: patches, redirected streams and random seeds."""

import contextlib
import importlib
import io
import os
import random
import re
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from operator import is_
from types import ModuleType
from typing import Any

import numpy as np

from autograder.engine.ported.stage import TEMPORARY, Stage
from autograder.sandbox.mirror import Patch, patched

# Modules whose patches reach the submission, each with a word that a suite needs to patch it.
_WATCHED = {"builtins": "builtins", "numpy.random": "random", os.path.__name__: "os.path"}
_WATCHED |= {name: name for name in ("random", "time", "datetime", "math", "os")}
_OF_SYS = ("stdin", "argv", "exit")
_STREAMS = ("stdout", "stderr")


class Surroundings:
    def __init__(self, stage: Stage) -> None:
        self.stage, self.output = stage, io.StringIO()
        self.seeded: set[str] = set()  # "random", "numpy" and "torch"
        self.just_seeded: set[str] = set()  # since the latest message
        self.patches: list[tuple[str, str, Any]] = []  # these three are as of the latest call
        self.streams: dict[str, Any] = {}
        self.catches_warnings = False
        self.warnings: list[Callable[[], None]] = []  # the submission's, to be issued to the test
        self._watched: dict[ModuleType, dict[str, Any]] = {}
        self._swaps: list[list[Any]] = []  # an owner, a name, and the other side's value
        self._folder = str(stage.root)  # the other side's working folder
        self.working_folder = self._folder  # the test's, as of the latest call

    @contextlib.contextmanager
    def entered(self, seed: str) -> Iterator[None]:
        """Sets the process up for the suite. What it draws at random follows from `seed`."""
        states = random.getstate(), np.random.get_state()
        random.seed(seed)
        np.random.seed(random.getrandbits(32))
        self._swaps = [[sys, name, self.output] for name in _STREAMS]
        self._swaps += [[tempfile, "tempdir", str(self.stage.root / TEMPORARY)]]
        self._swaps += [[sys, "stdin", io.StringIO()], [sys, "argv", ["run_tests.py"]]]
        seeds: list[Patch] = [
            (random, "seed", self._noting("random", random.seed)),
            (np.random, "seed", self._noting("numpy", np.random.seed)),
        ]
        if re.search(rb"\btorch\b", self.stage.text) and find_spec("torch"):
            torch = importlib.import_module("torch")
            torch.manual_seed(random.getrandbits(32))
            seeds.append((torch, "manual_seed", self._noting("torch", torch.manual_seed)))
        environment = dict(os.environ)
        self._environment, self._sets_environment = (
            environment.items(),
            b"environ" in self.stage.text,
        )
        with patched(seeds), warnings.catch_warnings():
            self._swap(self._swaps)
            self._filters, self._sys = warnings.filters, {n: getattr(sys, n) for n in _OF_SYS}
            for name, word in _WATCHED.items():
                if re.search(rf"(\b|_){word}(\b|_)".encode(), self.stage.text):
                    self.watch(importlib.import_module(name))
            try:
                yield
            finally:
                self._swap(self._changed() + self._swaps)  # also what a test never put back
                random.setstate(states[0])
                np.random.set_state(states[1])
                os.environ.clear()
                os.environ.update(environment)

    def watch(self, module: Any) -> None:
        if module is not sys:
            self._watched.setdefault(module, dict(vars(module)))

    def _noting(self, name: str, seed: Callable[..., Any]) -> Callable[..., Any]:
        def noted(*arguments: Any, **keywords: Any) -> Any:
            self.seeded.add(name)
            self.just_seeded.add(name)
            return seed(*arguments, **keywords)

        return noted

    def _changed(self) -> list[list[Any]]:
        """Each name that is patched, with its original."""
        changed = [[sys, "exit", self._sys["exit"]]] * (sys.exit is not self._sys["exit"])
        for module, before in self._watched.items():
            now = vars(module)
            if len(now) >= len(before) and all(map(is_, now.values(), before.values())):
                continue
            names = (name for name in before if now.get(name, before[name]) is not before[name])
            changed += [[module, name, before[name]] for name in names if name[0] != "_"]
        return changed

    def look(self) -> list[list[Any]]:
        """Notes what the test has changed. Returns the swaps that undo it."""
        changed, self.working_folder = self._changed(), self._here()
        self.patches = [(owner.__name__, name, getattr(owner, name)) for owner, name, _ in changed]
        for name in ("stdin", "argv"):
            if getattr(sys, name) is not self._sys[name]:
                self.patches.append(("sys", name, getattr(sys, name)))
        if sys.argv is self._sys["argv"] and len(sys.argv) > 1:
            self.patches.append(("sys", "argv", sys.argv))
        if self._sets_environment and (added := dict(os.environ.items() - self._environment)):
            self.patches.append(("os", "environ", added))
        self.streams = {n: s for n in _STREAMS if (s := getattr(sys, n)) is not self.output}
        self.catches_warnings = warnings.filters is not self._filters
        return changed + self._swaps

    @contextlib.contextmanager
    def swapped(self, swaps: list[list[Any]]) -> Iterator[None]:
        """From the test's surroundings to the grader's own, or the other way, for a while."""
        self._swap(swaps)
        try:
            yield
        finally:
            self._swap(swaps)

    def _swap(self, swaps: list[list[Any]]) -> None:
        for swap in swaps:
            names = vars(swap[0])
            names[swap[1]], swap[2] = swap[2], names[swap[1]]
        here = self._here()
        with contextlib.suppress(OSError):
            _chdir(self._folder)
        self._folder = here

    def _here(self) -> str:
        try:
            return _getcwd()
        except OSError:  # a test removed it
            return str(self.stage.root)


_getcwd, _chdir = os.getcwd, os.chdir  # which a test may patch
