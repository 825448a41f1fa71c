"""The check cell of a notebook: grades the cells that the running kernel has been given."""

import builtins
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from autograder.engine.report import Report


def check(assignment: str | None = None, *functions: str) -> None:
    """Runs the public checks of the functions named, or of all, and shows the report."""
    if not hasattr(builtins, "get_ipython"):
        return  # the notebook is itself being graded
    from autograder.errors import UsageError

    kernel: dict[str, Any] = vars(builtins)
    try:
        report = _grade(assignment, functions, kernel["get_ipython"]())
    except UsageError as error:
        print(f"Error: {error}")
        return
    from autograder.reporting import html, terminal

    text = "\n".join(line.text for line in terminal.render(report))
    kernel["display"]({"text/html": html.fragment(report), "text/plain": text}, raw=True)


def _grade(name: str | None, functions: tuple[str, ...], shell: Any) -> "Report":
    from autograder.cli.work import Work
    from autograder.course.layout import load_assignment
    from autograder.course.versions import python_note
    from autograder.engine.diagnosis.lines import point_at_lines
    from autograder.engine.figures import draw_figures
    from autograder.engine.grader import Grader, with_grader
    from autograder.engine.submission.submission import submission_of_cells
    from autograder.sandbox.protocol import Source

    assignment = load_assignment(name)
    Work(assignment, None, list(functions)).require_sound()
    history = enumerate(shell.history_manager.input_hist_raw)
    cells = tuple(Source(f"cell [{n}]", text.encode(errors="replace")) for n, text in history)
    submission = submission_of_cells(cells, Path.cwd(), assignment)

    def grade(grader: Grader) -> "Report":
        report = grader.grade(submission, only=functions, trusted=True)
        point_at_lines(grader, submission, report, True)
        report.figures = draw_figures(grader, submission, report, True)
        # The history keeps a failed cell for ever, and the kernel has already shown its error.
        report.notes = [note for note in report.notes if not note.startswith("cell [")]
        report.notes += filter(None, [python_note(assignment.manifest)])
        report.rerun_call = f'check("{assignment.name}", "{{function}}")'
        return report

    return with_grader(assignment, grade, hidden=False)
