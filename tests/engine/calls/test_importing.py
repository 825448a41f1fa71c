"""A submission's files load as they would under plain Python."""

import pytest
from small_class import write_files, write_zip
from support import ROOT, SOLUTION, grade_local, submission
from warm import grade_warm

from autograder.course.layout import load_assignment
from autograder.engine.submission.submission import read_submission

MDP = load_assignment("mdp", ROOT)
HELPER = "import math\nONE = 1\ndef rate(n, c):\n    return ONE * c / (c + n)\n"
WAYS_IN = [
    "from rates import rate",
    "import rates; rate = rates.rate",
    "from .rates import rate",
    "import importlib; rate = importlib.import_module('rates').rate",
    "from policy_iteration import rate",
]


def grade_rate(folder, way_in, helper):
    code = f"def learning_rate(n, c):\n    {way_in}\n    return rate(n, c)"
    submission(folder, q_learning=code, rates=helper, policy_iteration=helper)
    return grade_warm(folder, "learning_rate")


@pytest.mark.parametrize("way_in", WAYS_IN)
def test_a_function_may_import_a_file_of_the_submission(tmp_path, way_in):
    run = grade_rate(tmp_path, way_in, f"import matplotlib\n{HELPER}")
    assert (run.score, run.failing) == (2, set()), run.output


@pytest.mark.parametrize("way_in", WAYS_IN[:2])
@pytest.mark.parametrize(
    ("helper", "cause"),
    [
        ("def rate(:", "rates.py, line 2: SyntaxError"),
        (
            "rate = 1 / 0",
            "rates.py, line 2 was skipped, and the rest was graded. It raised ZeroDivisionError",
        ),
        ("while True: pass", "rates.py, line 2"),
    ],
)
def test_a_fault_in_a_file_that_a_function_imports_is_shown(tmp_path, way_in, helper, cause):
    run = grade_rate(tmp_path, way_in, helper)
    assert run.score == 0
    assert cause in " ".join(run.rows("learning_rate")[0]["output"].split())


SETTINGS = {"settings/one.txt": "1", "one.txt": "1"}
PACKAGE = {"lib/__init__.py": "", "lib/one.txt": "1"}
# Code that sets ONE, and the files that it needs.
SET_UPS = {
    "the working folder": ("ONE = np.loadtxt('one.txt')", SETTINGS),
    "pathlib": ("ONE = int(Path(__file__).resolve().with_name('one.txt').read_text())", SETTINGS),
    "os.path": ("ONE = np.loadtxt(os.path.dirname(__file__) + '/settings/one.txt')", SETTINGS),
    "a whole folder": ("ONE = len(os.listdir('settings'))", SETTINGS),
    "the folder above": ("ONE = np.loadtxt('../one.txt')", {"../one.txt": "1"}),
    "beside a helper": (
        "import sys; sys.path.append('src')\nfrom loader import ONE",
        {"src/one.txt": "1", "src/loader.py": "ONE = int(open(__file__[:-9] + 'one.txt').read())"},
    ),
    "a log beside a helper": (
        "from lib.log import ONE",
        {"lib/log.py": "ONE = open(__file__[:-6] + 'run.log', 'w').write('x')"},
    ),
    "importlib.resources": (
        "from importlib.resources import files\nONE = int((files('lib') / 'one.txt').read_text())",
        PACKAGE,
    ),
    "pkgutil": ("import pkgutil\nONE = int(pkgutil.get_data('lib', 'one.txt'))", PACKAGE),
    "a package that lists itself": (
        "from lib import ONE",
        {
            "lib/__init__.py": "import pkgutil\nONE = len(list(pkgutil.iter_modules(__path__)))",
            "lib/unnamed.py": "",
        },
    ),
    "a library that imports a helper": (
        "import pkgutil\nONE = pkgutil.resolve_name('rates:ONE')", {"rates.py": HELPER},
    ),
    "a script run by its name": (
        "import runpy\nONE = runpy.run_path('part 2.py')['ONE']", {"part 2.py": HELPER},
    ),
    "its own source": (
        "import inspect\nclass A: pass\nONE = inspect.getsource(A).count('class A')", {},
    ),
    "a module's __getattr__": (
        "ONE = 1\ndef __getattr__(name): return {'learning_rate': rate}[name]", {},
    ),
}  # fmt: skip


def needing(folder, set_up, files):
    code = f"import os, numpy as np\nfrom pathlib import Path\n{set_up}\n"
    code += "def rate(n, c):\n    return ONE * c / (c + n)\n"
    code += "" if "__getattr__" in set_up else "learning_rate = rate"
    return write_files(folder, files | {"q_learning.py": code, "policy_iteration.py": ""})


@pytest.mark.parametrize("posix", [True, False])
@pytest.mark.parametrize("name", SET_UPS)
def test_code_finds_the_files_that_came_with_it(tmp_path, name, posix):
    needing(tmp_path / "sent" / "hw 3", *SET_UPS[name])
    run = grade_warm(tmp_path / "sent", "learning_rate", posix=posix)
    assert (run.score, "Note" in run.output) == (2, False), run.output


def test_links_and_earlier_results_are_not_handed_over(tmp_path):
    others = dict.fromkeys(["report.pdf", "results.json", "metadata.yml"], "")
    names = "'one.txt', 'link.txt', 'results.json', 'metadata.yml'"
    folder = needing(tmp_path, names, SETTINGS | others)
    (folder / "link.txt").symlink_to(SOLUTION / "q_learning.py")
    handed = {*SETTINGS, "report.pdf", *MDP.manifest.files}
    assert read_submission(folder, MDP).files.keys() == handed


def test_a_single_file_gets_nothing_that_lies_beside_it(tmp_path):
    folder = needing(tmp_path / "home", *SET_UPS["the working folder"])
    run = grade_local(tmp_path, folder / "q_learning.py", "-q", "learning_rate")
    assert run.score == 0
    assert "To let your code open one.txt, give its folder" in " ".join(run.output.split())


@pytest.mark.parametrize(
    ("files", "needed", "note"),
    [
        ({"data/big": "x" * 20_000_001}, "data/big", "data/big is larger than the limit"),
        ({f"d/{n}": "x" * 19_000_000 for n in range(4)}, "d/3", "d/3 was left out"),
        ({f"d/{n:04}": "" for n in range(1600)}, "d/1599", "d/1599 was left out"),
        ({"data/a": "", "data/a/b": "", f"data/{'x' * 300}": ""}, "data/a/b", "NotADirectory"),
    ],
)
def test_a_file_that_cannot_be_handed_over_is_named_where_it_is_missed(
    tmp_path, files, needed, note
):
    code = (needing(tmp_path, f"ONE = 1; open('{needed}')", {}) / "q_learning.py").read_text(
        "utf-8"
    )
    sent = write_zip(tmp_path / "sent.zip", files | {"q_learning.py": code})
    run = grade_warm(sent, "learning_rate")
    assert (run.score, note in run.output) == (2, True), run.output


def test_a_folder_that_holds_the_course_does_not_hand_over_its_secrets():
    handed = read_submission(ROOT / "assignments" / "mdp", MDP).files
    assert "public/recorded.jsonl" in handed
    assert not [path for path in handed if "hidden" in path]


def test_annotations_that_fail_are_ignored_and_that_is_told(tmp_path):
    code = "def learning_rate(n: Count, c) -> float:\n    return c / (c + n)"
    run = grade_warm(write_files(tmp_path, {"q_learning.py": code}), "learning_rate")
    assert (run.score, "line 1 has annotations that fail" in run.output) == (2, True), run.output


def test_set_up_beside_a_slow_demonstration_runs_in_every_worker(tmp_path):
    code = """
        import time
        class Config: pass
        def configure(): Config.one = 1
        configure()
        def utilities_and_policy(Q): return 0
        def learning_rate(n, c): return Config.one * c / (c + n)
        end = time.process_time() + 0.35
        while time.process_time() < end: learning_rate(1, 2)
    """
    run = grade_warm(submission(tmp_path, q_learning=code), "utilities_and_policy", "learning_rate")
    assert (run.score, "Note" in run.output) == (2, False), run.output


def test_a_changed_data_file_is_graded_afresh(tmp_path):
    folder = needing(tmp_path, *SET_UPS["the working folder"])
    before = read_submission(folder, MDP)
    after = read_submission(write_files(folder, {"one.txt": "2"}), MDP)
    assert repr(before) != repr(after)  # what a batch goes by
