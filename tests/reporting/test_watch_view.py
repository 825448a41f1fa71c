"""The screen of `grade local --watch`."""

import pytest

from autograder.engine.report import Failure, Finding, Frame, Report, Row
from autograder.reporting import watch_view


def row(function, outcome, calls=(), waits=None):
    made = Row(function, "It works", function, "public", "1", "visible", [], 1, outcome=outcome)
    made.score = float(made.passed)
    if outcome not in ("passed", "not-run"):
        frames = [Frame("work.py", 1, waits, "")] if waits else []
        made.failure = Failure(f"{function} is off", "case-1", "", ["x = 1\n" * 20], frames=frames)
        made.finding = Finding({"slip": "Mind the sign."}, calls_wrong=list(calls))
    return made


def report(*rows):
    return Report("Title", list(rows), files={row.function: "work.py" for row in rows})


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([row("a", "passed"), row("b", "todo"), row("c", "wrong")], "b"),
        ([row("a", "todo", waits="c"), row("b", "todo"), row("c", "todo")], "c"),
        ([row("a", "wrong", "b"), row("b", "wrong", "c"), row("c", "wrong")], "c"),
        ([row("a", "wrong", "b"), row("b", "wrong", "a")], "a"),
        ([row("a", "not-run"), row("b", "wrong")], None),
        ([row("a", "wrong", "b"), row("b", "not-run")], "a"),
        ([row("a", "passed")], None),
    ],
)
def test_the_focus_is_on_what_needs_doing_first(rows, expected):
    assert getattr(watch_view.in_focus(report(*rows)), "function", None) == expected


def test_a_failure_is_shown_though_an_earlier_function_was_skipped():
    lines = watch_view.view(report(row("a", "todo"), row("b", "wrong")), "Done.")(80, 99)
    text = "\n".join(line.text for line in lines)
    assert text.index("To do: write a") < text.index("b is off")


@pytest.mark.parametrize("height", [6, 16, 24, 40])
def test_a_short_screen_keeps_what_matters_most(height):
    rows = [row(f"f{number}", "wrong") for number in range(11)]
    lines = [line.text for line in watch_view.view(report(*rows), "Done.")(80, height)]
    assert len(lines) <= height
    assert lines[-3:-1] == ["In full: grade local -q f0", "Score: 0/11. 0 of 11 functions pass."]
    assert height < 16 or {"  Mind the sign.", "  f0 is off"} <= set(lines)


def test_the_note_on_python_is_on_the_screen():
    view = watch_view.view(report(row("a", "passed")), "Done.", note="This is Python 9.")
    assert "This is Python 9." in [line.text for line in view(80, 99)]
