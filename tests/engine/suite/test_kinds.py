"""Classes, methods, variables and scripts, from their mistakes to the files that hold them."""

import json

import pytest
from miniature import HEADER
from small_class import write_files

from autograder.authoring.notebook import starter_notebook
from autograder.authoring.regen import regenerate
from autograder.authoring.stubs import make_stubs
from autograder.course.layout import load_assignment
from autograder.engine.grader import with_grader
from autograder.engine.submission.submission import read_submission
from autograder.parallel import no_progress
from autograder.reporting.results import summary

CODE = """\
# BEGIN SOLUTION
ANSWER = 1
# END SOLUTION
class Shape:
    def __init__(self, side):
        self.side = side
    @property
    def area(self):
        # BEGIN SOLUTION
        return self.side**2
        # END SOLUTION
    def grow(self):
        # BEGIN SOLUTION
        self.side += 3
        # END SOLUTION
class Box(Shape):
    def __init__(self, side):
        # BEGIN SOLUTION
        super().__init__(side + 1)
        # END SOLUTION
"""
SCRIPT = "# BEGIN SOLUTION\nprint(input() * 2)\n# END SOLUTION\n"
SUITE = """
@weight(1)
def test_answer(student, reference): expect_close(student.ANSWER, reference.ANSWER)
@weight(1)
def test_area(student, reference): expect_close(student.Shape(3).area, reference.Shape(3).area)
@weight(1)
def test_grow(student, reference):
    mine, theirs = student.Shape(3), reference.Shape(3)
    mine.grow(), theirs.grow()
    expect_close(mine.side, theirs.side)
@weight(1)
def test_box(student, reference): expect_close(student.Box(3).side, reference.Box(3).side)
@weight(1)
def test_echo(student, reference):
    expect_close(*(run_script(w, "echo.py", stdin="ab").stdout for w in (student, reference)))
"""
MANIFEST = """
format: 1
title: A
files: {shapes.py: [ANSWER, Shape.area, Shape.grow, Box], echo.py: [echo.py]}
points: {public: 5, hidden: 0, manual: 7}
"""
MISTAKES = {
    "two": "ANSWER = 2",
    "perimeter": "class Shape:\n    @property\n    def area(self): return 4 * self.side",
    "slow": 'CHANGES = [("Shape.grow", "3", "1")]',
    "thin": "class Box(Shape):\n    def __init__(self, side): super().__init__(side)",
    "thrice": 'CHANGES = [("echo.py", "2", "3")]',
}


@pytest.fixture(scope="module")
def assignment(tmp_path_factory):
    files = {f"solution/a/mistakes/{n}.py": f'"""Oops."""\n{code}' for n, code in MISTAKES.items()}
    files |= {"solution/a/shapes.py": CODE, "solution/a/echo.py": SCRIPT}
    files |= {
        "assignments/a/assignment.yaml": MANIFEST,
        "assignments/a/public/test_a.py": HEADER + SUITE,
    }
    assignment = load_assignment("a", write_files(tmp_path_factory.mktemp("kinds"), files))
    # That is, each mistake is caught and named, and no answer that does nothing earns anything.
    assert [verdict.misses for verdict in regenerate(assignment, {}, no_progress).misses] == []
    return assignment


def test_the_work_is_found_beside_an_untouched_stub(assignment, tmp_path):
    stubs, notebook = make_stubs(assignment), json.loads(starter_notebook(assignment))
    assert "**Also submit** echo.py" in "".join(notebook["cells"][1]["source"])
    untouched = json.dumps(notebook)
    notebook["cells"].append({"cell_type": "code", "source": CODE})
    uploads = {
        "shapes (1).py": stubs | {"shapes (1).py": CODE},
        "mine.py": stubs | {"mine.py": CODE},
        "a.ipynb": stubs | {"a.ipynb": json.dumps(notebook)},
        "shapes.py": {"shapes.py": CODE, "a.ipynb": untouched},
    }
    sent = [
        read_submission(write_files(tmp_path / str(n), files | {"echo.py": SCRIPT}), assignment)
        for n, files in enumerate(uploads.values())
    ]
    assert [submission.paths["shapes.py"] for submission in sent] == list(uploads)
    reports = with_grader(
        assignment, lambda g: [g.grade(s, trusted=True) for s in sent], hidden=False
    )
    assert [report.score for report in reports] == [5] * 4
    assert "up to 7 more points" in summary(reports[0])


def test_a_class_is_known_by_the_methods_that_students_write(tmp_path):
    manifest = MANIFEST.replace("ANSWER, Shape.area, Shape.grow, Box", "Shape")
    files = {"assignments/a/assignment.yaml": manifest, "solution/a/shapes.py": CODE}
    assignment = load_assignment("a", write_files(tmp_path, files | {"solution/a/echo.py": SCRIPT}))
    for n, name in enumerate(["shapes (1).py", "mine.py"]):
        folder = write_files(tmp_path / str(n), make_stubs(assignment) | {name: CODE})
        assert read_submission(folder, assignment).paths["shapes.py"] == name
