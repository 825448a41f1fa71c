import io
import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from small_class import (
    HALF_RIGHT,
    RIGHT,
    batch,
    code,
    listed,
    read_csv,
    small_course,
    write_files,
    write_zip,
)
from support import ARGMAX_FOR_MAX, ROOT, edit, grade, grade_local, submission

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux confines")
LATE_RULE = "late: {percent_per_day: 10, grace_minutes: 15}\n"


@pytest.fixture
def course(tmp_path):
    return small_course(tmp_path / "course")


@pytest.fixture
def pair(tmp_path):
    return write_files(tmp_path / "class", {"ann/sums.py": RIGHT, "bob/sums.py": HALF_RIGHT})


def test_mdp_results_are_those_of_grade_local(tmp_path):
    mistake = ARGMAX_FOR_MAX
    submission(tmp_path / "class" / "ann")
    bob = submission(tmp_path / "class" / "bob", q_learning=mistake)
    run = grade("batch", tmp_path / "class", "-o", tmp_path / "out", cwd=ROOT)
    alone = grade_local(tmp_path, bob, "--hidden")

    assert run.status == 0, run.output
    ann_row, bob_row = read_csv(tmp_path / "out" / "grades.csv")
    assert (ann_row["score"], ann_row["max_score"], ann_row["mistakes"]) == ("100", "100", "")
    assert float(bob_row["raw_score"]) == alone.score < 100
    assert (bob_row["q_update"], bob_row["mistakes"]) == ("0", "argmax-for-max")
    kept = json.loads((tmp_path / "out" / "results" / "bob.json").read_text())
    assert [(row["score"], row["extra_data"]) for row in kept["tests"]] == [
        (row["score"], row["extra_data"]) for row in alone.results["tests"]
    ]
    assert bob_row["attention"] == ""
    assert "argmax tells you which" in (tmp_path / "out" / "report.html").read_text("utf-8")


def test_every_submission_gets_a_row_and_costs_only_itself(course, tmp_path):
    export = tmp_path / "class"
    peek = f"open({str(export / 'right' / 'sums.py')!r}); return x / 2"
    spoil = f"open({str(course / 'out' / 'results' / 'right.json')!r}, 'w'); return x / 2"
    write_files(
        export,
        {
            "right/sums.py": RIGHT,
            "loops/sums.py": code(halve="while True: pass"),
            "exits/sums.py": code(halve="import os; os._exit(0)"),
            "greedy/sums.py": code(halve="return bytearray(10**10)"),
            "peeks/sums.py": code(halve=peek),
            "spoils/sums.py": code(halve=spoil),
            "huge/sums.py": RIGHT + "#" * 2_000_000,
            "blank/sums.py": "\n",
            "damaged.zip": "no zip",
            "=1+1/sums.py": RIGHT,
            "notes.txt": "from the TA",
        },
    )
    (export / "empty").mkdir()
    (export / "link").symlink_to(course / "solution" / "sums")
    write_zip(export / "Zoë.zip", {"hw/sums.py": RIGHT, "../escape.py": ""})
    run = batch(course, export)

    assert run.status == 0, run.output
    assert run.scores == (
        dict.fromkeys(["right", "'=1+1", "Zoë"], "10")
        | dict.fromkeys(["loops", "exits", "greedy", "peeks", "spoils"], "5")
        | dict.fromkeys(["huge", "damaged", "empty", "blank", "link"], "0")
    )
    for name, why in {
        "loops": "Too slow: halve", "exits": "Crashed: halve", "huge": "sums.py is larger",
        "damaged": "not a readable zip", "empty": "is empty", "link": "is a link",
        "Zoë": "../escape.py",
    }.items():  # fmt: skip
        assert why in run.table[name]["notes"]
    assert {name: row["attention"] for name, row in run.table.items() if row["attention"]} == (
        dict.fromkeys(["loops", "exits", "greedy", "peeks", "spoils"], "unexplained")
        | dict.fromkeys(["huge", "damaged", "link"], "missing-files")
        | {"empty": "empty", "blank": "empty"}
    )
    assert "notes.txt is not a submission" in run.output
    assert json.loads((course / "out" / "results" / "Zoë.zip.json").read_text())["score"] == 10
    assert not (course / "out" / "canvas.csv").exists()


def test_a_gradescope_export_keeps_the_course_rules(tmp_path):
    course = small_course(tmp_path / "course", LATE_RULE)
    late = "2025-05-22 12:00:00.000000000 Z"
    recorded = ":score: 8.0\n:results:\n  extra_data:\n    late: {due: '2025-05-20T23:59:00-07:00'}"
    metadata = [
        listed(1, "Ann", "Bob", created=late, more=recorded),
        listed(2, "Cy", created=late, more=recorded),
        listed(3, "Di", created=late),
        listed(4, "Ed", more=":score: 5.0\n:results:\n  extra_data: {rate_limited: true}"),
        listed(5, "Flo", more=":results: {extra_data: {late: {due: '2025-06-01T00:00Z'}}}"),
    ]
    files = {f"assignment_9_export/submission_{n}/sums.py": RIGHT for n in range(1, 5)}
    files["assignment_9_export/submission_metadata.yml"] = "".join(metadata)
    export = write_zip(tmp_path / "submissions.zip", files)
    write_files(course, {"more.csv": "email,days\nBOB@example.edu,2\nnobody@example.edu,1\n"})
    run = batch(course, export, "--extensions", "more.csv")

    assert run.scores == {"Ann": "10", "Bob": "10", "Cy": "8", "Di": "10", "Ed": "5", "Flo": "0"}
    assert {row["raw_score"] for row in run.table.values()} == {"10", "0"}
    assert "does not say when it was due" in run.table["Di"]["notes"]
    assert "rate limit" in run.table["Ed"]["notes"]
    assert "1 up, 0 down" in run.output
    assert "nobody@example.edu has no submission" in run.output
    result = json.loads((course / "out" / "results" / "submission_2.json").read_text())
    assert (result["score"], result["extra_data"]["raw_score"]) == (8, 10)
    for_canvas = read_csv(course / "out" / "canvas.csv")
    assert {row["SIS User ID"]: row["Arithmetic"] for row in for_canvas} == {
        "0010": "10", "0011": "10", "0020": "8",
    }  # fmt: skip

    edit(course / "assignments" / "sums" / "assignment.yaml", "day: 10", "day: 20")
    run = batch(course, export, "--due", "2025-05-20", "--timezone", "America/Los_Angeles")
    assert "more.csv, as an earlier run read it" in run.output
    assert run.scores == {"Ann": "10", "Bob": "10", "Cy": "6", "Di": "6", "Ed": "5", "Flo": "0"}
    assert "Graded 0, and kept 5" in run.output


def test_a_canvas_download_gives_a_file_for_canvas(course, tmp_path):
    inner = write_zip(io.BytesIO(), {"sums.py": HALF_RIGHT}).getvalue()
    files = {"muñoz_ana_4711_90210_sums-2.py": RIGHT, "lee_LATE_4712_90211_hw.zip": inner}
    run = batch(course, write_zip(tmp_path / "submissions.zip", files))

    assert run.table["lee"]["notes"] == "Canvas marked it late."
    assert (course / "out" / "canvas.csv").read_text("utf-8").splitlines() == [
        "Student,ID,SIS User ID,SIS Login ID,Section,Arithmetic",
        "lee,4712,,,,5",
        "muñoz_ana,4711,,,,10",
    ]


def test_only_what_changed_is_graded_again(course, pair):
    assert batch(course, pair).scores == {"ann": "10", "bob": "5"}

    write_files(pair, {"bob/sums.py": RIGHT})
    (course / "out" / "results" / "ann.json").unlink()
    edit(course / "out" / "grades.csv", "bob", "Robert")
    run = batch(course, pair)
    assert run.scores == {"ann": "10", "bob": "10"}
    assert "Graded 1, and kept 1" in run.output
    assert (course / "out" / "results" / "ann.json").exists()
    assert "Robert" in (course / "out" / "grades.edited-1.csv").read_text("utf-8")

    edit(course / "assignments" / "sums" / "hidden" / "test_hidden.py", "2 * 7", "3 * 7")
    (pair / "bob").rename(pair / "cy")
    assert batch(course, pair).scores == {"ann": "7", "cy": "7"}
    assert sorted(os.listdir(course / "out" / "results")) == ["ann.json", "cy.json"]
    aside = course / "out" / "set-aside"
    scores = [
        json.loads(path.read_text())["score"] for path in sorted(aside.glob("*/results.json"))
    ]
    assert scores == [5, 10]
    assert not (course / "out" / "grades.edited-2.csv").exists()


def on_a_marked_answer(course, statement):
    """Has the grading process itself run `statement` when a submission halves to -1."""
    suite = course / "assignments" / "sums" / "public" / "test_public.py"
    trap = f"    if student.halve(3) == -1:\n        import os, time; {statement}\n"
    edit(suite, '    "It halves."\n', f'    "It halves."\n{trap}')


@pytest.mark.parametrize("how", [signal.SIGINT, 9])
def test_an_interrupted_run_goes_on_where_it_stopped(course, pair, tmp_path, how):
    gate, waiting = tmp_path / "gate", tmp_path / "waiting"
    wait = f"[time.sleep(0.05) for _ in iter(lambda: os.path.exists({str(gate)!r}), True)]"
    on_a_marked_answer(course, f"open({str(waiting)!r}, 'w').close(); {wait}")
    write_files(pair, {"cy/sums.py": code(halve="return -1")})
    process = subprocess.Popen(
        [sys.executable, "-m", "autograder", "batch", pair, "-o", "out", "-j", "1"],
        cwd=course, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
        start_new_session=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )  # fmt: skip
    while not waiting.exists():
        assert process.poll() is None
        time.sleep(0.05)
    started = psutil.Process(process.pid).children(recursive=True)
    (os.killpg if how == signal.SIGINT else os.kill)(process.pid, how)
    output = process.communicate(timeout=200)[0]

    assert "Traceback" not in output
    assert process.returncode == (130 if how == signal.SIGINT else -9)
    deadline = time.monotonic() + 100
    while any(map(is_alive, started)):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    gate.touch()
    run = batch(course, pair)
    assert run.scores == {"ann": "10", "bob": "5", "cy": "5"}
    assert "Graded 1, and kept 2" in run.output


def test_a_second_run_on_one_folder_waits_and_adds_to_the_first(course, pair, tmp_path):
    gate, waiting = tmp_path / "gate", tmp_path / "waiting"
    wait = f"[time.sleep(0.05) for _ in iter(lambda: os.path.exists({str(gate)!r}), True)]"
    on_a_marked_answer(course, f"open({str(waiting)!r}, 'w').close(); {wait}")
    other = write_files(tmp_path / "other", {"cy/sums.py": code(halve="return -1")})

    def start(export):
        command = [sys.executable, "-m", "autograder", "batch", export, "-o", "out"]
        return subprocess.Popen(command, cwd=course, stdout=subprocess.PIPE, text=True)

    with start(other) as first:
        while not waiting.exists():
            assert first.poll() is None
            time.sleep(0.05)
        with start(pair) as second:
            waited = any("Waiting" in line for line in second.stdout)
            gate.touch()
            second.communicate()
        first.communicate()
    assert (waited, first.returncode, second.returncode) == (True, 0, 0)
    assert [row["name"] for row in read_csv(course / "out" / "grades.csv")] == ["ann", "bob", "cy"]
    assert len(os.listdir(course / "out" / "results")) == 3


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_grading_process_that_dies_costs_one_submission_until_the_next_run(
    course, pair, tmp_path
):
    mended = tmp_path / "mended"
    on_a_marked_answer(course, f"os.path.exists({str(mended)!r}) or os._exit(1)")
    write_files(pair, {"al/sums.py": code(halve="return -1")})
    run = batch(course, pair)
    assert (run.status, run.scores) == (3, {"al": "", "ann": "10", "bob": "5"})
    assert "fault" in run.table["al"]["notes"]

    mended.touch()
    run = batch(course, pair)
    assert (run.status, run.scores["al"]) == (0, "5")
    assert "Graded 1, and kept 2" in run.output


def test_without_confinement_it_takes_trust(course, pair):
    unconfined = {"BELLMARK_WITHOUT": "landlock,seccomp"}
    run = batch(course, pair, env=unconfined)
    assert run.status == 2
    assert "--trust" in run.output
    assert not (course / "out" / "grades.csv").exists()
    assert batch(course, pair, "--trust", env=unconfined).scores == {"ann": "10", "bob": "5"}


def test_it_replaces_no_file_of_someone_else(course, pair):
    write_files(course, {"out/grades.csv": "last term"})
    run = batch(course, pair)
    assert run.status == 2
    assert "another folder" in run.output
    assert (course / "out" / "grades.csv").read_text() == "last term"


def test_it_replaces_no_results_of_another_assignment(course, pair):
    batch(course, pair)
    for part in ("assignments", "solution"):
        (course / part / "sums").rename(course / part / "other")
    run = batch(course, pair)
    assert run.status == 2
    assert "holds the results of sums" in run.output


def test_a_due_date_needs_a_late_rule(course, pair):
    run = batch(course, pair, "--due", "2025-05-20 23:59Z")
    assert run.status == 2
    assert "late rule, which is off" in run.output
