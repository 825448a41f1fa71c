"""Mistakes that are written as changes or as functions, alone and two at once."""

import itertools

import pytest
from support import ROOT

from autograder.course.layout import load_assignment
from autograder.engine.suite.overrides import Collision, Override
from autograder.engine.suite.solution import Solutions
from autograder.errors import CourseError

SOURCES = {
    "answers": '''
def f(a, gamma=2):
    """Gives a * gamma + 1, é."""
    if a:
        a = a * gamma
    return (a
        + 1)
'''
}
WRAPPER = """
from answers import f as right
CONSTANTS = (10, 100)
CONSTANT = CONSTANTS[0]
def f(a): return right(a) * CONSTANT
"""
WHOLE = "def f(a): return -a + 1"
TIMES, PLUS = 'CHANGES = [("f", "* gamma", "* 5")]', 'CHANGES = [("f", "a + 1", "a + 2")]'


@pytest.fixture
def override(tmp_path):
    paths = (tmp_path / f"mistake_{n}.py" for n in itertools.count())

    def write(text):
        (path := next(paths)).write_text(f'"""Oops."""\n{text}\n')
        return Override(path)

    return write


def f_of_3(sources):
    exec(sources["answers"], names := {})
    return names["f"](3)


@pytest.mark.parametrize(
    ("change", "answer"),
    [
        (("* gamma", "* 5"), 16),
        (("a + 1", "a + 2"), 8),
        (("gamma=2", "gamma=3"), 10),
        (("a = a", "for _ in range(2):\n    a = a"), 13),
    ],
)
def test_a_change_is_made_outside_the_docstring_however_it_is_spaced(override, change, answer):
    mistake = override(f"CHANGES = [{('f', *change)!r}]")
    assert f_of_3(mistake.applied_to(SOURCES)) == answer
    assert (mistake.functions, mistake.forms, mistake.constants) == ({"f"}, (None,), (None,))


def test_forms_and_constants(override):
    mistake = override("""
CONSTANTS = (4, -2)
CHANGES = {"square": [("f", "* gamma", "* CONSTANT**2")], "name": [("f", "1", "len(FORM)")]}
""")
    assert mistake.forms == ("square", "name")
    chosen = [(), ("square", -2), ("name",)]
    assert [f_of_3(mistake.applied_to(SOURCES, *choice)) for choice in chosen] == [49, 13, 10]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ('[("f", "gam", "x")]', "f has 'gam' nowhere"),
        ('[("f", "gamma", "x")]', "f has 'gamma' 2 times"),
        ('[("g", "a", "x")]', "changes g, which the solution does not define"),
        ('[("f", "* gamma", "* (")]', "not valid Python"),
        ('[("f", "1", "CONSTANT")]', "has no CONSTANTS"),
        ('("f", "1", "2")', "not well formed"),
        ('[("f", " ", "2")]', "not well formed"),
        ('[("f", "1", str(2))]', "is computed"),
        ('{"a": [("f", "1", "2")]}\nFORMS = ("b",)', "FORMS differs"),
    ],
)
def test_a_faulty_file_is_named_and_is_no_collision(override, changes, words):
    with pytest.raises(CourseError, match=rf"mistake_0\.py.*{words}") as error:
        override(f"CHANGES = {changes}").applied_to(SOURCES)
    assert not isinstance(error.value, Collision)


@pytest.mark.parametrize(
    ("first", "second", "answer"),
    [
        (TIMES, PLUS, 17),
        (PLUS, TIMES, 17),
        (TIMES, WRAPPER, 160),
        (WRAPPER, TIMES, 160),
        (WRAPPER, WRAPPER.replace("10, 100", "2, 3"), 140),
        (WHOLE, WRAPPER, -20),
    ],
)
def test_two_mistakes_are_both_made(override, first, second, answer):
    assert f_of_3(override(second).applied_to(override(first).applied_to(SOURCES))) == answer


@pytest.mark.parametrize(
    ("first", "second"),
    [(TIMES, TIMES), (TIMES, WHOLE), (WHOLE, PLUS), (WHOLE, WHOLE), (WRAPPER, WHOLE)],
)
def test_two_mistakes_in_one_place_collide(override, first, second):
    sources = override(first).applied_to(SOURCES)
    with pytest.raises(Collision, match="mistake-1 and mistake-0"):
        override(second).applied_to(sources)


@pytest.mark.parametrize(
    ("name", "pair"),
    [
        ("mdp", ("argmax-for-max", "bootstraps-past-terminal")),
        ("mdp", ("improves-on-stale-utilities", "stops-when-policy-holds")),
        ("mdp", ("count-per-state", "truncation-as-terminal")),
        ("mdp", ("no-discount", "own-utility")),
        ("control", ("policy-lags", "returns-older-utilities")),
    ],
)
def test_shipped_mistakes_give_the_same_code_in_either_order(name, pair):
    solutions = Solutions(load_assignment(name, ROOT))

    def code(*ids):
        sources = solutions.sources
        for id in ids:
            sources = solutions.mistakes[id].applied_to(sources)
        return {line for line in "\n".join(sources.values()).splitlines() if line[:1] == " "}

    assert code(*pair) == code(*reversed(pair))
    assert code(*pair) not in (code(pair[0]), code(pair[1]))
