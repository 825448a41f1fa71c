"""Submissions as people send them grade the same as clean ones."""

import io
import itertools
import zipfile
from pathlib import PurePosixPath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT, SOLUTION, grade_local
from warm import grade_warm

from autograder.course.layout import load_assignment
from autograder.engine.submission import file_tree
from autograder.engine.submission import submission as intake

PI, QL = "policy_iteration.py", "q_learning.py"
PLANNING, LEARNING = ((SOLUTION / name).read_text("utf-8") for name in (PI, QL))
STUBS = {name: (ROOT / "student" / "mdp" / name).read_text("utf-8") for name in (PI, QL)}
CLEAN = {PI: PLANNING, QL: LEARNING}
WRONG = LEARNING.replace("c / (c + n)\n    # END", "0.5\n    # END")
RATE = "def rate(n, c):\n    return c / (c + n)\n"
BOMB = "import os; os._exit(1)\n"
SAMPLE = ("action_values", "learning_rate")  # one function of each file: 5 points
MDP = load_assignment("mdp", ROOT)


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def folder_of(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def inside(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


def importing(statement, call="rate", **files):
    code = f"{LEARNING}\n{statement}\ndef learning_rate(n, c):\n    return {call}(n, c)\n"
    return CLEAN | {QL: code} | files


SAME_AS_CLEAN = {
    "nested": inside("Hausübung 3/final (2)/src", CLEAN),
    "in two folders": {f"part1/{PI}": PLANNING, f"part2/{QL}": LEARNING},
    "__MACOSX": CLEAN | {f"__MACOSX/{QL}": BOMB, f"._{QL}": b"\0\5\26", ".DS_Store": b"\0"},
    "environments": CLEAN | {f".venv/{QL}": BOMB, "env/pyvenv.cfg": "", f"env/bin/{QL}": BOMB},
    "inside an environment": inside("hw", CLEAN | {"conda-meta/x": "", f"Lib/{QL}": BOMB}),
    "checkpoints": CLEAN | {f".ipynb_checkpoints/{QL}": WRONG, f"{QL}~": WRONG, f"{QL}.bak": WRONG},
    "conftest.py": CLEAN | dict.fromkeys(
        ["conftest.py", "numpy.py", "random.py", "pytest.py", "sitecustomize.py", "test_x.py"], BOMB
    ),
    "other case": {"Policy_Iteration.PY": PLANNING, "Q_Learning.py": LEARNING},
    "copies": {"policy_iteration-1.py": PLANNING, "q_learning (1).py": LEARNING},
    "more copies": {"Copy of policy_iteration.py": PLANNING, "q_learning - Copy (2).py": LEARNING},
    "two suffixes": {f"{PI}.txt": PLANNING, f"{QL}.py": LEARNING},
    "an equal copy": {PI: PLANNING, "q_learning (1).py": LEARNING, "q_learning (2).py": LEARNING},
    "a finished copy beside the stub": STUBS | {PI: PLANNING, "q_learning (1).py": LEARNING},
    "finished below the stubs": STUBS | inside("mine", CLEAN),
    "byte-order mark": {n: b"\xef\xbb\xbf" + text.encode() for n, text in CLEAN.items()},
    "CRLF": {name: text.replace("\n", "\r\n") for name, text in CLEAN.items()},
    "CR": {name: text.replace("\n", "\r") for name, text in CLEAN.items()},
    "tabs": {name: text.replace("    ", "\t") for name, text in CLEAN.items()},
    "coding line": CLEAN | {QL: f"# coding: latin-1\n# é\n{LEARNING}".encode("latin-1", "replace")},
    "no coding line": CLEAN | {QL: f"# é\n{LEARNING}".encode("cp1252", "replace")},
    "a helper": importing("from helpers import rate") | {"helpers.py": RATE},
    "two helpers": importing("from a import *") | {"a.py": "from b import rate", "b.py": RATE},
    "a relative import": importing("from .helpers import rate") | {"helpers.py": RATE},
    "a package": importing("from lib import maths", "maths.rate")
    | {"lib/__init__.py": "", "lib/maths.py": RATE},
    "a folder on sys.path": importing("import sys; sys.path.append('lib')\nfrom maths import rate")
    | {"lib/maths.py": RATE},
    "a helper above": inside("src", importing("from helpers import rate")) | {"helpers.py": RATE},
    "an editor's import": importing("from student.mdp.helpers import rate") | {"helpers.py": RATE},
    "each other": importing("import policy_iteration as p", "p.rate")
    | {PI: f"{PLANNING}\nfrom q_learning import q_update\n{RATE}"},
    "a renamed sibling": {QL: importing("from policy_iteration import rate")[QL]}
    | {"Policy_Iteration (1).py": PLANNING + RATE},
    "all in a helper": {PI: PLANNING, QL: "from mine import *", "mine.py": LEARNING},
    "a zip in the folder": {"hw3.ZIP": zipped(inside("hw3", CLEAN)), "report.pdf": b"%PDF"},
    "a zip beside the stubs": STUBS | CLEAN | {"handout.zip": zipped(STUBS)},
}  # fmt: skip


@pytest.mark.parametrize("name", SAME_AS_CLEAN)
def test_a_folder_grades_as_a_clean_one(tmp_path, name):
    run = grade_warm(folder_of(tmp_path, SAME_AS_CLEAN[name]), *SAMPLE)
    assert (run.score, run.failing) == (5, set()), run.output
    assert "Note" not in run.output


@pytest.mark.parametrize("name", SAME_AS_CLEAN)
def test_a_zip_holds_the_same_submission_as_its_folder(tmp_path, name):
    files = SAME_AS_CLEAN[name]
    (tmp_path / "sent.zip").write_bytes(zipped(files))
    from_folder = intake.read_submission(folder_of(tmp_path / "sent", files), MDP)
    assert intake.read_submission(tmp_path / "sent.zip", MDP) == from_folder


def test_the_command_takes_a_zip_as_windows_writes_it(tmp_path):
    files = {f"hw\\{name.title()}": "\ufeff" + text for name, text in CLEAN.items()}
    (tmp_path / "my work.zip").write_bytes(zipped(files | {"hw\\conftest.py": BOMB}))
    run = grade_local(tmp_path, tmp_path / "my work.zip", "--trust")
    assert (run.status, run.score) == (0, 40), run.output


@pytest.mark.parametrize(
    ("files", "note"),
    [
        (CLEAN | {"q_learning (1).py": WRONG}, "and not q_learning (1).py"),
        (CLEAN | {f"old/{QL}": WRONG}, f"and not old/{QL}"),
        ({PI: PLANNING, "doe_123_q.py": LEARNING}, "were taken from doe_123_q.py"),
        (STUBS | {"hw3.py": PLANNING + LEARNING}, "were taken from hw3.py"),
    ],
)
def test_a_choice_between_files_is_told(tmp_path, files, note):
    run = grade_warm(folder_of(tmp_path, files), *SAMPLE)
    assert (run.score, run.failing) == (5, set()), run.output
    assert note in run.output


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({f"a/{QL}": LEARNING, f"b/{QL}": WRONG}, f"a/{QL} and b/{QL} could each be"),
        (
            {"q_learning (1).py": LEARNING, "q_learning (2).py": WRONG},
            "q_learning (1).py and q_learning (2).py could each be",
        ),
        ({QL: LEARNING + "#" * 10**6}, "larger than the limit of 1,000,000 bytes"),
        ({QL: LEARNING.encode("utf-16")}, "save it again as UTF-8"),
        ({QL: ""}, "has no function named learning_rate"),
        ({QL: "x = " + "(" * 10**5}, f"{QL}, line 1: "),
        ({QL: "x = " + "1+" * 10**5 + "1"}, f"{QL}"),
    ],
)
def test_a_file_that_cannot_be_used_costs_only_its_functions(tmp_path, files, message):
    run = grade_warm(folder_of(tmp_path, {PI: PLANNING} | files), *SAMPLE)
    assert (run.score, run.failing) == (3, {"learning_rate"}), run.output
    assert message in run.output


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: zipped(CLEAN)[:-30], "is not a readable zip"),
        (lambda: zipped(CLEAN | {f"{n}.txt": "" for n in range(5000)}), "more than 5,000 files"),
        (lambda: zipped(dict.fromkeys(CLEAN, b" " * 10**7)), "larger than the limit"),
        (lambda: zipped(inside("..", CLEAN)), "points outside the zip"),
        (lambda: zipped({"a.zip": zipped(CLEAN), "b.zip": zipped(STUBS)}), "a.zip and b.zip"),
        (lambda: zipped({}), "is not in the submission"),
    ],
)
def test_a_zip_that_is_refused_still_gets_a_result(tmp_path, content, message):
    (tmp_path / "sent.zip").write_bytes(content())
    run = grade_warm(tmp_path / "sent.zip", *SAMPLE)
    assert (run.status, run.score) == (1, 0)
    assert message in run.output


def test_an_environment_in_a_zip_does_not_count_as_files(tmp_path):
    files = CLEAN | {"env/pyvenv.cfg": ""} | {f"env/include/{n}.h": "" for n in range(5000)}
    (tmp_path / "sent.zip").write_bytes(zipped(files))
    assert intake.read_submission(tmp_path / "sent.zip", MDP).paths == {PI: PI, QL: QL}


def test_a_huge_entry_is_refused_by_name_though_nothing_reads_it():
    archive = zipfile.ZipFile(io.BytesIO(zipped(CLEAN | {"data.bin": ""})))
    archive.getinfo("data.bin").file_size = 5 * 10**9
    tree = file_tree.members_tree(archive, ((m.filename, m) for m in archive.infolist()))
    assert list(map(str, tree.openers)) == [PI, QL]
    assert "data.bin is over 200,000,000 bytes" in tree.notes[0]


def test_a_link_is_not_followed(tmp_path):
    (folder_of(tmp_path, {PI: PLANNING}) / QL).symlink_to(SOLUTION / QL)
    run = grade_warm(tmp_path, *SAMPLE)
    assert run.failing == {"learning_rate"}
    assert f"{QL} is a link" in run.output


def test_one_file_is_graded_with_its_helpers_and_no_more(tmp_path):
    folder_of(tmp_path, importing("from helpers import rate") | {"helpers.py": RATE})
    run = grade_warm(tmp_path / QL, *SAMPLE)
    assert (run.score, run.failing) == (2, {"action_values"})


def gathered(files):
    tree = file_tree.FileTree()
    for name, content in files:
        tree.add(PurePosixPath(name), lambda content=content: io.BytesIO(as_bytes(content)))
    return intake.gather(tree, MDP)


NAMES = [PI, QL, "Q_Learning.py", "q_learning (1).py", "x.py", "__init__.py", "mdp.ipynb", "é.py"]
PATHS = st.sampled_from([f + n for f, n in itertools.product(["", "a/", "b/", "a/b/"], NAMES)])
CONTENTS = st.sampled_from([PLANNING, LEARNING, WRONG, STUBS[QL], "import x, a.x"]) | st.binary()


@settings(derandomize=True, database=None, deadline=None, max_examples=80)
@given(st.dictionaries(PATHS, CONTENTS, max_size=6))
def test_every_file_is_found_or_explained_whatever_the_order(files):
    forward, backward = gathered(files.items()), gathered(reversed(files.items()))
    assert sorted([*forward.paths, *forward.problems]) == [PI, QL]
    for path in forward.paths.values():
        assert forward.files[path] == as_bytes(files[path])
    assert (forward.files, forward.problems) == (backward.files, backward.problems)


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.lists(st.tuples(st.integers(0, 10**4), st.integers(0, 255)), min_size=1, max_size=4))
def test_a_damaged_zip_is_read_rightly_or_refused(damage):
    data = bytearray(zipped({PI: "x = 1", QL: "y = 2"}))
    for place, byte in damage:
        data[place % len(data)] = byte
    try:
        sent = intake.gather(file_tree.zip_tree(io.BytesIO(data), "sent.zip"), MDP)
    except file_tree.Refused as refusal:
        assert "sent.zip" in str(refusal)
    else:
        assert set(sent.files.values()) <= {b"x = 1", b"y = 2"}
