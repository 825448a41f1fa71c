"""Each recipe of docs/cookbook.md is a sound assignment."""

import re

import pytest
from small_class import write_files
from support import ROOT

from autograder.authoring.regen import regenerate
from autograder.course.layout import load_assignment
from autograder.parallel import no_progress

PAGE = (ROOT / "docs/cookbook.md").read_text("utf-8")
FILES = dict(re.findall(r"`(\S+)`:\n\n```\w+\n(.*?)```", PAGE, re.DOTALL))
NAMES = ["bank", "roots", "count", "sales", "losses"]


def test_no_recipe_is_left_out():
    assert {path.split("/")[1] for path in FILES} == set(NAMES)


@pytest.mark.parametrize("name", [*NAMES[:-1], pytest.param("losses", marks=pytest.mark.slow)])
def test_a_recipe_is_certified(tmp_path, name):
    assignment = load_assignment(name, write_files(tmp_path, FILES))
    for package in assignment.manifest.packages:
        pytest.importorskip(package)
    outcome = regenerate(assignment, {}, no_progress)
    assert (outcome.misses, len(outcome.changes)) == ([], 1)
