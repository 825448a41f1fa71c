"""`grade local --watch`, through the real command."""

import contextlib
import json
import os
import queue
import re
import shutil
import subprocess
import sys
import threading

import pytest
from support import ARGMAX_FOR_MAX, SOLUTION, copy_course, edit, grade, grade_local

WRONG_RATE = "\ndef learning_rate(n, c): return 1 / n\n"
RATE = ("-q", "learning_rate")


class Watch:
    def __init__(self, process):
        self.process, self.lines = process, queue.Queue()
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        with contextlib.suppress(ValueError):  # the test is over, and has closed the pipe
            for line in self.process.stdout:
                self.lines.put(line)
        self.lines.put(None)

    def until(self, text):
        seen = ""
        while text not in seen:
            line = self.lines.get(timeout=200)
            assert line is not None, f"it ended after:\n{seen}"
            seen += line
        return seen

    def verdict(self):
        return self.until("Ctrl-C quits")


@contextlib.contextmanager
def watching(course, *arguments, **settings):
    command = [sys.executable, "-m", "autograder", "local", "--watch", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    environment = os.environ | {"PYTHONUTF8": "1"} | settings
    with subprocess.Popen(command, cwd=course, env=environment, **pipes) as process:
        try:
            yield Watch(process)
        finally:
            process.terminate()


@pytest.fixture
def course(tmp_path):
    return copy_course(tmp_path)


def save(course, addition="", module="q_learning"):
    """As most editors do: write another file, and rename it over the old one."""
    path = course / "student" / "mdp" / f"{module}.py"
    draft = path.with_name(f".{path.name}.swp")
    draft.write_text((SOLUTION / path.name).read_text("utf-8") + addition, "utf-8")
    draft.replace(path)


def test_the_focus_follows_the_work_and_the_result_is_that_of_a_single_run(course):
    with watching(course, "--json", "watched.json") as watch:
        assert "To do: write evaluation_sweep in student/mdp/policy_iteration.py" in watch.verdict()
        save(course, module="policy_iteration")
        assert "To do: write utilities_and_policy" in watch.verdict()
        save(course, WRONG_RATE)
        shown = watch.verdict()
        assert "--- learning_rate" in shown
        assert "--- learn_from_trace" not in shown
        single = grade_local(course, cwd=course)
        assert f"Score: {single.score:g}/40" in shown
        watch.process.terminate()
        assert watch.process.wait(200) == 130
    assert json.loads((course / "watched.json").read_text()) == single.results


def test_a_save_ends_a_run_that_is_stuck_and_its_result_is_never_shown(course):
    edit(course / "assignments/mdp/assignment.yaml", "cpu_seconds: 3,", "cpu_seconds: 900,")
    save(course, "\ndef learning_rate(n, c):\n    while True: pass\n")
    with watching(course, *RATE) as watch:
        watch.until("Grading...")
        save(course)
        shown = watch.verdict()
    assert "Score: 2/2" in shown
    assert "too slow" not in shown


def test_the_diagnosis_in_focus_does_not_wait_for_a_slow_function(course):
    edit(course / "assignments/mdp/assignment.yaml", "cpu_seconds: 3,", "cpu_seconds: 900,")
    with watching(course, "-q", "q_update", "-q", "q_learning") as watch:
        watch.verdict()
        mistake = ARGMAX_FOR_MAX
        save(course, f"\n{mistake}\ndef q_learning(*arguments):\n    while True: pass\n")
        shown = watch.until("Likely mistake: argmax-for-max")
    assert re.search(r"q_learning +0/\d+ +grading\.\.\.", shown)
    assert "Score" not in shown


@pytest.mark.parametrize("polling", ["", "1"])
def test_a_changed_helper_is_noticed(course, polling):
    helper = course / "student" / "mdp" / "rates.py"
    helper.write_text(WRONG_RATE)
    save(course, "\nfrom rates import learning_rate\n")
    with watching(course, *RATE, WATCHFILES_FORCE_POLLING=polling) as watch:
        assert "Score: 0/2" in watch.verdict()
        helper.write_text("def learning_rate(n, c): return c / (c + n)\n")
        watch.until("Score: 2/2")


def test_it_outlives_the_loss_of_its_folder(course):
    save(course)
    with watching(course, *RATE) as watch:
        assert "Score: 2/2" in watch.verdict()
        (course / "student").rename(course / "aside")
        assert "There is no" in watch.verdict()
        shutil.copytree(course / "aside", course / "copy")
        (course / "copy").rename(course / "student")
        assert "Score: 2/2" in watch.verdict()
        save(course, WRONG_RATE)
        assert "Score: 0/2" in watch.verdict()


def test_a_changed_suite_is_loaded_again_and_a_broken_one_is_waited_out(course):
    suite = course / "assignments/mdp/public/test_learning.py"
    save(course)
    with watching(course, *RATE) as watch:
        assert "Score: 2/2" in watch.verdict()
        edit(suite, "def test_rate(", "def test_rate((")
        watch.until("SyntaxError")
        edit(suite, "def test_rate((", "def test_rate(")
        watch.until("Score: 2/2")
        edit(suite, "student.learning_rate(n, c)", "student.learning_rate(c, n)")
        watch.until("Score: 0/2")


def test_a_path_that_is_not_there_is_refused_at_once():
    run = grade("local", "nowhere", "--watch")
    assert run.status == 2
    assert "There is no nowhere" in run.output


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_a_terminal_is_drawn_in_place_and_given_back(course):
    import pty

    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "autograder", "local", "--watch", *RATE]
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, cwd=course, stdout=terminal, env=environment) as process:
        os.close(terminal)
        shown = b""
        while b"Ctrl-C quits" not in shown:
            shown += os.read(screen, 4096)
        process.terminate()
        while b"\x1b[?1049l" not in shown:
            shown += os.read(screen, 4096)
    os.close(screen)
    assert shown.index(b"\x1b[?1049h") < shown.index(b"grading...") < shown.index(b"to do")


def test_a_notebook_is_graded_when_it_is_saved(course):
    def save_notebook(*cells):
        cells = [{"cell_type": "code", "source": cell, "outputs": []} for cell in cells]
        (course / "draft").write_text(json.dumps({"nbformat": 4, "cells": cells}))
        (course / "draft").replace(course / "work.ipynb")

    save_notebook("%matplotlib inline", WRONG_RATE)
    with watching(course, "work.ipynb", "--trust", *RATE) as watch:
        assert "Score: 0/2" in watch.verdict()
        save_notebook("%matplotlib inline", "def learning_rate(n, c): return c / (c + n)")
        assert "Score: 2/2" in watch.verdict()
