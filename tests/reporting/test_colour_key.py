from autograder.engine.pictures import Cell, Figure, Grid, Value
from autograder.engine.report import Report
from autograder.reporting import html, plotting


def grid(title, *values, scale=""):
    return Grid(title, [[Cell("", (value,)) for value in values]], scale)


def test_each_scale_has_a_key_whose_swatches_match_its_cells():
    yours = grid("Yours", Value(-1.0), Value(4.0), Value(1e9, wrong=True))
    figure = Figure(
        "", "", [grid("Visits", Value(7), scale="n"), grid("Idle", Value(0), scale="z"), yours]
    )
    visits, utilities = plotting.colour_keys(figure)
    assert (visits.grids, visits.swatches) == ("“Visits”", [(0, 0), (7, 1)])
    assert utilities.swatches == [(-1, -0.25), (0, 0), (4, 1)]
    assert [plotting.shade(cell, yours, figure) for cell in yours.cells] == [-0.25, 1, 1]
    page = html.page(Report("", [], figures=[figure]))
    assert "Colour shows the value in “Yours”" in page and "</b>wrong" in page
