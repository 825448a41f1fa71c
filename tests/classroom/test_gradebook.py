import csv
import io

import pytest

from autograder.classroom.gradebook import canvas_scores, grades_csv
from autograder.reporting.class_results import Adjustment, ClassResults, Marks, Standing, Student


def results_of(*students, function="double"):
    marks = Marks(10 / 3, {function: 10 / 3})
    standings = [Standing(f"s{n}", [student], marks, 3.0) for n, student in enumerate(students)]
    return ClassResults("Arithmetic", {function: 10}, standings, [])


@pytest.mark.parametrize("delimiter", ",;")
@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "a;=1+1", 'a;"=1'])
def test_no_cell_is_a_formula(name, delimiter):
    text = grades_csv(results_of(Student(name))).decode()
    cells = [cell for row in csv.reader(io.StringIO(text), delimiter=delimiter) for cell in row]
    assert not any(cell.strip().startswith(tuple("=+-@")) for cell in cells)


def test_excel_is_told_that_it_is_utf8():
    content = grades_csv(results_of(Student("Ng, Zoë", "z@b.edu", "007"), function="score"))
    assert content.decode() == (
        "\ufeffsubmission,name,email,sid,raw_score,score,max_score,score(),"
        "mistakes,late_days,old_score,notes,adjustment,attention\r\n"
        's0,"Ng, Zoë",z@b.edu,007,3.333333,3,10,3.333333,,,,,,\r\n'
    )


def test_canvas_gets_only_final_scores_of_students_with_an_id():
    names = ["Ann", "unsettled", "faulty", "empty", "confirmed"]
    results = results_of(*(Student(name, sid=name) for name in names), Student("no id"))
    ann, unsettled, faulty, empty, confirmed, _ = results.standings
    ann.students.append(Student("Anne", sid="Ann"))
    unsettled.settled, faulty.marks = False, Marks(None)
    empty.marks = confirmed.marks = Marks(0, nothing_graded=True)
    confirmed.adjustments = [Adjustment(0, "sent nothing")]

    assert [student.sid for student in canvas_scores(results)] == ["Ann", "confirmed"]
    assert {why: [s.name for s, _ in held] for why, held in results.held_back().items()} == {
        "not final": ["unsettled"], "a grader's fault": ["faulty"], "nothing to grade": ["empty"],
        "no id": ["no id"],
    }  # fmt: skip
