"""What grading a class found, as plain data. The gradebook and the class report render it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from autograder.engine.report import Outcome


class Student(NamedTuple):
    name: str
    email: str = ""
    sid: str = ""
    canvas_id: str = ""

    @property
    def label(self) -> str:
        return self.name or self.email or self.sid


@dataclass
class Marks:
    """The little that is kept in memory of one submission's Report."""

    raw_score: float | None  # None if the grader itself failed
    points: dict[str, float] = field(default_factory=dict)  # by function
    outcomes: dict[str, Outcome] = field(default_factory=dict)  # of the functions that lost points
    mistakes: dict[str, list[str]] = field(default_factory=dict)  # id to the functions it is in
    unrecognised: dict[str, str] = field(default_factory=dict)  # function to its answers' digest
    notes: list[str] = field(default_factory=list)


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
    notes: list[str] = field(default_factory=list)

    @property
    def label(self) -> str:
        return ", ".join(filter(None, (s.label for s in self.students))) or self.submission

    @property
    def change(self) -> float:
        if self.score is None or self.old_score is None:
            return 0.0
        change = self.score - self.old_score
        return round(change, 6) if abs(change) >= 0.005 else 0.0  # an export may round its scores


@dataclass
class ClassResults:
    title: str
    max_points: dict[str, float]  # by function
    standings: list[Standing]
    warnings: list[str]

    @property
    def max_score(self) -> float:
        return round(sum(self.max_points.values()), 6)

    @property
    def scores(self) -> list[float]:
        return [standing.score for standing in self.standings if standing.score is not None]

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


def figure(value: float | None) -> str:
    return "" if value is None else f"{value:.6f}".rstrip("0").rstrip(".")
