"""Model-written programs in many styles give the same answers in a worker as under plain Python."""

# ruff: noqa: E501

import random
import subprocess
import sys

import pytest
from miniature import write_course
from small_class import write_files

from autograder.engine.calls.result import Returned
from autograder.engine.grader import with_grader
from autograder.engine.submission.submission import read_submission
from autograder.sandbox.call import Call

FILES = {
    "scale.csv": "7", ".env": "KEY=1", "data/words.txt": "a b",
    "lib/util.py": "WHERE = 'lib'", "backup/util.py": "WHERE = 'backup'", "backup/spare.py": "",
    "pack/__init__.py": "from .inner import NAME", "pack/inner.py": "NAME = __name__, __package__",
    "space/part.py": '"""A part."""', "needy.py": "import an_absent_package\nREADY = True",
    "noisy.py": "import sys\nsys.loads = getattr(sys, 'loads', 0) + 1",
    "ring.py": "import m\ndef back(): return m.double.__name__",
    "broken.py": "def (", "statistics.py": "MINE = True",
}  # fmt: skip
# Top-level code, and an expression whose value shows what came of it.
STYLES = [
    ("", "__doc__, __name__, __package__, __spec__.name, len(sys.argv)"),
    ("", "os.path.isabs(__file__), os.path.basename(__file__), os.path.getsize(__file__)"),
    ("'not a docstring'", "sorted(n for n in globals() if n.startswith('__'))"),
    ("", "os.path.samefile(sys.path[0], os.path.dirname(__file__)), sorted(os.listdir('data'))"),
    ("NAME = 'scale'\nK = float(open(f'{NAME}.csv').read())", "K, open('.env').read()"),
    ("sys.path.append(os.path.join(os.path.dirname(__file__), 'lib'))\nimport util", "util.WHERE"),
    ("import importlib.util\nHAS = importlib.util.find_spec('an_absent_package')", "HAS"),
    ("try:\n    import spare\nexcept ImportError:\n    spare = None", "spare"),
    ("try:\n    from needy import READY\nexcept ImportError:\n    READY = False", "READY"),
    ("try:\n    import broken\nexcept SyntaxError:\n    broken = None", "broken"),
    ("import pack, space.part", "pack.NAME, space.part.__doc__"),
    ("import noisy, importlib\nimport noisy\nimportlib.reload(noisy)", "sys.loads"),
    ("import ring", "ring.back()"),
    ("import statistics", "statistics.MINE"),
    ("import argparse\nP = argparse.ArgumentParser()\nP.add_argument('-n', default=3)\nO = P.parse_args()", "O.n"),
    ("import dataclasses\n@dataclasses.dataclass\nclass R:\n    n: int", "str(dataclasses.fields(R)[0].type)"),
    ("LIMIT: int = 3\ndef typed(a: list[int]) -> None: pass", "str(typed.__annotations__)"),
    ("class Config: pass\ndef configure(): Config.x = 1\nconfigure()", "Config.x"),
    ("TABLE = []\nfor i in range(50): TABLE.append(i * i)\ndel i", "sum(TABLE), 'i' in globals()"),
    ("import functools\n@functools.cache\ndef fib(n): return n if n < 2 else fib(n-1) + fib(n-2)\nfib(30)", "fib.cache_info().currsize"),
    ("import random\nrandom.seed(5)", "random.random()"),
    ("import asyncio\nasync def slow(): return await asyncio.sleep(0, 4)", "asyncio.run(slow())"),
    ("from concurrent.futures import ThreadPoolExecutor\nPOOL = ThreadPoolExecutor(2)", "list(POOL.map(abs, [-1, -2]))"),
    ("import pickle\nclass Kept: pass", "type(pickle.loads(pickle.dumps(Kept()))).__name__"),
    ("import inspect\ndef shown(): return 1", "inspect.getsource(shown), shown.__code__.co_firstlineno"),
    ("open('made.py', 'w').write('MADE = 2')\nimport importlib; importlib.invalidate_caches()\nfrom made import *", "MADE"),
    ("COUNT = 0\ndef tick():\n    global COUNT\n    COUNT += 1\n    return COUNT\ntick()", "tick()"),
    ("exec('BUILT = 5')\nif __name__ == '__main__':\n    BUILT = 0", "BUILT, {frozenset([1]): b'x'}"),
]  # fmt: skip
PLAIN = "import os, sys; sys.path[0] = os.getcwd(); import m; print([m.double(0), m.double(1)])"


@pytest.fixture(scope="module")
def assignment(tmp_path_factory):
    check = "@weight(4)\ndef test_it(student):\n    assert student.double(1) == 2"
    return write_course(tmp_path_factory.mktemp("course"), check)


def program(seed):
    """Over the seeds, every style comes up twice, in different company."""
    styles = random.Random(seed // 4).sample(STYLES, len(STYLES))[seed % 4 :: 4]
    head = '"""The docstring."""\n' + "from __future__ import annotations\n" * (seed > 3)
    top = "".join(f"{code}\n" for code, _ in styles)
    shown = ", ".join(f"({value})" for _, value in styles)
    return f"{head}import os, sys\n{top}def double(x):\n    return [{shown}]\n"


@pytest.mark.parametrize("seed", range(8))
def test_a_program_gives_the_same_answers(assignment, tmp_path, seed):
    folder = write_files(tmp_path, FILES | {"m.py": program(seed)})
    submission = read_submission(folder, assignment)

    def answers(grader):
        student = grader.student_for(submission, trusted=True)
        try:
            return [student(Call("double", (x,))) for x in (0, 1)], student.loader.notes
        finally:
            student.close()

    results, notes = with_grader(assignment, answers, hidden=False)
    plain = subprocess.check_output([sys.executable, "-B", "-c", PLAIN], cwd=folder, text=True)
    assert all(isinstance(result, Returned) for result in results), results
    assert (f"{[result.value for result in results]}\n", notes) == (plain, {})
