"""The report as one HTML page that needs no other file."""

from mirex_sim import __version__
from mirex_sim.evaluation.reports.contents import Reportable, contents
from mirex_sim.evaluation.reports.system_tables import hubs_table
from mirex_sim.evaluation.reports.templates import render
from mirex_sim.formats.files import StrPath, check_output, write_text


def write_html(result: Reportable, path: StrPath) -> None:
    """Write the finding, tables and charts of an evaluation or a comparison.

    The page has no script, follows the reader's light or dark theme, and prints on A4.
    """
    check_output(path, kind="html")
    write_text(path, render_report("report.html", report=contents(result)))


def render_report(template: str, **values: object) -> str:
    """Fill in a template that uses the macros of `sections.html`."""
    from mirex_sim.evaluation.reports import charts  # Matplotlib is slow to import

    return render(template, charts=charts, hubs_table=hubs_table, version=__version__, **values)
