"""What grading a class found, as plain data. The gradebook and the class report render it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from autograder.engine.report import Outcome, total

# Why a person should look at a submission: the word in grades.csv, and what it means.
ATTENTION = {
    "grader-fault": "The grader or its machine failed, so there is no score. Run the batch again.",
    "not-final": "The score cannot be settled from what was given. The notes say what it takes.",
    "empty": "The submission holds no file, or only blank ones.",
    "missing-files": "A file that the assignment asks for is missing, or cannot be read.",
    "syntax-error": "A file does not compile.",
    "untouched-stubs": "A function is still as it was handed out.",
    "fell": "The score is lower than the one in the export.",
    "unexplained": "Points were lost, and no known mistake says why.",
    "audit": "Further cases found a wrong answer that the checks let through.",
}


class Student(NamedTuple):
    name: str
    email: str = ""
    sid: str = ""
    canvas_id: str = ""

    @property
    def label(self) -> str:
        return self.name or self.email or self.sid


class Adjustment(NamedTuple):
    points: float
    reason: str

    @property
    def text(self) -> str:
        reason = f": {self.reason.removesuffix('.')}" if self.reason else ""
        return f"Adjusted by {'+' * (self.points >= 0)}{figure(self.points)}{reason}."


@dataclass
class Marks:
    """The little that is kept in memory of one submission's Report."""

    raw_score: float | None  # None if the grader itself failed
    points: dict[str, float] = field(default_factory=dict)  # by function
    outcomes: dict[str, list[Outcome]] = field(default_factory=dict)  # of failed checks, likewise
    mistakes: dict[str, list[str]] = field(default_factory=dict)  # id to the functions it is in
    unrecognised: dict[str, str] = field(default_factory=dict)  # function to its answers' digest
    notes: list[str] = field(default_factory=list)
    unexplained: list[str] = field(default_factory=list)  # functions
    empty: bool = False
    missing_files: bool = False
    nothing_graded: bool = False  # none of the assignment's files was found
    unreadable: bool = False  # a file is damaged in the export
    syntax_error: bool = False
    # What an audit found. Each has a `function`, a `message`, and `yaml` to paste as a case.
    audit: list[dict[str, str]] = field(default_factory=list)


@dataclass
class Standing:
    """A submission's marks, after the course's rules."""

    submission: str
    students: list[Student]
    marks: Marks
    score: float | None
    old_score: float | None = None
    late_days: int | None = None  # None where there is no late rule, or it is not settled
    settled: bool = True  # whether `score` is final, or a person has to look at it
    notes: list[str] = field(default_factory=list)  # for the staff: they may name other students
    score_notes: list[str] = field(default_factory=list)  # how `score` follows from the raw one
    adjustments: list[Adjustment] = field(default_factory=list)

    @property
    def label(self) -> str:
        return ", ".join(filter(None, (s.label for s in self.students))) or self.submission

    @property
    def change(self) -> float:
        if self.score is None or self.old_score is None:
            return 0.0
        change = self.score - self.old_score
        return round(change, 6) if abs(change) >= 0.005 else 0.0  # an export may round its scores

    @property
    def adjustment(self) -> float | None:
        return total(each.points for each in self.adjustments) if self.adjustments else None

    @property
    def attention(self) -> list[str]:
        """Keys of ATTENTION."""
        marks = self.marks
        applies = {
            "grader-fault": marks.raw_score is None,
            "not-final": not self.settled,
            "empty": marks.empty,
            "missing-files": marks.missing_files and not marks.empty,
            "syntax-error": marks.syntax_error,
            "untouched-stubs": any("todo" in outcomes for outcomes in marks.outcomes.values()),
            "fell": self.change < 0,
            "unexplained": bool(marks.unexplained) and not marks.empty,
            "audit": bool(marks.audit),
        }
        return [word for word in ATTENTION if applies[word]]

    def held_back(self, student: Student) -> str:
        """Why this member's score is not safe to import into Canvas. Empty if it is."""
        if self.marks.raw_score is None:
            return "a grader's fault"
        if not self.settled:
            return "not final"
        if self.marks.nothing_graded and not self.adjustments:
            return "nothing to grade"  # an adjustment, even of 0, shows that a person has looked
        return "" if student.sid else "no id"


@dataclass
class ClassResults:
    title: str
    max_points: dict[str, float]  # by function
    standings: list[Standing]
    warnings: list[str]
    reused: int = 0  # results of earlier runs that still held

    @property
    def max_score(self) -> float:
        return round(sum(self.max_points.values()), 6)

    @property
    def scores(self) -> list[float]:
        return [standing.score for standing in self.standings if standing.score is not None]

    def needing_attention(self) -> dict[str, list[Standing]]:
        """By word, the lowest scores first."""
        found: dict[str, list[Standing]] = {word: [] for word in ATTENTION}
        for standing in sorted(self.standings, key=lambda standing: standing.score or 0):
            for word in standing.attention:
                found[word].append(standing)
        return {word: standings for word, standings in found.items() if standings}

    def held_back(self) -> dict[str, list[tuple[Student, Standing]]]:
        """Who is not in canvas.csv, by reason. Empty if nobody has an id, and so could be."""
        members = [(s, standing) for standing in self.standings for s in standing.students]
        found: dict[str, list[tuple[Student, Standing]]] = {}
        for student, standing in members:
            if why := standing.held_back(student):
                found.setdefault(why, []).append((student, standing))
        return found if any(student.sid for student, _ in members) else {}

    def commonest_mistakes(self) -> list[tuple[str, list[Standing]]]:
        makers: dict[str, list[Standing]] = {}
        for standing in self.standings:
            for mistake in standing.marks.mistakes:
                makers.setdefault(mistake, []).append(standing)
        return sorted(makers.items(), key=lambda pair: (-len(pair[1]), pair[0]))

    def shared_wrong_answers(self) -> list[tuple[str, list[Standing]]]:
        """Each function with a group that gives the same wrong answers, the largest first."""
        groups: dict[tuple[str, str], list[Standing]] = {}
        for standing in self.standings:
            for answers in standing.marks.unrecognised.items():
                groups.setdefault(answers, []).append(standing)
        shared = [(function, group) for (function, _), group in groups.items() if len(group) > 1]
        return sorted(shared, key=lambda pair: -len(pair[1]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def figure(value: float | None) -> str:
    return "" if value is None else f"{value:.6f}".rstrip("0").rstrip(".")
