import contextlib
import shlex
import shutil
from urllib.parse import parse_qs

import pytest
from small_class import RIGHT, batch, code, listed, small_course, write_zip
from support import grade

from autograder.reporting.class_page import class_page, distribution, feedback_page, percent
from autograder.reporting.class_results import ClassResults, Marks, Standing, Student

MARKUP = "</script><!--<img src=x onerror=alert(1)>"
SLOW_WHEN_HIDDEN = "return 0 if x < 5 else sum(iter(int, 1))"
STUDENTS = {
    "Łukasz O'Brien-Zoë": (RIGHT, 5),
    "Bob": (code(halve="return x / 3"), 10),
    "Cy": (code(halve="return x * (1 / 3) + 1e-12"), 5),
    "Di": (code(halve=SLOW_WHEN_HIDDEN), 5),
    MARKUP: (code("return 0", f"raise ValueError({MARKUP!r})"), 0),
}
EVERYONE = list(STUDENTS)


def test_only_full_marks_are_in_the_last_band():
    scores = [0, 0.29, 0.3, 0.9, 2.99, 3, 4]
    results = ClassResults("", {"f": 3}, [Standing("", [], Marks(s), s) for s in scores], [])
    sizes = [len(band.members) for _, band in distribution(results)]
    assert sizes == [2, 1, 0, 1, 0, 0, 0, 0, 0, 1, 2]


def test_nearly_all_is_not_all():
    assert list(map(percent, [0, 0.001, 0.5, 0.999, 1])) == ["0%", "1%", "50%", "99%", "100%"]


def test_an_audits_finding_is_for_the_staff():
    finding = {"function": "halve", "message": "Wrong on <0>.", "yaml": "- {x: 0}"}
    standing = Standing("ann", [Student("Ann")], Marks(5, {"halve": 5}, audit=[finding]), 5)
    results = ClassResults("Sums", {"halve": 5}, [standing], [])
    report = "".join(class_page(results, lambda _: {"feedback": [], "path": ""}))
    for text in (">1 audit</a>", "Wrong on &lt;0&gt;.", "- {x: 0}"):
        assert text in report
    assert "Wrong on" not in feedback_page("Sums", {"halve": 5}, standing, [])


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class report")
    files = {"submission_metadata.yml": ""}
    for number, (name, (source, old)) in enumerate(STUDENTS.items()):
        files[f"submission_{number}/sums.py"] = source
        files["submission_metadata.yml"] += listed(number, name, more=f":score: {old}")
    course = small_course(folder / "course")
    assert batch(course, write_zip(folder / "class.zip", files)).status == 0
    return course


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser, course):
    with contextlib.closing(browser.new_page()) as page:
        page.set_default_timeout(60_000)
        errors, requests = [], set()
        page.on("console", errors.append)
        page.on("pageerror", errors.append)
        page.on("request", lambda request: requests.add(request.url.partition("#")[0]))
        page.goto((course / "out" / "report.html").as_uri())
        yield page
        assert (errors, len(requests)) == ([], 1)


def shown(page):
    return page.locator("#table .open:visible").all_inner_texts()


def address(page):
    return {key: values[0] for key, values in parse_qs(page.evaluate("location.hash")[1:]).items()}


def closed(page):
    page.wait_for_selector("dialog", state="hidden")
    while "student" in address(page):  # going back takes a moment
        page.wait_for_timeout(20)


@pytest.mark.slow
def test_every_count_lists_exactly_those_students(page):
    assert shown(page) == EVERYONE
    assert page.locator("#pass-rates td:nth-child(2)").all_inner_texts() == ["80%", "20%"]
    for link, expected in {
        "#attention a:text-is('1 fell')": ["Bob"],
        "#pass-rates a:text-is('1 too slow')": ["Di"],
        "#pass-rates a:text-is('3 wrong')": ["Bob", "Cy", "Di"],
        "#unrecognised a:text-is('2 of 5')": ["Bob", "Cy"],
        "#changes a:text-is('1 up')": EVERYONE[:1],
    }.items():
        page.click(link)
        assert shown(page) == expected
    counts = page.evaluate(
        """[...document.querySelectorAll("a[href^='#show']")].map((link) => {
            link.click();
            const rows = document.querySelectorAll("#table tbody tr:not([hidden])");
            return [link.textContent, rows.length];
        })"""
    )
    assert len(counts) > 12
    assert all(text.split()[0] == str(rows) for text, rows in counts if "%" not in text)


@pytest.mark.slow
def test_search_ignores_order_accents_and_punctuation(page):
    for query in ("lukasz", "zoe, ŁUKASZ", "obrien", "o’brien zoe", "0000"):
        page.fill("#search", query)
        assert shown(page) == EVERYONE[:1]
    page.fill("#search", "slow-too")
    assert shown(page) == ["Di"]


@pytest.mark.slow
def test_back_reload_and_a_link_keep_the_place(page):
    page.click("#pass-rates a:text-is('4 failed')")
    page.fill("#search", "example")
    page.click("#table th:has-text('Student')")
    page.click("#table th:has-text('Student')")
    page.click("#table .open:text-is('Di')")
    place = {"show": "fails:halve", "q": "example", "sort": "-student"}
    assert address(page) == place | {"student": "submission_3"}
    link = page.url

    page.reload()
    for text in ("Di", "old score 5", "0/2, wrong", "0/3, too slow"):
        assert text in page.inner_text("dialog")
    page.go_back()
    closed(page)
    assert (address(page), shown(page)) == (place, ["Di", "Cy", "Bob", MARKUP])
    assert page.input_value("#search") == "example"
    for _ in range(4):
        page.go_back()
    assert (address(page), shown(page)) == ({}, EVERYONE)

    page.goto("about:blank")
    page.goto(link)
    assert page.inner_text("#who") == "Di"
    page.click("#close")
    closed(page)
    assert address(page) == place


@pytest.mark.slow
def test_the_keyboard_follows_a_filter_and_comes_back_from_a_student(page):
    page.focus("#attention a:text-is('1 fell')")
    page.keyboard.press("Enter")
    assert page.evaluate("document.activeElement.id") == "listing"
    for _ in range(2 + page.locator("#table th").count() + 1):
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.inner_text("#who") == "Bob"
    page.keyboard.press("Escape")
    closed(page)
    assert page.evaluate("document.activeElement.textContent") == "Bob"
    assert address(page) == {"show": "attention:fell"}


@pytest.mark.slow
def test_on_a_phone_nothing_lies_off_the_side_and_the_name_stays(page):
    page.set_viewport_size({"width": 340, "height": 400})
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    page.click("#table .open >> nth=4")
    assert f"ValueError: {MARKUP}" in page.inner_text("dialog")
    assert page.locator("img").count() == 0
    assert page.evaluate("feedback.scrollTop = 9999, feedback.scrollTop") > 0
    assert page.evaluate("feedback.scrollWidth") <= 340
    assert 0 <= page.locator("#who").bounding_box()["y"] < 40


@pytest.mark.slow
def test_run_it_again_grades_that_students_work(page, course):
    page.click("#attention .open:text-is('Bob')")
    command = shlex.split(page.inner_text("dialog .command:has-text('Run it again') pre"))
    run = grade(*command[1:], cwd=course)
    assert run.status == 1
    assert "0/2" in run.output and "halve(3)" in run.output
