import csv
import io

import pytest

from autograder.classroom.gradebook import canvas_scores, grades_csv
from autograder.reporting.class_results import ClassResults, Marks, Standing, Student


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
        "mistakes,late_days,old_score,notes\r\n"
        's0,"Ng, Zoë",z@b.edu,007,3.333333,3,10,3.333333,,,,\r\n'
    )


def test_canvas_gets_only_students_with_an_id_and_one_score():
    once, twice = Student("Ann", sid="1"), Student("Bob", sid="2")
    assert canvas_scores(results_of(once, twice, twice, Student("Cy"))) == {once: 3}
