import shutil

import pytest
from small_class import RIGHT, batch, code, listed, small_course, write_files

from autograder.reporting.class_page import distribution, percent

MARKUP = "</template><img src=x onerror=alert(1)>"


def test_only_full_marks_are_in_the_last_band():
    sizes = [band.size for band in distribution([0, 0.29, 0.3, 0.9, 2.99, 3], 3)]
    assert sizes == [2, 1, 0, 1, 0, 0, 0, 0, 0, 1, 1]


def test_nearly_all_is_not_all():
    assert list(map(percent, [0, 0.001, 0.5, 0.999, 1])) == ["0%", "1%", "50%", "99%", "100%"]


@pytest.mark.slow
def test_the_report_in_a_browser(tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (browser := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium")
    students = {
        "Zoë": (RIGHT, 5),
        "Bob": (code(halve="return x / 3"), 10),
        "Cy": (code(halve="return x * (1 / 3) + 1e-12"), 5),
        "Di": (code(halve="return x / 4"), 5),
        MARKUP: (code("return 0", f"raise ValueError({MARKUP!r})"), 0),
    }
    files = {"submission_metadata.yml": ""}
    for number, (name, (source, old)) in enumerate(students.items()):
        files[f"submission_{number}/sums.py"] = source
        files["submission_metadata.yml"] += listed(number, name, more=f":score: {old}")
    course = small_course(tmp_path / "course")
    assert batch(course, write_files(tmp_path / "class", files)).status == 0

    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=browser).new_page()
        page.set_default_timeout(200_000)
        errors, requests = [], []
        page.on("console", errors.append)
        page.on("pageerror", errors.append)
        page.on("request", requests.append)
        page.goto((course / "out" / "report.html").as_uri())

        def shown():
            return page.locator("#table .open:visible").all_inner_texts()

        assert shown() == list(students)
        assert page.locator("#pass-rates td:nth-child(2)").all_inner_texts() == ["80%", "20%"]
        page.click("#table th:has-text('Score')")
        assert shown() == [MARKUP, "Bob", "Cy", "Di", "Zoë"]
        page.click("#table th:has-text('Score')")
        assert shown()[0] == "Zoë"

        page.click("#unrecognised button")
        assert shown() == ["Bob", "Cy"]
        page.click("#changes button:has-text('1 down')")
        assert shown() == ["Bob"]
        page.click("#clear")
        page.fill("#search", "zoe")
        assert shown() == ["Zoë"]

        page.fill("#search", "onerror")
        page.click("#table .open:visible")
        assert f"ValueError: {MARKUP}" in page.inner_text("dialog")
        assert page.locator("img").count() == 0
        page.click("dialog button")
        assert not page.is_visible("dialog")
        assert (errors, len(requests)) == ([], 1)
