"""The report as one HTML page that needs no other file."""

from mirex_sim import __version__
from mirex_sim.evaluation.reports.contents import Reportable, contents
from mirex_sim.evaluation.reports.system_tables import hubs_table
from mirex_sim.evaluation.reports.templates import render
from mirex_sim.evaluation.scoring import HEADLINE_K, Evaluation
from mirex_sim.formats.files import StrPath, write_text


def write_html(result: Reportable, path: StrPath) -> None:
    """Write the tables and charts of an evaluation or a comparison."""
    from mirex_sim.evaluation.reports import charts  # Matplotlib is slow to import

    report = contents(result)
    page = render(
        "report.html",
        report=report,
        single=isinstance(result, Evaluation),
        charts=charts,
        hubs_table=hubs_table,
        widest=max((len(system.occurrence_histogram) for system in report.systems), default=0),
        k=HEADLINE_K,
        version=__version__,
    )
    write_text(path, page)
