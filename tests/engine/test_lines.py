"""Pointing at the line, on model-written slips."""

import json
import os
import subprocess
import sys

import pytest
from miniature import HEADER
from small_class import batch, code, small_course, write_files
from support import grade_local

from autograder.course.layout import load_assignment
from autograder.engine.diagnosis.lines import point_at_lines
from autograder.engine.grader import with_grader
from autograder.engine.submission.submission import read_submission
from autograder.reporting import html, terminal

MANIFEST = """
format: 1
title: A
files: {m.py: [total, Tally.add]}
points: {public: 4, hidden: 0}
limits: {cpu_seconds: 0.3, memory_mb: 200}
"""
SUITE = """
@weight(2)
@pytest.mark.parametrize("xs,limit,want", [([3], 9, 3), ([2, 5, 40], 50, 47), ([4, 7, 9], 10, 11)])
def test_total(student, xs, limit, want):
    assert student.total(xs, limit) == want

class TestTally(unittest.TestCase):
    @weight(2)
    def test_add(self):
        tally = self.student.Tally()
        self.assertEqual([tally.add(5), tally.add(9)], [5, 14])
"""
RIGHT = """def total(xs, limit):
    result, i = 0, 0
    while i < len(xs):
        result += xs[i]
        i += 1
        if result > limit:
            break
    return result

class Base:
    def __init__(self):
        self.count = 0

class Tally(Base):
    def __init__(self):
        super().__init__()
    def add(self, x):
        self.count += x
        return self.count
"""
HELPER = "def plus(a, b):\n    return a - b\n"
WITH_HELPER = "from h import plus\n" + RIGHT.replace(
    "result += xs[i]", "result = plus(result, xs[i])"
)
SLIPS = {  # the old text, the new text, and the line
    "an operator": ("result += xs", "result -= xs", 4),
    "an index": ("xs[i]", "xs[0]", 4),
    "an exception": ("i < len", "i <= len", 3),
    "an endless loop": (
        "i += 1\n        if result > limit",
        "i += 0\n        if result > 1e999",
        None,
    ),
    "an indent": ("    return result", "        return result", 8),
    "a method": ("self.count += x", "self.count = x", 18),
    "a base class": ("self.count = 0", "self.count = 1", 12),
    "a whole other idea": ("result += xs[i]", "result = len(str(xs)) * 17", None),
}


def notebook(source):
    cells = [{"cell_type": "code", "source": text} for text in ("%time x = 1", source)]
    return json.dumps({"cells": cells, "nbformat": 4})


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lines")
    files = {
        "assignments/a/assignment.yaml": MANIFEST,
        "assignments/a/public/test_a.py": HEADER + SUITE,
        "solution/a/m.py": RIGHT,
        "a helper/m.py": WITH_HELPER,
        "a helper/h.py": HELPER,
        "a notebook/work.ipynb": notebook(RIGHT.replace("result += xs", "result -= xs")),
        "a liar/m.py": RIGHT.replace("result += xs", "result -= xs")
        + "import autograder.sandbox.patching as p\np.list_edits = lambda *_: [((), [])]\n",
    }
    files |= {f"{name}/m.py": RIGHT.replace(old, new) for name, (old, new, _) in SLIPS.items()}
    assignment = load_assignment("a", write_files(folder, files))

    def report_of(grader, name):
        submission = read_submission(folder / name, assignment)
        report = grader.grade(submission, trusted=True)
        before = [(row.score, row.outcome) for row in report.rows]
        point_at_lines(grader, submission, report, True)
        assert [(row.score, row.outcome) for row in report.rows] == before
        return report

    names = [*SLIPS, "a helper", "a notebook", "a liar"]
    return with_grader(assignment, lambda g: {n: report_of(g, n) for n in names}, hidden=False)


def places(report):
    return [line[:2] for row in report.rows for line in row.lines]


@pytest.mark.parametrize("name", SLIPS)
def test_the_line_is_found_or_none_is_named(reports, name):
    found, line = places(reports[name]), SLIPS[name][2]
    assert reports[name].score < 4
    assert (("m.py", line) in found and len(found) <= 3) if line else not found


def test_it_may_lie_in_a_helper_file_or_a_cell(reports):
    assert ("h.py", 2) in places(reports["a helper"])
    [(label, line)] = places(reports["a notebook"])
    assert "cell 2" in label
    assert line == 4


def test_a_worker_that_talks_nonsense_gets_no_line(reports):
    assert not places(reports["a liar"])


def test_the_report_starts_with_it_and_quotes_the_line_but_not_the_edit(reports):
    lines = [line.text for line in terminal.render(reports["an operator"])]
    assert lines[2] == "Fix first: total. Look at line 4 of m.py."
    for text in ("\n".join(lines), html.page(reports["an operator"])):
        assert "4 | result -= xs[i]" in text
        assert "+=" not in text


def test_the_manifest_can_turn_it_off(tmp_path):
    found = []
    for rules in ("", "hints: false\n"):
        course = write_files(small_course(tmp_path, rules), {"w/sums.py": code("return 2 + x")})
        rows = grade_local(tmp_path, "w", cwd=course).results["tests"]
        found.append([row["extra_data"]["lines"] for row in rows])
    assert found == [[[{"file": "sums.py", "line": 2}], []], [[], []]]


def test_a_batch_does_it_when_asked(tmp_path):
    course = write_files(small_course(tmp_path), {"in/ann/sums.py": code("return 2 + x")})
    for options, count in [((), 0), (("--hints",), 1)]:
        assert batch(course, "in", *options).scores == {"ann": "5"}
        rows = json.loads((course / "out/results/ann.json").read_text())["tests"]
        assert sum(len(row["extra_data"]["lines"]) for row in rows) == count


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_a_terminal_names_the_slow_function_and_shows_the_score_before_the_line(tmp_path):
    import pty

    endless = code(halve="while x > 0:\n        x += 0\n    return x")
    course = write_files(small_course(tmp_path), {"student/sums.py": endless})
    screen, terminal_end = pty.openpty()
    command, shown = [sys.executable, "-m", "autograder", "local"], b""
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, cwd=course, stdout=terminal_end, env=environment):
        os.close(terminal_end)
        while b"hidden checks" not in shown:
            shown += os.read(screen, 4096)
    os.close(screen)
    marks = [b"2/2  passed", b"Grading halve...", b"2/4. Looking for the line", b"Fix first: halve"]
    assert sorted(marks, key=shown.index) == marks
