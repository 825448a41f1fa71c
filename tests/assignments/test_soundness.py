import os

import pytest
from support import ROOT, grade

from autograder.course.layout import assignment_names


@pytest.mark.parametrize("name", assignment_names(ROOT))
def test_the_committed_cases_answers_and_stubs_are_up_to_date(name):
    run = grade("regen", "--check", "-a", name)
    assert run.status == 0, run.output


@pytest.mark.slow
def test_mdp_verifies():
    run = grade("verify", "-a", "mdp")
    assert run.status == 0, run.output
    assert run.output.count(" yes ") == 53


@pytest.mark.skipif(not os.environ.get("BELLMARK_MUTANTS"), reason="set BELLMARK_MUTANTS=1")
def test_no_harmful_mutant_of_mdp_survives():
    run = grade("verify", "--mutants", "-a", "mdp")
    assert run.status == 0, run.output
