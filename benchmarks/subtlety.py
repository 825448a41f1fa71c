"""Grades a set of subtly wrong and of unusual right answers: `python -m benchmarks.subtlety`.

A set is a YAML file with `assignment`, and `wrong` and `right` answers by name. Each answer is
either code, whose functions replace the reference's, or a list of [function, old text, new text].
The sets in subtle/ are model-written. Give other files as arguments to grade those instead.
"""

import sys
import tempfile
from pathlib import Path
from typing import Any

import yaml

from autograder.course.layout import load_assignment
from autograder.engine.grader import Grader, with_grader
from autograder.engine.submission.submission import Submission
from autograder.engine.suite.overrides import Override
from autograder.engine.suite.solution import Solutions
from autograder.parallel import no_progress, run_all


def loses_points(grader: Grader, answer: Any) -> bool:
    solutions = Solutions(grader.assignment)
    with tempfile.TemporaryDirectory() as folder:
        override = Override(Path(folder, "answer.py"))
        code = answer if isinstance(answer, str) else f"CHANGES = {list(map(tuple, answer))}"
        override.path.write_text(code, "utf-8")
        sent = Submission.of_sources(override.applied_to(solutions.sources))
        reached = [f for f in solutions.manifest.functions if solutions.affects(override, f)]
    report = grader.grade(sent, only=reached, trusted=True, diagnose=False, stop_early=True)
    return not all(row.passed for row in report.rows)


def grade_set(path: Path) -> None:
    answers = yaml.safe_load(path.read_bytes())

    def work(grader: Grader) -> None:
        for group, verb in (("wrong", "lose points"), ("right", "keep full marks")):
            listed = answers[group]
            lost = run_all(lambda a: loses_points(grader, a), [*listed.values()], no_progress, "")
            pairs = zip(listed, lost, strict=True)
            misjudged = [name for name, loses in pairs if loses != (group == "wrong")]
            print(f"{path.name}: {len(listed) - len(misjudged)} of {len(listed)} {group} {verb}")
            print("".join(f"  but not: {name}\n" for name in misjudged), end="")

    with_grader(load_assignment(answers["assignment"]), work, hidden=True)


if __name__ == "__main__":
    for file in sys.argv[1:] or sorted(Path(__file__).with_name("subtle").glob("*.yaml")):
        grade_set(Path(file))
