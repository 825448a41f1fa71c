import pytest
from support import ROOT

from autograder.course.layout import load_assignment
from autograder.engine.parts import parts_of
from autograder.engine.submission.submission import Submission

MANIFEST = load_assignment("mdp", ROOT).manifest


def parts(**sources):
    sources = {"policy_iteration": "", "q_learning": ""} | sources
    return parts_of(Submission.of_sources(sources), MANIFEST)


def test_an_edit_changes_only_the_part_that_holds_it():
    (planning, learning), (same, edited) = parts(), parts(q_learning="x = 1")
    assert planning == same
    assert learning != edited
    assert [*planning.functions, *learning.functions] == MANIFEST.functions


@pytest.mark.parametrize(
    "way_in",
    ["import first", "def f():\n    from . import first", "from first import *", "import pack"],
)
def test_a_helper_of_a_helper_belongs_to_the_part(way_in):
    helpers = {"first": "import second", "pack.inner": "import second"}
    before, after = (parts(q_learning=way_in, second=text, **helpers) for text in ("1", "2"))
    assert before[0] == after[0]
    assert before[1] != after[1]


@pytest.mark.parametrize(
    "code", ["from policy_iteration import action_values", "__import__('policy_' + 'iteration')"]
)
def test_files_that_can_import_each_other_are_graded_together(code):
    (part,) = parts(q_learning=code)
    assert list(part.functions) == MANIFEST.functions
