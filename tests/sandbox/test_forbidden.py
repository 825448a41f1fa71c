"""What counts as using a forbidden name or construct, on model-written submissions."""

import json

import pytest
from miniature import write_course
from small_class import write_files

from autograder.course.layout import load_assignment
from autograder.engine.grader import with_grader
from autograder.engine.submission.submission import read_submission
from autograder.sandbox.forbidden import forbidden_uses
from autograder.sandbox.protocol import Files, Source

HELPERS = {
    "helpers.py": "def tidy(x):\n    return sorted(x)\ndef sort(x):\n    return x",
    "kit/deep.py": "from helpers import tidy as neat",
    "given.py": "def order(x):\n    for _ in x: return sorted(x)",
    "numpy.py": "def sort(x): pass",
}
SORTING = "sort sorted heapq"
# The banned words, and the code with its lines joined by `|`.
GUILTY = [
    (SORTING, "def f(x): return sorted(x)"),
    (SORTING, "def f(x): x.sort()"),
    (SORTING, "def f(x): list.sort(x)"),
    (SORTING, "def f(x): return g(x)|def g(x): return h(x)|def h(x): return sorted(x)"),
    (SORTING, "s = sorted|def f(x): return s(x)"),
    (SORTING, "sorted = sorted|def f(x): return sorted(x)"),
    (SORTING, "def f(x, sorted=sorted): return sorted(x)"),
    (SORTING, "f = sorted"),
    (SORTING, "f = lambda x: sorted(x)"),
    (SORTING, "from numpy import sort as f"),
    (SORTING, "from numpy import sort as s|def f(x): return s(x)"),
    (SORTING, "from numpy import *|def f(x): return sort(x)"),
    (SORTING, "import numpy|def f(x): return numpy.sort(x)"),
    (SORTING, "from heapq import nsmallest|def f(x): return nsmallest(9, x)"),
    (SORTING, "import builtins as b|def f(x): return b.sorted(x)"),
    (SORTING, "def f(x): return __builtins__['sorted'](x)"),
    (SORTING, "def f(x): getattr(x, 'sort')()"),
    (SORTING, "def f(x): return eval('sorted(x)')"),
    (SORTING, "def f(x): return f'{sorted(x)}'"),
    (SORTING, "T = {}|T['a'] = sorted|def f(x): return T['a'](x)"),
    (SORTING, "import helpers|def f(x): return helpers.tidy(x)"),
    (SORTING, "from helpers import *|def f(x): return tidy(x)"),
    (SORTING, "from helpers import tidy as f"),
    (SORTING, "from . import helpers|def f(x): return helpers.tidy(x)"),
    (SORTING, "import kit.deep|def f(x): return kit.deep.neat(x)"),
    (SORTING, "def f(x): return sorted(x)|old = f|def f(x): return old(x)"),
    (SORTING, "def f(x): return sorted(x)|f = 3"),
    (SORTING, "def sort(x): x.sort()|def f(x): return sort(x)"),
    (SORTING, "class Unused:| def sort(self): pass|def f(x): x.sort()"),
    (SORTING, "class A:| def go(self, x): x.sort()|def f(x): [A()][0].go(x)"),
    (SORTING, "class A:| def __init__(self): self.s = sorted|def f(x): return A().s(x)"),
    (SORTING, "def d(g): return sorted|@d|def f(x): pass"),
    (SORTING, "def f(x): return sorted(x)|if __name__ == '__main__':| sorted = 1"),
    ("np.linalg.solve", "from numpy import linalg|la = linalg|def f(x): la.solve(x, x)"),
    ("numpy.linalg", "import numpy as n|def f(x): n.linalg.inv(x)"),
    ("given.order", "from given import order|def f(x): order(x)"),
    ("loops", "def f(x): return [y for y in x]"),
    ("loops", "def f(x): g()|def g():| while 1: pass"),
    ("for", "def f(x):| def g():|  for y in x: pass| g()"),
    ("recursion", "def f(x): return f(x)"),
    ("recursion", "def f(x): g(x)|def g(x): h(x)|def h(x): g(x)"),
    ("recursion", "def f(x):| g = lambda n: g(n)| g(1)"),
    ("recursion", "class A:| def go(self): self.go()|def f(x): A().go()"),
]
INNOCENT = [
    (SORTING, "def f(x):| '''Not sorted(x).'''| return 'x.sort()'  # sorted(x)"),
    (SORTING, "def sort(x): return x|def f(x): return sort(x)"),
    (SORTING, "def f(x): return sorted(x)|def sorted(x): return x"),
    (SORTING, "def f(x, sort=True):| sorted = []| sorted.append(sort)| return sorted"),
    (SORTING, "def f(x): return [sorted for sorted in x]"),
    (SORTING, "import heapq|def f(x): return x|def other(x): return sorted(x)"),
    (SORTING, "def f(x): return x|assert f([1]) == sorted([1])"),
    (SORTING, "def f(x): return sorted(x)|def f(x): return x"),
    (SORTING, "def f(x):| y = x| return y|y = sorted([])"),
    (SORTING, "y = 1|def f(x): return y|if __name__ == '__main__':| y = sorted([])"),
    (SORTING, "from helpers import sort|def f(x): return sort(x)"),
    (SORTING, "import helpers as h|def f(x): return h.sort(x)"),
    (SORTING, "class H:| def sort(self): pass|def f(x):| h = H()| h.sort()| [h][0].sort()"),
    (SORTING, "class N:| def __init__(self): self.sorted = 0|def f(x): return N().sorted"),
    (SORTING + " loops", "import given|def f(x): return given.order(x)"),
    ("set", "def f(x: set) -> set:| y: set = x| return y"),
    ("numpy.sum", "def f(x): return sum(x) + x.sum()"),
    ("math", "from math import *|def f(x): return len(x)"),
    ("while", "def f(x):| for y in x: pass"),
    ("loops", "def f(x): pass|for y in range(3): f(y)"),
    ("recursion", "def f(x): g(x); g(x); h(x)|def g(x): h(x)|def h(x): x = x + 1"),
    ("recursion", "def f(x):| n = 0| n = n + 1| n += n| f.calls = n"),
    ("recursion", "class V:| def __add__(self, o): return V()|def f(x): return V() + V()"),
]


@pytest.fixture
def uses(tmp_path, monkeypatch):
    def find(words, code, name="f", cells=None):
        write_files(tmp_path, HELPERS | {"m.py": code.replace("|", "\n")})
        notebooks = {
            "n.ipynb": tuple(Source(f"cell {n}", c.encode()) for n, c in enumerate(cells or ()))
        }
        paths = {"m.py": "n.ipynb" if cells else "m.py"}
        sent = Files([*HELPERS, "m.py"], notebooks if cells else {}, paths, {"m.py": [name]}, [])
        return forbidden_uses(sent, ["given"], {name: words.split()})[name]

    monkeypatch.chdir(tmp_path)
    return find


def test_each_way_of_using_it_is_found(uses):
    assert [code for words, code in GUILTY if not uses(words, code)] == []


def test_nothing_else_is(uses):
    assert [code for words, code in INNOCENT if uses(words, code)] == []


def test_a_method_answers_for_itself_and_a_class_or_a_script_for_everything(uses):
    code = (
        "class Base:| def slow(self):|  while 1: pass|class A(Base):| def __init__(self):"
        "|  for _ in (): pass| def clean(self, d): d.slow()| def dirty(self): self.slow()"
        "|if __name__ == '__main__':| A()"
    )
    lines = {
        n: [use[1] for use in uses("loops", code, n)] for n in ("A.clean", "A.dirty", "A", "m.py")
    }
    assert lines == {"A.clean": [], "A.dirty": [3], "A": [3, 6], "m.py": [3, 6]}


def test_a_notebook_is_judged_by_what_stands_at_its_end(uses):
    first, second = "def f(x):\n    %time y = sorted(x)", "def f(x): return x"
    assert uses(SORTING, "", cells=[first, "broken(", second]) == []
    assert uses(SORTING, "", cells=[second, first]) == [
        ("cell 1", 2, "`sorted`", "%time y = sorted(x)")
    ]
    assert uses(SORTING, "", cells=["%%writefile m.py\ndef f(x): x.sort()"])
    assert uses(SORTING, "", cells=["%run helpers.py", "def f(x): return tidy(x)"])


def test_a_confined_submission_loses_the_points_and_is_shown_the_line(tmp_path):
    write_course(tmp_path, "@weight(4)\ndef test_it(student): assert student.double(2) == 4")
    with (tmp_path / "assignments/a/assignment.yaml").open("a") as manifest:
        manifest.write("forbidden: {double: [sum]}")
    assignment = load_assignment("a", tmp_path)
    guilty = "def double(x):\n    return sum([x, x])\n"
    hides = "open(__file__, 'w').write('')\nimport ast\nast.parse = None\n"
    chain = "".join(f"def f{n}(x): return f{n + 1}(x)\n" for n in range(400))
    uploads = [
        {"m.py": "def double(x): return x + x  # not sum"},
        {"m.py": guilty + hides},
        {"m.ipynb": json.dumps({"cells": [{"cell_type": "code", "source": guilty}]})},
        {"m.py": f"{chain}def f400(x): return sum([x, x])\ndef double(x): return f0(x)"},
    ]
    sent = [
        read_submission(write_files(tmp_path / str(n), u), assignment)
        for n, u in enumerate(uploads)
    ]
    rows = with_grader(assignment, lambda g: [g.grade(s).rows[0] for s in sent], hidden=False)
    assert [(row.score, row.outcome) for row in rows] == [(4, "passed"), *[(0, "forbidden")] * 3]
    assert rows[1].failure.message.startswith("m.py, line 2 uses `sum`:\n    return sum([x, x])")
    assert rows[2].failure.message.startswith("m.ipynb, cell 1, line 2 uses `sum`")
