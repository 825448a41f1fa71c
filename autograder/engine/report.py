"""What grading found, as plain data. `reporting` renders it."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from autograder.course.layout import Phase
from autograder.engine.pictures import Figure

Outcome = Literal[
    "passed",
    "excused",  # wrong only through another function's mistake, which is charged there
    "wrong",
    "todo",
    "missing",
    "error",
    "timeout",
    "crashed",
    "forbidden",  # it uses something that the assignment does not allow
    "skipped",
    "not-run",  # the run reached its deadline first
    "fault",  # ours, not the student's
]


class Frame(NamedTuple):
    file: str
    line: int
    function: str
    code: str


@dataclass
class Failure:
    """The smallest case that a check fails."""

    message: str
    case: str = ""
    kind: str = ""
    inputs: list[str] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)  # what the check did with objects, as Python
    working: str = ""
    frames: list[Frame] = field(default_factory=list)
    prints: str = ""
    facts: dict[str, Any] = field(default_factory=dict)  # see `Wrong`
    arguments: dict[str, Any] = field(default_factory=dict)  # the case's
    staff_detail: str = ""
    call: str = ""  # the failing call as Python, given that `case` holds the arguments
    needs_replay: bool = False  # no such line would repeat it
    size: int = 0  # of the case and the answer, to choose the smallest
    picture: "Picture | None" = None  # of the smallest failing case that can be drawn


class Picture(NamedTuple):
    figure: Figure
    case: str
    inputs: list[str]


@dataclass
class Finding:
    """Why a function fails, as far as is known."""

    mistakes: dict[str, str] = field(default_factory=dict)  # id to message
    either: bool = False  # the mistakes give the same answers, so it may be just one
    constant: float | None = None
    calls_wrong: list[str] = field(default_factory=list)  # failing functions that it calls
    inherited: bool = False  # their mistakes explain all its answers
    keeps_state: bool = False
    lines: list[Frame] = field(default_factory=list)  # where one small edit would help


@dataclass
class Row:
    """The result of one check."""

    name: str
    title: str
    function: str
    phase: Phase
    number: str
    visibility: str
    tags: list[str]
    max_score: float
    score: float = 0.0
    outcome: Outcome = "not-run"
    failure: Failure | None = None
    finding: Finding | None = None
    failing_kinds: list[str] = field(default_factory=list)
    passing_kinds: list[str] = field(default_factory=list)  # those with no failing case
    cases: int = 0
    failed_cases: int = 0
    margin: float | None = None  # the largest error, in tolerances; None if not numeric
    leaderboard: dict[str, Any] | None = None
    own_name: str = ""  # of a ported test: the one that its own runner shows on Gradescope

    @property
    def passed(self) -> bool:
        return self.outcome in ("passed", "excused")

    @property
    def mistakes(self) -> list[str]:
        return list(self.finding.mistakes) if self.finding else []

    @property
    def lines(self) -> list[Frame]:
        return self.finding.lines if self.finding else []


@dataclass
class Report:
    title: str
    rows: list[Row]
    ungraded_points: float = 0.0  # in hidden checks that this run left out
    manual_points: float = 0.0  # which staff give
    notes: list[str] = field(default_factory=list)  # never caused by a hidden case
    files: dict[str, str] = field(default_factory=dict)  # function to the file that holds it
    guards: list[str] = field(default_factory=list)
    slowest_call: float = 0.0  # CPU seconds, at most
    rerun: str = "grade local"
    work: str = ""  # the path that was graded, if it is not student/
    rerun_call: str = ""  # takes its place in a notebook: a template with {function}
    assignment_flag: str = ""
    figures: list[Figure] = field(default_factory=list)  # drawn only when a page is asked for

    @property
    def score(self) -> float:
        return total(row.score for row in self.rows)

    @property
    def max_score(self) -> float:
        return total(row.max_score for row in self.rows)

    @property
    def has_fault(self) -> bool:
        return any(row.outcome == "fault" for row in self.rows)

    def command(self, function: str, hidden: bool = False) -> str:
        """What to type to grade just this function again."""
        if self.rerun_call:
            return self.rerun_call.format(function=function)
        return f"{self.rerun} -q {function}{' --hidden' * hidden}{self.assignment_flag}"

    def unexplained(self) -> list[str]:
        """The functions that fail a public check, for no known reason."""
        failing = [row for row in self.rows if row.outcome in ("wrong", "error", "timeout")]
        rows = [row for row in failing if row.phase == "public" and row.finding == Finding()]
        return [f for f in dict.fromkeys(row.function for row in rows) if not f.endswith(".py")]

    def by_function(self) -> dict[str, list[Row]]:
        functions: dict[str, list[Row]] = {}
        for row in self.rows:
            functions.setdefault(row.function, []).append(row)
        return functions


def total(points: Any) -> float:
    return round(float(sum(points)), 6)
