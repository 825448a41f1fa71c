"""No slip with the markers may hand the solution out."""

import ast
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT

from autograder.authoring.stubs import make_stubs
from autograder.course.cutting import cut
from autograder.course.layout import Assignment, load_assignment
from autograder.course.manifest import Manifest, Points
from autograder.errors import CourseError

BEGIN, END, SECRET = "    # BEGIN SOLUTION", "    # END SOLUTION", "    return secret"
RAISE = "    raise NotImplementedError  # your code replaces this line"


def stub_of(course, content):
    assignment = Assignment(course, "hw", Manifest(1, "Title", {"a.py": ["f"]}, Points(1, 0)))
    assignment.solution.mkdir(parents=True)
    (assignment.solution / "a.py").write_bytes(content)
    return make_stubs(assignment)["a.py"]


def test_the_students_files_are_what_the_solution_gives():
    assignment = load_assignment("mdp", ROOT)
    for file, text in make_stubs(assignment).items():
        assert (assignment.student / file).read_text("utf-8") == text


@pytest.mark.parametrize(
    ("start", "newline", "encoding"),
    [("", "\n", "utf-8"), ("", "\r\n", "utf-8-sig"), ("# coding: latin-1\n", "\n", "latin-1")],
)
def test_a_solution_as_editors_save_it_gives_the_same_stub(tmp_path, start, newline, encoding):
    kept = f"{start}def f():\n    # é: start solving here"
    text = "\n".join([kept, "    ### begin solution ###", SECRET, "    #END_SOLUTION  "])
    assert stub_of(tmp_path, text.replace("\n", newline).encode(encoding)) == f"{kept}\n{RAISE}\n"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ([BEGIN, SECRET], "line 2: BEGIN SOLUTION has no END"),
        ([SECRET, END], "line 3: END SOLUTION has no BEGIN"),
        ([BEGIN, BEGIN, SECRET, END, END], "line 2: BEGIN SOLUTION has no END"),
        (["    # BEGIN SOLUTON", SECRET, "    # END SOLUTON"], "line 2: this looks like a marker"),
        ([SECRET + BEGIN, END], "line 2: this looks like a marker"),
        ([SECRET], "line 1: f needs `# BEGIN SOLUTION`"),
        (['    """', BEGIN, END, '    """', SECRET], "line 1: f needs `# BEGIN SOLUTION`"),
        (['    """', BEGIN, END, '    """', "    raise secret"], "line 1: f needs"),
        (["    x = 1", BEGIN.strip(), SECRET, END.strip()], "indented like the part"),
        (["    return (", BEGIN, "    secret", END, "    )"], "around whole statements"),
    ],
)
def test_a_slip_is_an_error_that_names_its_place(tmp_path, body, message):
    with pytest.raises(CourseError, match=r"a\.py") as error:
        stub_of(tmp_path, "\n".join(["def f():", *body]).encode())
    assert message in str(error.value)


@pytest.mark.parametrize(
    "line",
    [
        "x = secret  # SOLUTION",
        "x = secret #SOLUTION",
        "x = secret  # solution",
        "x = secret  # SOLUTON",
        "x = secret  # SOLUTION NO PROMPT",
        "x = secret  # Solution no prompt  # noqa",
        "x = secret  # SOLUTION: the largest",
        "# BEGIN SOLUTION NO PROMPT",
        '""" # BEGIN PROMPT"""',
        "seed(7)  # SEED",
        "## Hidden Test ##",
        "# HIDDEN",
        "## Ignore ##",
        "# BEGIN TESTS",
        "### BEGIN HIDDEN TESTS",
        "### begin hidden tests",
        "### HASHED AUTOTEST f()",
        '"=== BEGIN MARK SCHEME ==="',
        '"BEGIN SOLUTION"',
        "# BEGIN_YOUR_CODE",
    ],
)
def test_another_graders_marker_is_refused(line):
    with pytest.raises(CourseError, match=r"a\.py, line 2: "):
        cut("\n".join(["def f():", f"    {line}", BEGIN, SECRET, END]), Path("a.py"))


@pytest.mark.parametrize(
    "line",
    ["# the solution is unique", "# Solution of Ax = b", "h = W @ x  # hidden", "END_TEST = 9"],
)
def test_an_ordinary_line_is_no_marker(line):
    assert line in cut("\n".join([line, BEGIN, f"{SECRET}  # SOLUTION", END]), Path("a.py"))


BLOCKS = st.lists(st.tuples(st.booleans(), st.integers(1, 3)), min_size=1, max_size=6)


def function_of(blocks):
    lines = ["def f():"]
    for is_secret, length in blocks:
        own = [
            f"    {'secret' if is_secret else 'given'}_{len(lines) + n} = 1" for n in range(length)
        ]
        lines += [BEGIN, *own, END] if is_secret else own
    return lines


@settings(derandomize=True, database=None, deadline=None)
@given(BLOCKS)
def test_exactly_the_marked_lines_go(blocks):
    lines = function_of(blocks)
    stub = cut("\n".join(lines), Path("a.py"))
    ast.parse(stub)
    kept = [RAISE if x == BEGIN else x for x in lines if x != END and "secret" not in x]
    assert stub.splitlines() == kept
    assert cut(stub, Path("a.py")) == stub


@settings(derandomize=True, database=None, deadline=None)
@given(BLOCKS, st.data())
def test_one_slip_of_a_finger_in_a_marker_never_leaks(blocks, data):
    lines = function_of([*blocks, (True, 1)])
    row = data.draw(st.sampled_from([n for n, line in enumerate(lines) if line in (BEGIN, END)]))
    start = data.draw(st.integers(0, len(lines[row])))
    end = data.draw(st.integers(start, len(lines[row])))
    lines[row] = lines[row][:start] + data.draw(st.text("#xS _", max_size=2)) + lines[row][end:]
    try:
        assert "secret" not in cut("\n".join(lines), Path("a.py"))
    except CourseError as error:
        assert str(error).startswith("a.py, line ")


KINDS = """\
# BEGIN SOLUTION
LIMIT, scale = secret
# END SOLUTION
class Whole:
    # BEGIN SOLUTION
    def secret(self): pass
    # END SOLUTION
class Part:
    # BEGIN SOLUTION
    RATE = secret
    # END SOLUTION
    def step(self):
        # BEGIN SOLUTION
        class Inner:
            secret = 1
        # END SOLUTION
    # BEGIN SOLUTION
    def _secret(self): pass
    # END SOLUTION
# BEGIN SOLUTION
print(secret)
# END SOLUTION
"""
LISTED = ["LIMIT", "Whole", "Part.RATE", "Part.step", "a.py"]


def stub_with(course, names, text):
    assignment = Assignment(course, "hw", Manifest(1, "Title", {"a.py": names}, Points(1, 0)))
    assignment.solution.mkdir(parents=True)
    (assignment.solution / "a.py").write_text(text)
    return make_stubs(assignment)["a.py"]


def test_classes_methods_variables_and_scripts_each_get_a_stub(tmp_path):
    lines = [line.partition("  #")[0] for line in stub_with(tmp_path, LISTED, KINDS).splitlines()]
    assert lines == [
        "LIMIT = None",
        "class Whole:",
        "    pass",
        "class Part:",
        "    RATE = None",
        "    def step(self):",
        "        raise NotImplementedError",
        "raise NotImplementedError",
    ]


@pytest.mark.parametrize("name", LISTED)
def test_whatever_is_listed_needs_markers(tmp_path, name):
    unmarked = "\n".join(line for line in KINDS.splitlines() if "SOLUTION" not in line)
    with pytest.raises(CourseError, match="needs `# BEGIN SOLUTION`"):
        stub_with(tmp_path, [name], unmarked)
