"""A manifest is read strictly, and each error names the file and the key or line."""

from dataclasses import asdict, replace

import pytest
from support import ROOT, copy_course, edit, grade

from autograder.course.manifest import Manifest
from autograder.course.schema import parse, to_yaml
from autograder.errors import CourseError

GOOD = "format: 1\ntitle: Título\nfiles: {a.py: [f]}\npoints: {public: 1, hidden: 0}\n"


def read(folder, content):
    path = folder / "assignment.yaml"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return parse(path, Manifest)


def aliases(shape, levels, width):
    lines = ["cases:", "  set:", "    - k0: &k0 {x: 1}"]
    for n in range(1, levels):
        lines.append(f"      k{n}: &k{n} " + shape % ", ".join([f"*k{n - 1}"] * width))
    return GOOD + "\n".join(lines)


ERRORS = {
    "unknown key `limit`; the keys here are format, title": GOOD + "limit: {}",
    "unknown key `limits.cpu`": GOOD + "limits: {cpu: 3}",
    "the key `title` appears again on line 5": GOOD + "title: Other",
    "the key `x` appears again on line 5": GOOD + "cases: {set: [{x: 1, 'x': 2}]}",
    "the key `points.hidden` is missing": GOOD.replace(", hidden: 0", ""),
    "`limits.cpu_seconds` must be a number, but is '3s'": GOOD + "limits: {cpu_seconds: 3s}",
    "`limits.cpu_seconds` must be a number, but is True": GOOD + "limits: {cpu_seconds: yes}",
    "`limits.cpu_seconds` must be above 0": GOOD + "limits: {cpu_seconds: 0}",
    "must be a finite number, not nan": GOOD + "limits: {cpu_seconds: .nan}",
    "must be a finite number, not 999": GOOD + "limits: {cpu_seconds: " + "9" * 400 + "}",
    "`limits.memory_mb` must be a whole number": GOOD + "limits: {memory_mb: 1.5}",
    "`packages` must be a list, but is 'numpy'": GOOD + "packages: numpy",
    "`packages[0]` must be a Python name": GOOD + "packages: [numpy>=2]",
    "`title` must be text, but is 2025; put it in quotes": GOOD.replace("Título", "2025"),
    "line 2: 2025-13-01 is not a valid timestamp": GOOD.replace("Título", "2025-13-01"),
    "line 5: maybe is not a valid bool": GOOD + "charge_once: !!bool maybe",
    "`files` must be a file name": GOOD.replace("a.py", "../a.py"),
    "`files.a.py[1]` must be a Python name": GOOD.replace("[f]", "[f, g()]"),
    "`cases.b[0]` must be a set of": GOOD + "cases: {a: [{}], b: [3]}",
    "unknown key `late.percent`": GOOD + "late: {percent: 3}",
    "`rate_limit.hours` must be a number, but is '24:00'": GOOD
    + "rate_limit: {submissions: 2, hours: 24:00}",
    "must be a number, but is '0:03.5'": GOOD + "limits: {cpu_seconds: 0:03.5}",
    "`python` must be one of 3.10, 3.11": GOOD + "python: 3.1",
    "or system, not '3.12.1'": GOOD + "python: 3.12.1",
    "lists the function f twice": GOOD.replace("[f]", "[f, f]"),
    "needs a newer Bellmark": GOOD.replace("format: 1", "format: 2"),
    "line 6: not valid YAML": GOOD + "limits:\n\tcpu_seconds: 3",
    "Indent with spaces": GOOD + "limits:\n\tcpu_seconds: 3",
    "must be above 0, not 'nan'": GOOD + "limits: {cpu_seconds: nan}",
    "line 5: not valid YAML": GOOD + "late: !!python/name:os.getcwd",
    "the file must be a set of `key: value` lines, but is empty": "",
    "It holds no-break spaces": GOOD.replace(" ", "\xa0", 1),
    "Save it as UTF-8": GOOD.encode("cp1252"),
    "over 1,000,000 bytes": GOOD + "#" * 10**6,
    "line 5 is nested more than 30 deep": GOOD + "cases: " + "[" * 5000,
    "5 is nested more than 30": GOOD + "cases: {set: [&a {x: *a}]}",
    "is nested more than 30 deep": aliases("[%s]", 100, 1),
    "with its aliases written out": aliases("[%s]", 20, 9),
    "more than 500,000 values": aliases("{<<: [%s]}", 12, 9),
}


@pytest.mark.parametrize("message", ERRORS)
def test_an_error_names_the_file_and_its_cause(tmp_path, message):
    with pytest.raises(CourseError) as error:
        read(tmp_path, ERRORS[message])
    assert str(error.value).startswith(str(tmp_path / "assignment.yaml"))
    assert message in str(error.value)


@pytest.mark.parametrize(
    "content",
    ["\ufeff" + GOOD, GOOD.replace("\n", "\r\n"), GOOD.encode("utf-16"), f"---\n\n{GOOD}\n\n"],
)
def test_a_file_as_editors_save_it_reads_the_same(tmp_path, content):
    assert read(tmp_path, content) == read(tmp_path, GOOD)


def test_exponents_and_modest_aliases_are_understood(tmp_path):
    text = GOOD + "cases: {set: [&a {tol: 1e-6, n: 1}, &b {<<: *a, n: 2}, {<<: *b}]}"
    assert read(tmp_path, text).cases["set"] == [{"tol": 1e-6, "n": n} for n in (1, 2, 2)]


@pytest.mark.parametrize(
    ("typed", "number"), [("010", 10), ("09", 9), ("'9'", 9), ("+010", 10), ("07.5", 7.5)]
)
def test_a_leading_zero_or_quotes_leave_a_number_as_it_is(tmp_path, typed, number):
    manifest = read(tmp_path, GOOD + f"late: {{percent_per_day: {typed}}}")
    assert manifest.late.percent_per_day == number


@pytest.mark.parametrize(
    ("line", "version"),
    [
        ("", "3.13"),
        ("python: 3.10", "3.10"),
        ("python: '3.12'", "3.12"),
        ("python: system", "3.10"),
    ],
)
def test_pythons_version_is_read_as_it_is_written(tmp_path, line, version):
    assert read(tmp_path, GOOD + line).python_version == version


@pytest.mark.parametrize("title", ["09", "1e5", "24:00", "yes"])
def test_what_is_written_reads_back(tmp_path, title):
    manifest = replace(read(tmp_path, GOOD), title=title, python="3.10")
    assert read(tmp_path, to_yaml(asdict(manifest))) == manifest


def test_the_command_stops_with_status_2(tmp_path):
    edit(copy_course(tmp_path) / "assignments/mdp/assignment.yaml", "packages:", "pakages:")
    run = grade("local", ROOT / "solution", cwd=tmp_path)
    assert run.status == 2
    assert "assignment.yaml: unknown key `pakages`" in run.output
