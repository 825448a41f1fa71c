"""After a wrong answer, a worker goes on only if the submission can hold no state."""

import types

import pytest
from support import submission
from warm import grade_warm

from autograder.sandbox.state import Snapshot

PLAIN = """
from __future__ import annotations
import numpy as np
from typing import Any
from numpy import argmax, maximum
Step, LIMITS = tuple[int, float], (1, "a", None)
def f(x, tol=1e-8, *, n=3): return x
"""


def snapshot_of(code):
    module = types.ModuleType("theirs")
    exec(code, vars(module))
    return module, Snapshot([module])


def test_plain_functions_and_constants_hold_no_state():
    module, snapshot = snapshot_of(PLAIN)
    module.f(1)
    assert snapshot.is_own_unchanged()


@pytest.mark.parametrize(
    "more",
    [
        "seen = []", "pair = (1, {})", "Q = np.zeros(2)", "rng = np.random.default_rng()",
        "class Agent: pass", "def g(seen=[]): pass", "def g(*, seen={}): pass", "f.calls = 0",
        "g = (lambda n: lambda: n)(0)", "import functools; f = functools.cache(f)",
    ],
)  # fmt: skip
def test_anything_else_may(more):
    assert not snapshot_of(PLAIN + more)[1].is_own_unchanged()


@pytest.mark.parametrize("change", ["LIMITS = 2", "new = 1", "del LIMITS", "f.calls = 1"])
def test_a_change_is_seen(change):
    module, snapshot = snapshot_of(PLAIN)
    exec(change, vars(module))
    assert not snapshot.is_own_unchanged()


@pytest.mark.parametrize(
    ("above", "spoil", "one"),
    [
        ("ONE = 1", "global ONE; ONE = 2", "ONE"),
        ("ONE = [1]", "ONE[0] = 2", "ONE[0]"),
        ("import rates", "rates.ONE = 2", "rates.ONE"),
        ("", "import rates; rates.ONE = 2", "__import__('rates').ONE"),
        ("import warnings", "warnings.simplefilter('error')", "(warnings.warn('old') or 1)"),
    ],
)
def test_what_a_wrong_function_spoils_does_not_reach_the_next(tmp_path, above, spoil, one):
    code = f"{above}\ndef utilities_and_policy(Q):\n    {spoil}\n    return 0, 0\n"
    code += f"def learning_rate(n, c):\n    return {one} * c / (c + n)"
    sent = submission(tmp_path, q_learning=code, rates="ONE = 1")
    assert grade_warm(sent, "utilities_and_policy", "learning_rate").score == 2
