"""Which top-level statements may be left out once a module has proved slow to load."""

import ast

import pytest

from autograder.sandbox.experiments import experiments

MODULE = """
import sys, time
TABLE, SCALE = [], 1
def helper(): return SCALE
def graded(x): return TABLE[x] * helper() * mode
def main(): print(graded(0))
def configure():
    global mode
    mode = 2
"""


def left_out(line, graded=("graded",), any_call=False):
    body = ast.parse(MODULE + line).body
    statements = [(s, compile(ast.Module([s], []), "a.py", "exec")) for s in body]
    found = experiments(statements, set(graded), any_call)
    assert found <= {body[-1]}
    return bool(found)


@pytest.mark.parametrize(
    "line",
    ["graded(SCALE)", "main()", "x = [graded(n) for n in TABLE]", "while True: pass"],
)
def test_an_experiment_is_left_out(line):
    assert left_out(line)


@pytest.mark.parametrize(
    "line",
    [
        "SCALE = graded(0)",
        "configure()",
        "for n in range(9): TABLE.append(graded(n))",
        "TABLE[0][1] = graded(0)",
        "graded.cache = {}",
        "graded = staticmethod(graded)",
        "sys.setrecursionlimit(5000)",
    ],
)
def test_what_a_graded_function_relies_on_is_kept(line):
    assert not left_out(line)


def test_a_helper_module_keeps_all_that_it_sets():
    assert not left_out("x = main()", graded=["elsewhere"])
    assert left_out("while True: pass", graded=["elsewhere"])


def test_library_calls_go_only_as_a_last_resort():
    assert not left_out("time.sleep(999)")
    assert left_out("time.sleep(999)", any_call=True)
