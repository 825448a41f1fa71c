"""How often a wrong submission gets the right name or line: `python -m benchmarks.hints [SET]`.

A set is a folder with a right submission to `mdp` and an edits.yaml. Each entry of that file is
[function, mistakes, old text, new text, old text, new text, ...]. One with no mistakes is a slip.
Only the edited function is graded, as by `grade local -q`.
"""

import difflib
import sys
import time
from collections import Counter
from pathlib import Path

import yaml

from autograder.course.layout import load_assignment
from autograder.engine.diagnosis.lines import point_at_lines
from autograder.engine.grader import Grader, with_grader
from autograder.engine.submission.submission import Submission


def edited(source: str, function: str, texts: list[str]) -> str:
    for old, new in zip(texts[::2], texts[1::2], strict=True):
        at = source.index(old, source.index(f"def {function}("))
        source = source[:at] + new + source[at + len(old) :]
    return source


def changed_lines(before: str, after: str) -> set[int]:
    """Where a line is gone, those on both sides of the gap count."""
    matcher = difflib.SequenceMatcher(None, before.splitlines(), after.splitlines(), False)
    spans = [(start, end) for kind, _, _, start, end in matcher.get_opcodes() if kind != "equal"]
    return {n for start, end in spans for n in range(start + 1, end + 1) or (start, start + 1)}


def measure(grader: Grader, folder: Path) -> None:
    right = {path.stem: path.read_text() for path in folder.glob("*.py")}
    if not all(row.passed for row in grader.grade(Submission.of_sources(right), trusted=True).rows):
        sys.exit(f"The submission in {folder} does not pass.")
    counts, seconds = Counter[str](), []
    for function, mistakes, *texts in yaml.safe_load((folder / "edits.yaml").read_text()):
        module = next(name for name in right if f"def {function}(" in right[name])
        source = edited(right[module], function, texts)
        submission = Submission.of_sources(right | {module: source})
        report = grader.grade(submission, only=[function], trusted=True)
        started, is_searched = time.monotonic(), bool(report.unexplained())
        point_at_lines(grader, submission, report, True)
        seconds += [time.monotonic() - started] * is_searched
        places = {(f"{module}.py", line) for line in changed_lines(right[module], source)}
        names, lines, is_wrong = set[str](), set[tuple[str, int]](), False
        for finding in (row.finding for row in report.rows if row.finding):
            named, pointed = set(finding.mistakes), {line[:2] for line in finding.lines}
            is_right = named & set(mistakes) if finding.either else named <= set(mistakes)
            is_wrong |= not is_right or bool(pointed and not pointed & places)
            names, lines = names | named, lines | pointed
        kind = "pair" if mistakes else "slip"
        is_helped = names & set(mistakes) if mistakes else lines & places
        verdict = "wrong" if is_wrong else "right" if is_helped else "nothing"
        verdict = "passes" if report.score == report.max_score else verdict
        counts.update([kind, verdict, f"{kind} {verdict}"])
        shown = [*sorted(names), *(f"line {line}" for _, line in sorted(lines))]
        print(f"{kind} {verdict:7} {function}: {texts[1].strip()[:50]!r}: {', '.join(shown)}")
    print(f"Two mistakes, with a right name: {counts['pair right']} of {counts['pair']}")
    print(f"Slips, with the right line: {counts['slip right']} of {counts['slip']}")
    print(f"A wrong name or line: {counts['wrong']} of {counts['pair'] + counts['slip']}")
    print(f"Passing every public check: {counts['passes']}")
    seconds.sort()
    if seconds:
        median, most = seconds[len(seconds) // 2], seconds[-1]
        print(f"A search, by the clock: median {median:.1f} s, at most {most:.1f} s")


if __name__ == "__main__":
    chosen = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).with_name("slips")
    with_grader(load_assignment("mdp"), lambda grader: measure(grader, chosen), hidden=False)
