"""`grade local --html`."""

import math
import shutil

import pytest
from support import SOLUTION, copy_course, grade, submission

from autograder.engine.pictures import Chart, Series
from autograder.reporting import plotting

MARKUP = "<img src=x onerror=alert(1)></pre><script>alert(2)</script>{{ 7 * 191 }}"
IN_PLACE = f"""
def evaluation_sweep(mdp, policy, U):
    print({MARKUP!r})
    for s, a in enumerate(policy):
        U[s] = mdp.P[s, a] @ (mdp.R[s, a] + mdp.gamma * U)
    return U
"""
RAISES = f"def utilities_and_policy(Q): raise ValueError({MARKUP!r})"


def page_of(folder, *arguments, **options):
    run = grade("local", *arguments, "--html", folder / "report.html", **options)
    assert run.status in (0, 1), run.output
    return (folder / "report.html").read_text("utf-8")


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    work = submission(folder / "work", policy_iteration=IN_PLACE, q_learning=RAISES)
    return page_of(folder, work, "--trust")


def test_the_page_has_the_diagnosis_and_every_figure(page):
    for text in ("Likely mistake: in-place-sweep", "bm-wrong", "After iteration 8", "Visits"):
        assert text in page
    assert page.count("<svg") == 3
    assert "hidden-" not in page
    assert "http:" not in page and "https:" not in page


def test_student_text_stays_text(page):
    assert "&lt;script&gt;alert(2)" in page
    assert "<script" not in page and "<img" not in page
    assert "{{ 7 * 191 }}" in page


def test_hidden_checks_appear_when_asked_for(tmp_path):
    mistake = SOLUTION / "mistakes" / "argmax_for_max.py"
    assert "hidden-updates-" in page_of(tmp_path, mistake, "-q", "q_update", "--hidden")


def test_stubs_get_a_page_that_says_what_is_to_come(tmp_path):
    page = page_of(tmp_path)
    assert "Begin: write evaluation_sweep" in page
    assert "This is drawn once q_learning is written." in page


@pytest.mark.parametrize(
    ("answer", "shown"),
    [
        ("None", "cannot be drawn until policy_iteration works"),
        ("(-1) ** np.arange(mdp.n_states) * 1.7e308, policy", "1.7e308*"),
    ],
)
def test_a_wild_answer_does_not_break_the_page(tmp_path, answer, shown):
    code = f"def policy_iteration(mdp, policy=None, *rest): return {answer}"
    work = submission(tmp_path / "work", policy_iteration=code)
    assert shown in page_of(tmp_path, work, "--trust", "-q", "policy_iteration")


def test_an_assignment_needs_no_figures_and_broken_ones_are_named(tmp_path):
    figures = copy_course(tmp_path) / "assignments" / "mdp" / "public" / "figures.py"
    figures.write_text("1 / 0")
    run = grade("local", "-q", "q_learning", "--html", "report.html", cwd=tmp_path)
    assert run.status == 2
    assert "figures.py, line 1: ZeroDivisionError" in run.output
    figures.unlink()
    assert "<h2>" not in page_of(tmp_path, "-q", "q_learning", cwd=tmp_path)


@pytest.mark.parametrize("option", ["--html", "--json"])
def test_a_report_never_overwrites_code(tmp_path, option):
    code = tmp_path / "q_learning.py"
    code.write_text("mine")
    run = grade("local", option, code)
    assert (run.status, code.read_text()) == (2, "mine")
    assert "looks like work to grade" in run.output


@pytest.mark.parametrize(
    "values",
    [
        [],
        [0],
        [3, 3],
        [0.0, 1e-300],
        [-1.7e308, 1.7e308],
        [math.nan, 1, math.inf],
        [1e12, 1e12 + 1],
    ],
)
def test_any_series_is_plotted_inside_its_axes(values):
    plot = plotting.plot(Chart("", "", [Series("", values)]))
    (mark,) = plot.marks
    assert len(mark.points) == sum(map(math.isfinite, values))
    assert all(plotting.TOP <= y <= plotting.BOTTOM for _, y in mark.points)
    labels = [label for _, label in plot.y_ticks]
    assert 2 <= len(set(labels)) == len(labels) <= 8


@pytest.mark.slow
def test_in_a_browser_it_is_quiet_fits_a_phone_and_follows_the_theme(page, tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not installed")
    (path := tmp_path / "report.html").write_text(page, "utf-8")
    with playwright.sync_playwright() as driver:
        tab = driver.chromium.launch(executable_path=chromium).new_page()
        tab.set_default_timeout(200_000)
        events = []
        for event in ("request", "dialog", "console", "pageerror"):
            tab.on(event, lambda _, event=event: events.append(event))
        tab.goto(path.as_uri())
        tab.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert MARKUP in tab.inner_text("body")
        for width in (320, 1200):
            tab.set_viewport_size({"width": width, "height": 800})
            assert tab.evaluate("document.documentElement.scrollWidth") <= width
        for scheme, is_light in (("light", True), ("dark", False)):
            tab.emulate_media(color_scheme=scheme)
            style = tab.evaluate("({...getComputedStyle(document.querySelector('.bellmark'))})")
            paper, ink = (int(style[key][4:].split(",")[0]) for key in ("backgroundColor", "color"))
            assert (paper > 200 > 60 > ink) if is_light else (ink > 200 > 60 > paper)
        assert events == ["request"]
