"""A Report as one page that needs no other file, no network and no script."""

import functools
from pathlib import Path

import jinja2

from autograder.engine.pictures import Grid
from autograder.engine.report import Report
from autograder.reporting import feedback, grid_text, plotting, terminal


def page(report: Report) -> str:
    return _render("page.html", report)


def fragment(report: Report) -> str:
    """For a notebook. Its styles reach nothing outside it."""
    return _render("report.html", report)


def _render(template: str, report: Report) -> str:
    html = _templates().get_template(template).render(report=report)
    return html.encode(errors="backslashreplace").decode()  # a path may hold undecodable bytes


@functools.cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(
        feedback=feedback, terminal=terminal, plotting=plotting, writer_for=grid_text.writer_for
    )
    templates.tests["grid"] = lambda panel: isinstance(panel, Grid)
    return templates
