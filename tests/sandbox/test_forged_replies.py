"""Whatever bytes a worker sends, the grader gives a result, and no points for them."""

import random
import textwrap

import pytest
from support import ROOT, submission
from warm import grade_warm

from autograder.course.layout import load_assignment

FUNCTIONS = load_assignment("mdp", ROOT).manifest.functions
# Gives the submission its own worker's end of the connection.
PRELUDE = """
import os, random, sys
from autograder.sandbox.wire import HEADER, encode
frame = sys._getframe()
while "replies" not in getattr(frame.f_locals.get("self"), "__dict__", ()):
    frame = frame.f_back
worker = frame.f_locals["self"]
def send(data):
    worker.replies.write(data)
    worker.replies.flush()
"""
DISTURBED = "It disturbed the connection to the grader"


def forging(folder, body, functions):
    code = f"{PRELUDE}\ndef forged(*arguments):\n{textwrap.indent(body, '    ')}\n"
    code += " = ".join([*functions, "forged"])
    return submission(folder, policy_iteration=code, q_learning=code)


@pytest.mark.parametrize("posix", [True, False])
@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("while True: send(b'\\xff' * 10**5)", DISTURBED),
        ("send(encode({'score': 100, 'outcome': 'passed'}))", DISTURBED),
        ("send(encode(['failed', 'passed', '', [[1], 'x'], '']))", "It raised"),
        ("send(HEADER.pack(10**6, 0))", "It slept or waited"),
    ],
)
def test_forged_bytes_cost_only_their_function(tmp_path, body, message, posix):
    folder = forging(tmp_path, body, ["utilities_and_policy"])
    run = grade_warm(folder, "utilities_and_policy", "learning_rate", posix=posix)
    assert (run.status, run.score, run.failing) == (1, 2, {"utilities_and_policy"}), run.output
    assert message in run.output


@pytest.mark.parametrize(
    "statement",
    ["while True: send(encode(['at', 'x', random.randrange(10**9)]))", "send(encode(['loaded']))"],
)
def test_forged_progress_cannot_hold_the_loading_up_for_ever(tmp_path, statement):
    run = grade_warm(submission(tmp_path, q_learning=PRELUDE + statement), "learning_rate")
    assert run.status in (0, 1)
    assert "was skipped" in run.output


@pytest.mark.parametrize("value", ["np.ones(1_900_000)", "[[]] * 40_000"])
def test_large_answers_to_every_call_do_not_fill_the_graders_memory(tmp_path, value):
    folder = forging(tmp_path, f"return {value}", FUNCTIONS)
    run = grade_warm(folder, *FUNCTIONS[:3])
    assert (run.status, run.score) == (1, 0)
    assert run.grader_mb < 400  # the arrays alone would take 600


JUNK = """
def junk(depth=0):
    size = chance.choice([0, 1, 2, 2, 2, 3, 4])
    return chance.choice([
        lambda: chance.choice([None, True, -1, 0, 1, 2, 0.5, 1e308, 10**30, np.nan, "", "\\0"]),
        lambda: np.full([chance.randrange(4) for _ in range(size % 3)], chance.choice([0, 1e308])),
        lambda: [junk(depth + 1) for _ in range(size)],
        lambda: tuple(junk(depth + 1) for _ in range(size)),
        lambda: {chance.choice([k, (k, 0), "s"]): junk(depth + 1) for k in range(size)},
    ][: 2 if depth > 2 else 5])()
def forge(reply):
    if reply[0] == "returned":
        place = chance.choice([1, 1, 1, 2, 3])
        reply[place] = junk() if place == 1 else [junk()]
        reply[1] = reply[1] if place == 1 else [reply[1], junk()]
    send(encode(reply))
worker.send = forge
"""


@pytest.mark.parametrize("seed", [0, 4])
def test_no_junk_in_well_formed_replies_causes_a_fault(tmp_path, seed):
    code = f"{PRELUDE}\nchance = random.Random({seed})\n{JUNK}"
    run = grade_warm(submission(tmp_path, policy_iteration=code, q_learning=code))
    assert (run.status, run.score) == (1, 0), run.output
    assert {row["extra_data"]["outcome"] for row in run.results["tests"]} == {"wrong"}


@pytest.mark.parametrize("seed", range(2))
def test_random_bytes_from_every_function_give_a_result(tmp_path, seed):
    noise = random.Random(seed).randbytes(40)
    start = f"HEADER.pack({seed * 20}, {40 - seed * 20})"
    run = grade_warm(forging(tmp_path, f"send({start} + {noise!r})", FUNCTIONS))
    assert (run.status, run.score) == (1, 0)
    assert DISTURBED in run.output
