"""Domains, the search of their pools, and the audit, on a course of two tiny functions."""

import shutil

import numpy as np
import pytest
from small_class import batch, write_files
from support import edit

from autograder.authoring import regen
from autograder.authoring.domains import kinds_in
from autograder.authoring.draw_cases import draw
from autograder.authoring.freshness import stale_records
from autograder.authoring.search import fewest
from autograder.authoring.slips import HOOK, hooked, twisted
from autograder.classroom.output_folder import OutputFolder
from autograder.course.layout import load_assignment
from autograder.engine.grader import with_grader
from autograder.engine.submission.submission import Submission
from autograder.engine.suite.case_lookup import case_sets
from autograder.engine.suite.dice import Dice
from autograder.errors import CourseError
from autograder.parallel import no_progress

MANIFEST = "assignments/a/assignment.yaml"
RECORDS = [f"assignments/a/{phase}/recorded.jsonl" for phase in ("public", "hidden")]
SOLUTION = """
def scale(x, share):
    # BEGIN SOLUTION
    return x * share + 3
    # END SOLUTION


def triple(n):
    # BEGIN SOLUTION
    return 3 * n
    # END SOLUTION
"""
HEADER = (
    "from autograder.checks import *\n"
    "from gradescope_utils.autograder_utils.decorators import weight\n"
)
FILES = {
    MANIFEST: """
format: 1
title: A
files: {m.py: [scale, triple]}
points: {public: 2, hidden: 2}
cases:
  pairs:
    - {x: 7, share: 0.3}
    - domain: {x: [-5000, 5000], share: [0, 1.0]}
  numbers:
    - {n: 4}
""",
    "assignments/a/recipes.py": """
def pairs(dice, reference, x, share):
    return {"x": x, "share": share}


def numbers(dice, reference, n):
    return {"n": n + dice.integer(20)}
""",
    "assignments/a/public/test_a.py": HEADER
    + """
@weight(1)
def test_scale(student, reference, x, share):
    expect_close(student.scale(x, share), reference.scale(x, share))

@weight(1)
def test_triple(student, reference, n):
    expect_close(student.triple(n), reference.triple(n))
""",
    "assignments/a/hidden/test_b.py": HEADER
    + "from ..public import test_a\n"
    + "test_scale, test_triple = again(test_a.test_scale), again(test_a.test_triple)\n",
    "solution/a/m.py": SOLUTION,
    "solution/a/mistakes/doubles.py": '"""It doubles."""\ndef triple(n):\n    return 2 * n\n',
    "solution/a/mistakes/no_offset.py": '"""Add 3."""\ndef scale(x, share): return x * share\n',
}


def update(course, seeds=None, **options):
    tasks = {}
    outcome = regen.regenerate(
        load_assignment("a", course), seeds or {}, lambda t, _, n: tasks.update({t: n}), **options
    )
    assert not outcome.misses
    return outcome, tasks


def records(course):
    return [(course / path).read_bytes() for path in RECORDS]


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    course = write_files(tmp_path_factory.mktemp("drawn"), FILES)
    update(course, {"hidden": "1"})
    return course


@pytest.fixture
def course(drawn, tmp_path):
    return shutil.copytree(drawn, tmp_path / "course")


def test_a_pool_has_every_edge_and_stays_in_range():
    domain = {"n": [1, 5000], "p": [0, 0.99], "way": {"usual": "a", "other way": "b"}, "fixed": 3}
    kinds = kinds_in(domain, 60, Dice("kinds"))
    options = [kind.draw(Dice(str(place))) for place, kind in enumerate(kinds)]
    assert all(type(o["n"]) is int and 1 <= o["n"] <= 5000 and 0 <= o["p"] <= 0.99 for o in options)
    assert {o["n"] for o in options} > {1, 5000}
    assert {o["p"] for o in options} > {0, 0.99}
    assert {(o["way"], o["fixed"]) for o in options} == {("a", 3), ("b", 3)}
    assert {"ordinary", "n 1", "p near 0", "n over 2,000", "other way"} < {k.name for k in kinds}


@pytest.mark.parametrize(
    "bounds", [[0, 1], [5, 6], [-3, -2], [500, 510], [-1e9, -1e8], [1e-9, 2e-9]]
)
def test_odd_ranges_are_kept_to(bounds):
    for place, kind in enumerate(kinds_in({"x": bounds}, 20, Dice(""))):
        assert bounds[0] <= kind.draw(Dice(str(place)))["x"] <= bounds[1]


def test_the_fewest_cases_are_kept():
    needs = [{"a", "b"}, {"a", "b"}, {"a", "c"}, {"a", "c"}, {"b"}, {"c"}, {"d", "e"}, set()]
    assert fewest(needs, {"a": 1, "b": 1, "c": 1, "d": 9, "e": 2}) == {"b", "c", "e"}


@pytest.mark.parametrize(
    ("slip", "before", "after"),
    [
        ("a cap of 100", 250, 100),
        ("a floor of 0", [-1.5, 2.0], [0.0, 2.0]),
        ("rounding to 3 places", 0.0004, 0.0),
        ("a falsy zero", 0, 1),
        ("uint8", 256, 0),
        ("a squeezed axis", np.ones((1, 2)), np.ones(2)),
        ("terms under 0.001 skipped", np.array([1e-4, 1]), np.array([0.0, 1])),
        ("only the first 10", "abcdefghijk", "abcdefghij"),
        ("a cap of 10", {"no": "number"}, {"no": "number"}),
    ],
)
def test_each_slip(slip, before, after):
    got = twisted(slip, before, 1)
    assert type(got) is type(after)
    assert np.array_equal(got, after)


def test_hooks_leave_a_module_as_it_was():
    source = """
from __future__ import annotations
import math
class Base:
    def size(self, *items): return len(items)
class Box(Base):
    def size(self, n: int = 2, /):
        self.seen = [0]
        self.seen[0] += n
        match n:
            case math.inf: return f"{n + 1}"
        return super().size(*range(self.seen[0])) + (lambda: abs(-n))()
"""
    exec(hooked({"m": source})["m"], names := {})
    seen = []
    names[HOOK] = lambda place, value: seen.append(value) or value
    assert (names["Box"]().size(3), seen[-1]) == (6, 6)


def test_the_chosen_cases_catch_what_the_listed_one_misses(drawn):
    bodies = [
        "x * min(share, 0.99) + 3",
        "x * (share or 0.5) + 3",
        "x * round(share, 2) + 3",
        "max(x, -1000) * share + 3",
        "x * share + 3",
    ]
    sent = [Submission.of_sources({"m": f"def scale(x, share): return {body}"}) for body in bodies]
    reports = with_grader(
        load_assignment("a", drawn),
        lambda grader: [grader.grade(s, only=["scale"], trusted=True) for s in sent],
        hidden=True,
    )
    assert [sum(row.score for row in report.rows) for report in reports] == [0, 0, 0, 0, 2]


def test_the_hidden_suite_has_the_public_kinds_with_other_numbers(drawn):
    public, hidden = (
        case_sets(load_assignment("a", drawn), p)["pairs"] for p in ("public", "hidden")
    )
    assert 1 < len(public) < 15
    assert [case.kind for case in public] == [case.kind for case in hidden]
    assert [case.arguments for case in public] != [case.arguments for case in hidden]


def test_the_same_seeds_give_the_same_bytes(drawn, course):
    update(course, {"public": "0", "hidden": "1"})
    assert records(course) == records(drawn)


def test_new_hidden_cases_need_no_search(course):
    assert list(update(course, {"hidden": "2"})[1]) == ["Certifying"]


def test_an_edit_is_proved_only_where_it_reaches_and_gives_the_same_record(course, tmp_path):
    edit(course / "solution/a/m.py", "3 * n", "n * 3")
    tasks = update(course)[1]
    twin = write_files(
        tmp_path / "twin", FILES | {"solution/a/m.py": SOLUTION.replace("3 * n", "n * 3")}
    )
    assert "Searching" not in tasks
    assert tasks["Certifying"] == update(twin, {"hidden": "1"})[1]["Certifying"] - 1
    assert records(course) == records(twin)


def test_an_edit_that_breaks_a_proof_is_noticed(course):
    edit(course / "solution/a/m.py", "3 * n", "2 * n")
    outcome = regen.regenerate(load_assignment("a", course), {}, no_progress)
    assert [verdict.name for verdict in outcome.misses] == ["doubles"]


def test_a_new_mistake_gets_a_case_from_the_pool(course):
    code = "def scale(x, share):\n    return x * share + 3 + 900 * (x == -5000 and share == 1)\n"
    write_files(course, {"solution/a/mistakes/rare.py": f'"""Rare."""\n{code}'})
    assert "Searching" in update(course)[1]
    assert not stale_records(load_assignment("a", course))


def test_a_case_that_a_right_answer_fails_is_left_out_and_told_of(course):
    code = "def scale(x, share):\n    return x / (1 / share) + 3\n"
    write_files(course, {"solution/a/alternatives/divides.py": code})
    notes = " ".join(update(course, {"public": "0"})[0].notes)
    assert "that divides fails" in notes
    assert "the edge `share 0`" in notes
    assert all(
        c.arguments["share"] for c in case_sets(load_assignment("a", course), "hidden")["pairs"]
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[0, 1.0]", "[1, 0]", r"pairs\[1\]`: in the domain, share is \[1, 0\]"),
        ("[0, 1.0]}", "[0, 1.0]}\n      count: 3", "count must be more"),
        ("share: [0", "shar: [0", "unexpected keyword argument 'shar'"),
        ("  numbers:", "hidden_cases: {pairs: [{domain: {x: 1}}]}\n#", "serves both suites"),
    ],
)
def test_a_wrong_domain_is_explained(course, old, new, message):
    edit(course / MANIFEST, old, new)
    if "hidden_cases" in new:
        edit(course / MANIFEST, "    - {n: 4}", "")
    with pytest.raises(CourseError, match=message):
        update(course)


def test_the_audit_flags_a_rare_slip_and_its_case_can_be_pasted(course, tmp_path):
    seen = {
        case.arguments["n"]
        for phase in ("public", "hidden")
        for case in case_sets(load_assignment("a", course), phase)["numbers"]
    }
    rare = SOLUTION.replace("3 * n", f"3 * n * (n in {seen} or n < 12)")
    work = {"ann/m.py": SOLUTION, "bo/m.py": rare, "cy/m.py": SOLUTION.replace("3 * n", "n")}
    export = write_files(tmp_path / "export", work)
    run = batch(course, export, "--audit")
    flagged = [name for name, row in run.table.items() if "audit" in row["attention"]]
    assert (flagged, run.scores) == (["bo"], {"ann": "4", "bo": "4", "cy": "2"})
    assert "audit" in batch(course, export).table["bo"]["attention"]
    pages = [*(course / "out").glob("feedback/*"), *(course / "out").glob("results/*")]
    assert len(pages) == 6
    assert not any("dice" in page.read_text("utf-8") for page in pages)

    (finding,) = OutputFolder(course / "out").recall("bo")["marks"]["audit"]
    assert finding["yaml"].split("dice: ")[1][:17] in (course / "out/report.html").read_text(
        "utf-8"
    )
    write_files(course, {"assignments/a/hidden/own_cases.yaml": finding["yaml"]})
    pasted = draw(load_assignment("a", course), "hidden", "any")["numbers"][-1]
    assert f"n = {pasted.arguments['n']}" in finding["message"]
    update(course)
    assert batch(course, export).scores == {"ann": "4", "bo": "3", "cy": "2"}
