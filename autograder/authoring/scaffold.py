"""The files that `grade init` and `grade new` start from. $name is the assignment's."""

COURSE_FILES = {
    "README.md": """\
# A Bellmark course

For staff only: this folder holds the solutions and the hidden cases. Students get the handout.

| To | Run |
|---|---|
| Grade the reference | `grade local solution --hidden` |
| Add an assignment | `grade new NAME` |
| Bring answers and stubs up to date after an edit | `grade regen --update` |
| Prove an assignment sound | `grade verify` |
| Make the Gradescope autograder | `grade build -o autograder.zip` |
| Make what students download | `grade handout -o handout.zip` |

These act on the assignment that `assignments/course.yaml` names. `-a NAME` picks another.
""",
    "pytest.ini": """\
[pytest]
testpaths = assignments
# Lets a hidden suite import the public one, and two assignments use the same file names.
addopts = --import-mode=importlib
""",
    ".gitignore": "__pycache__/\n.pytest_cache/\n.venv/\n/*.zip\n/.bellmark-*/\n",
    ".gitattributes": "* text=auto eol=lf\nrecorded.jsonl linguist-generated -diff\n",
}

ASSIGNMENT_FILES = {
    "solution/$name/answers.py": '''\
def spread(values):
    """The largest of the numbers in `values`, minus the smallest."""
    # BEGIN SOLUTION
    return max(values) - min(values)
    # END SOLUTION
''',
    "solution/$name/mistakes/assumes_sorted.py": '''\
"""Your code seems to take the first value for the smallest, and the last for the largest.

The values come in any order.
"""


def spread(values):
    return values[-1] - values[0]
''',
    "assignments/$name/assignment.yaml": """\
format: 1
title: "$name"

files:
  answers.py: [spread]  # the functions that students write

points: {public: 40, hidden: 60}  # the weights in each suite add up to these

# Each set is drawn by the function of its name in recipes.py, which is given an entry's other
# keys. The hidden suite gets the same kinds of case, drawn from a secret seed.
cases:
  lists:
    # Small cases that teach. They come first.
    - {kind: short list, length: 3, count: 3}
    # All that answers must be right for: state it in README.md too. `grade regen` draws many cases
    # from its edges, and keeps the fewest that catch the mistakes and mutants that the others miss.
    - domain:
        length: [1, 200]
        between: {usual: [-50, 50], all negative: [-9, -1], all equal: [4, 4], huge: [-1e9, 1e9]}
""",
    "assignments/$name/recipes.py": '''\
"""Each function draws one case for the set of its name in assignment.yaml."""


def lists(dice, reference, length, between=(-50, 50)):
    return {"values": dice.numbers(length, *between).tolist()}
''',
    "assignments/$name/public/test_public.py": '''\
from gradescope_utils.autograder_utils.decorators import weight

from autograder.checks import cases, expect_close


@weight(40)
@cases("lists")
def test_answer(student, reference, values):
    """The spread is the largest value minus the smallest."""
    expect_close(student.spread(values), reference.spread(values))
''',
    "assignments/$name/hidden/test_hidden.py": '''\
"""The public checks again, on cases from a secret seed."""

from gradescope_utils.autograder_utils.decorators import weight

from autograder.checks import again

from ..public import test_public as public

test_answer = weight(60)(again(public.test_answer))
''',
    "assignments/$name/README.md": """\
# $name

Complete each function in `student/$name/`. Its docstring says what it must return.

A list has from 1 to 200 numbers, each from -1e9 to 1e9.

Run `grade local` to check your work. The hidden checks, which run when you submit, are the same
checks on other cases.
""",
}
