import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Landlock is Linux's")


def test_a_secret_among_the_libraries_is_left_out_and_a_venv_in_a_course_is_not(tmp_path):
    from autograder.sandbox.landlock import reading_rules

    libraries = tmp_path / "course" / ".venv"
    for folder in ("numpy", "autograder/rl", "autograder/_course/solution"):
        (libraries / folder).mkdir(parents=True)
    (libraries / "shortcut").symlink_to(libraries / "autograder" / "_course")
    rules = reading_rules([libraries], [tmp_path / "course", libraries / "autograder" / "_course"])
    read_file = 1 << 2
    readable = {path for path, access in rules if access & read_file}
    assert readable == {str(libraries / "numpy"), str(libraries / "autograder/rl"), "/dev/null"}
