"""Brings what Bellmark 0.1 kept in an output folder up to date.

Its records do not say whose they are, so that is taken from the grades.csv beside them.
"""

import csv
import io
import re

from autograder.classroom.entries import Facts, Ruling
from autograder.classroom.output_folder import GRADES, OutputFolder, Record
from autograder.classroom.standings import RATE_LIMITED
from autograder.reporting.class_results import Student
from autograder.reporting.class_summary import has_syntax_error

_LATE_NOTE = re.compile(r"Submitted (\d+) days? late: ([\d.]+)% off\.")
_UNSETTLED_NOTE = re.compile(r"Late rule not applied: .*?\. Give .*?\.")

Rows = list[dict[str, str]]


def old_rows(folder: OutputFolder) -> dict[str, Rows]:
    """Those of grades.csv, by submission."""
    path = folder.path / GRADES
    text = path.read_bytes().decode("utf-8-sig", "replace") if path.exists() else ""
    rows: dict[str, Rows] = {}
    for row in csv.DictReader(io.StringIO(text, newline=""), restval=""):
        # Text that would be a formula was given a quotation mark.
        row = {key: re.sub(r"(^|(?<=;))'(?=\s*[-=+@])", "", row[key]) for key in row if key}
        rows.setdefault(row.get("submission", ""), []).append(row)
    return rows


def upgraded(name: str, record: Record, rows: Rows, edited: bool) -> Record:
    """`edited` says that someone has changed grades.csv, from which the rows are."""
    marks, tests = record["marks"], record["results"]["tests"]
    marks["outcomes"], marks["unexplained"] = {}, []
    marks["syntax_error"] = has_syntax_error(marks["notes"])
    marks["empty"] = "The submission is empty." in marks["notes"]
    without_file = []
    for part in record["feedback"]:
        function = part["function"]
        own = [t for t in tests if t["extra_data"]["function"] == function]
        failing = [t for t in own if t["status"] == "failed"]
        outcomes = [test["extra_data"]["outcome"] for test in failing]
        marks["outcomes"][function] = list(dict.fromkeys(outcomes))
        part["checks"] = [
            [*check, outcome, test["visibility"]]
            for check, outcome, test in zip(part["checks"], outcomes, failing, strict=True)
        ]
        part["withheld"] = failing[0]["visibility"] == "hidden" or "fault" in outcomes
        # What kept a whole file from being graded is among the notes too.
        in_notes = any(text in marks["notes"] for _, text, _ in part["blocks"])
        if in_notes and "missing" in outcomes:
            without_file.append(function)
        named = any(kind == "mistake" for _, _, kind in part["blocks"])
        if not (in_notes or named) and set(outcomes) - {"todo", "fault"}:
            marks["unexplained"].append(function)
    marks["missing_files"] = bool(without_file)
    marks["nothing_graded"] = len(without_file) == len(marks["points"])
    return record | {"facts": _facts(name, rows, edited).stored()}


def _facts(name: str, rows: Rows, edited: bool) -> Facts:
    students = [Student(*(row.get(key, "") for key in ("name", "email", "sid"))) for row in rows]
    if len(students) == 1 and name == f"{students[0].name}_{students[0].sid}":
        students = [students[0]._replace(canvas_id=students[0].sid)]
    row = rows[0] if rows else {}
    notes = row.get("notes", "")
    ruling = Ruling(0 if row.get("late_days") else None)
    if late := _LATE_NOTE.search(notes):
        ruling = Ruling(int(late[1]), float(late[2]), late[0])
    elif unsettled := _UNSETTLED_NOTE.search(notes):
        ruling = Ruling(note=f"{unsettled[0]} Grade its export again with that.", settled=False)
    elif notes.startswith("Canvas marked it late."):
        ruling = Ruling(note="Canvas marked it late.")
    if edited or not rows:  # a spreadsheet drops an id's zeros, for one
        lack = f"{GRADES}, the only record of whose this is, was edited or lacks it"
        note = f"{ruling.note} {lack}. Grade its export again.".strip()
        ruling = ruling._replace(note=note, settled=False)
    old_score = re.fullmatch(r"-?\d+(\.\d+)?", row.get("old_score", ""))
    return Facts(
        name,
        students or [Student("")],
        listed_as=name,
        old_score=float(old_score[0]) if old_score else None,
        rate_limited=RATE_LIMITED in notes,
        absent="but holds no files for it" in notes,
        old_ruling=ruling,
    )
