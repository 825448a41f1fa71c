"""A notebook is accepted wherever a submission is."""

import json
import zipfile

import pytest
from support import ROOT, SOLUTION, grade_local, submission
from warm import grade_warm

from autograder.authoring.notebook import starter_notebook
from autograder.course.layout import load_assignment

FILES = ("policy_iteration.py", "q_learning.py")
FINISHED = [(SOLUTION / name).read_text("utf-8") for name in FILES]
SAMPLE = ("action_values", "learning_rate")  # one function of each file: 5 points
WRONG_RATE = "def learning_rate(n, c):\n    return 0.5"


def save(path, *cells, outputs=()):
    """Cell 1 is text."""
    code = [{"cell_type": "code", "source": text.splitlines(True), "outputs": []} for text in cells]
    code[-1]["outputs"] = list(outputs)
    text = {"cell_type": "markdown", "source": "def learning_rate(n, c): is γ"}
    path.write_text(json.dumps({"cells": [text, *code], "nbformat": 4}), "utf-8")
    return path


def with_stubs(folder):
    for name in FILES:
        (folder / name).write_bytes((ROOT / "student" / "mdp" / name).read_bytes())
    return folder


def with_starter(folder):
    (folder / "mdp.ipynb").write_text(starter_notebook(load_assignment("mdp", ROOT)), "utf-8")
    return folder


def assert_right(run):
    assert (run.score, run.failing) == (5, set()), run.output


RATE = "def learning_rate(n, c):\n    return ONE * c / (c + n)"
# Cells that set ONE in IPython.
IPYTHON = {
    "a line magic": ["%matplotlib inline\nONE = 1"],
    "a shell line": ["!pip install it's \\\n  more\nfiles = !ls\nnp?\nONE = 1"],
    "%time": ["%time ONE = 1"],
    "the value of %time": ["ONE = %time 2 - 1"],
    "%time in a function": ["def one():\n    %time x = 1\n    return x\nONE = one()"],
    "%%time": ["%%time\n%env A=1\nimport os\nONE = int(os.environ['A'])"],
    "%%capture": ["%%capture out\nONE = 1"],
    "%%bash": ["ONE = 1", "%%bash\nONE=2"],
    "%%writefile": ["%%writefile a.py\nONE = 0", "%%file -a a.py\nONE += 1", "from a import ONE"],
    "%run": ["%%writefile one.py\nONE = 1", "%run one.py"],
    "prompts": [">>> def one():\n...     return 1\n>>> ONE = one()"],
    "an indented cell": ["  x = 1\n  ONE = x"],
    "await": ["import asyncio\nONE = await asyncio.sleep(0, 1)"],
    "Python that looks like magic": ['x = """\n%d of\n!all"""\nONE = (len(x)\n     % 10)'],
}  # fmt: skip


@pytest.mark.parametrize("name", IPYTHON)
def test_a_cell_means_what_it_does_in_ipython(tmp_path, name):
    run = grade_warm(save(tmp_path / "hw.ipynb", *IPYTHON[name], RATE), "learning_rate")
    assert (run.score, "Note" in run.output) == (2, False), run.output


@pytest.mark.parametrize("start", ["%%writefile q_learning.py\n", ">>> ", "\n  "])
def test_a_function_is_found_however_its_cell_begins(tmp_path, start):
    cell = f"{start}def learning_rate(n, c): return c / (c + n)"
    assert grade_warm(save(tmp_path / "hw.ipynb", cell), "learning_rate").score == 2


def test_the_command_grades_a_notebook_with_large_outputs(tmp_path):
    outputs = [{"data": {"image/png": "A" * 20_000_000}}, {"text": ["step 1, 2\n"] * 200_000}]
    path = save(tmp_path / "Homework 3.ipynb", "!pip install numpy", *FINISHED, outputs=outputs)
    run = grade_local(tmp_path, path, "--hidden", "--trust")
    assert (run.status, run.score) == (0, 100), run.output
    assert "Note" not in run.output


def test_a_notebook_is_found_in_a_zip(tmp_path):
    with zipfile.ZipFile(tmp_path / "sent.zip", "w") as archive:
        archive.write(save(tmp_path / "x", *FINISHED), "work/Copy of mdp.ipynb")
        archive.write(save(tmp_path / "x", WRONG_RATE), "work/.ipynb_checkpoints/mdp.ipynb")
    assert_right(grade_warm(tmp_path / "sent.zip", *SAMPLE))


@pytest.mark.parametrize(
    ("cell", "note"),
    [
        ("x = 1\n1 / 0", "cell 4, line 2 was skipped"),
        ("for x in y\n    print(x)", "cell 4, line 1: SyntaxError"),
        ("while True: learning_rate(1, 2)", "cell 4, line 1 was skipped"),
        ("learning_rate = 0.1", "It would replace your function learning_rate"),
        ("from google.colab import drive\ndrive.mount('/x')", "cell 4, line 1 was skipped"),
    ],
)
def test_a_failing_experiment_costs_nothing(tmp_path, cell, note):
    run = grade_warm(save(tmp_path / "hw.ipynb", *FINISHED, cell), *SAMPLE)
    assert_right(run)
    assert note in run.output
    assert run.output.count("Note:") == 1


def test_many_endless_cells_cost_nothing(tmp_path):
    cells = ["while True: U = learning_rate(1, 2)", "import os\nos._exit(1)"]
    assert_right(grade_warm(save(tmp_path / "hw.ipynb", *FINISHED, *cells * 5), *SAMPLE))


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["def learning_rate(n, c):\n    %time n\n    return c / 0"], "cell 3, line 3, in learn"),
        (["x y", "def learning_rate(n, c)\n    return 1", "x y"], "cell 4, line 1: SyntaxError"),
        (["x y", "def q_update(): return 1"], "hw.ipynb has no function named learning_rate"),
    ],
)
def test_an_error_cites_its_cell(tmp_path, cells, message):
    run = grade_warm(save(tmp_path / "hw.ipynb", FINISHED[0], *cells), *SAMPLE)
    assert (run.score, run.failing) == (3, {"learning_rate"})
    assert message in run.rows("learning_rate")[0]["output"]


def test_the_last_definition_counts_and_may_use_helpers_and_display(tmp_path):
    (tmp_path / "helpers.py").write_text("def rate(n, c): return c / (c + n)")
    last = "import helpers\ndef learning_rate(n, c):\n    display(n)\n    return helpers.rate(n, c)"
    assert_right(grade_warm(save(tmp_path / "hw.ipynb", FINISHED[0], WRONG_RATE, last), *SAMPLE))


def test_a_notebook_is_graded_beside_untouched_stubs_and_the_starter(tmp_path):
    save(with_starter(with_stubs(tmp_path)) / "mdp (1).ipynb", *FINISHED)
    run = grade_warm(tmp_path, *SAMPLE)
    assert_right(run)
    assert "Note" not in run.output


def test_finished_files_are_graded_beside_the_starter(tmp_path):
    run = grade_warm(with_starter(submission(tmp_path)), *SAMPLE)
    assert_right(run)
    assert "Note" not in run.output


def test_the_starter_alone_is_all_to_do(tmp_path):
    run = grade_warm(with_starter(tmp_path))
    assert {row["extra_data"]["outcome"] for row in run.results["tests"]} == {"todo"}
    assert "Note" not in run.output


def test_a_notebook_that_went_further_than_the_files_is_graded(tmp_path):
    with (with_stubs(tmp_path) / "q_learning.py").open("a") as file:
        file.write(WRONG_RATE)
    save(tmp_path / "hw.ipynb", *FINISHED)
    save(tmp_path / "Untitled.ipynb", WRONG_RATE)
    run = grade_warm(tmp_path, *SAMPLE)
    assert_right(run)
    assert "hw.ipynb was graded for q_learning.py, and not q_learning.py or Untitled" in run.output


def test_finished_files_win_over_a_finished_notebook_and_that_is_told(tmp_path):
    save(submission(tmp_path) / "mdp.ipynb", *FINISHED, WRONG_RATE)
    run = grade_warm(tmp_path, *SAMPLE)
    assert_right(run)
    assert "and not mdp.ipynb" in run.output


def test_two_equally_good_notebooks_are_both_named(tmp_path):
    save(tmp_path / "a.ipynb", *FINISHED)
    save(tmp_path / "b.ipynb", *FINISHED, WRONG_RATE)
    run = grade_warm(tmp_path, *SAMPLE)
    assert run.score == 0
    assert "a.ipynb and b.ipynb could each be" in run.output


@pytest.mark.parametrize(
    "content",
    ['{"cells": [', "[]", '{"cells": [1]}', '{"cells": [{"cell_type": "code"}]}', "[" * 10**5, ""],
    ids=lambda content: content[:20],
)
def test_a_damaged_notebook_is_named(tmp_path, content):
    (tmp_path / "hw.ipynb").write_text(content)
    run = grade_warm(tmp_path, *SAMPLE)
    assert (run.status, run.score) == (1, 0)
    assert "hw.ipynb is not a notebook that can be read" in run.output
    assert_right(grade_warm(submission(tmp_path), *SAMPLE))


def test_a_notebook_that_would_fill_the_memory_is_refused(tmp_path):
    (tmp_path / "hw.ipynb").write_text("[" + "[]," * 3_000_000 + "[]]")
    assert "Clear its outputs" in grade_warm(tmp_path, *SAMPLE).output
