"""The starter notebook, as a file and in a real kernel."""

import zipfile

import nbformat
import pytest
from nbclient import NotebookClient
from support import ROOT, SOLUTION, copy_course, edit, grade, grade_local

from autograder.authoring.notebook import starter_notebook
from autograder.course.layout import load_assignment
from autograder.errors import CourseError

STEP = "Step = tuple"


def code_cells(course):
    notebook = nbformat.reads(starter_notebook(load_assignment("mdp", course)), 4)
    return [cell.source for cell in notebook.cells if cell.cell_type == "code"]


def test_it_is_valid_and_holds_the_handout_and_each_stub_but_no_solution():
    assignment = load_assignment("mdp", ROOT)
    text = starter_notebook(assignment)
    assert text == starter_notebook(assignment)
    nbformat.validate(notebook := nbformat.reads(text, 4))
    assert notebook.cells[0].source == (assignment.folder / "README.md").read_text("utf-8").strip()
    stubs = [cell for cell in code_cells(ROOT) if cell.startswith("def ")]
    assert [stub[4:].partition("(")[0] for stub in stubs] == assignment.manifest.functions
    assert all(stub.splitlines()[-1].startswith("    raise NotImplementedError") for stub in stubs)
    assert "SOLUTION" not in text


def test_an_import_of_the_other_file_does_not_bring_its_stub_back(tmp_path):
    path = copy_course(tmp_path) / "solution/mdp/q_learning.py"
    edit(path, STEP, f"from policy_iteration import action_values, policy_value as value\n{STEP}")
    code = "\n".join(code_cells(tmp_path))
    assert "from policy_iteration" not in code
    assert "value = policy_value" in code


def test_two_different_helpers_of_one_name_are_an_error(tmp_path):
    for number, path in enumerate((copy_course(tmp_path) / "solution/mdp").glob("*.py")):
        edit(path, "import numpy as np\n", f"import numpy as np\ndef given(): return {number}\n")
    with pytest.raises(CourseError, match="given is defined twice"):
        code_cells(tmp_path)


@pytest.mark.slow
def test_a_student_gets_from_the_starter_to_full_marks_in_a_real_kernel(tmp_path):
    assert grade("handout", "--notebook", "-o", tmp_path / "handout.zip").status == 0
    zipfile.ZipFile(tmp_path / "handout.zip").extractall(tmp_path)
    path = tmp_path / "mdp/student/mdp/mdp.ipynb"
    notebook = nbformat.read(path, 4)
    check = notebook.cells[-1].source
    work = [
        "%time x = 1\ndef learning_rate(n, c):\n    print('<b>')\n    return c / 0",
        "def broken(:",
        "1 / 0",
        "check('mdp', 'learning_rate')",
        "check('mdp', 'learning_rat')",
        *((SOLUTION / f).read_text("utf-8") for f in ("policy_iteration.py", "q_learning.py")),
        check,
    ]
    notebook.cells += map(nbformat.v4.new_code_cell, work)
    folder = {"metadata": {"path": path.parent}}
    # The kernel's sockets are files of this test's own.
    client = NotebookClient(notebook, timeout=300, allow_errors=True, resources=folder)
    client.km = client.create_kernel_manager()
    client.km.transport, client.km.ip = "ipc", str(tmp_path / "k")
    client.execute(cleanup_kc=True)

    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    *starter, first, mistake, _, _, second, misspelt, _, _, last = cells
    assert not any(output.output_type == "error" for cell in starter for output in cell.outputs)
    first, second, last = (cell.outputs[-1].data for cell in (first, second, last))
    assert "Score: 0/40" in first["text/plain"]
    assert "write evaluation_sweep in this notebook" in first["text/plain"]
    assert f"cell [{mistake.execution_count}], line 4, in learning_rate" in second["text/plain"]
    assert 'check("mdp", "learning_rate")' in second["text/plain"]
    assert "&lt;b&gt;" in second["text/html"]
    assert "Did you mean learning_rate?" in misspelt.outputs[0].text
    assert "Score: 40/40" in last["text/plain"]
    assert "Note" not in last["text/plain"]

    nbformat.write(notebook, path)
    run = grade_local(tmp_path, cwd=path.parent)
    assert (run.status, run.score) == (0, 40), run.output
