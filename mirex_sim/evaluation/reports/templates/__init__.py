"""The HTML pages. Whatever is put into one is escaped."""

import jinja2

from mirex_sim.evaluation.reports.paper import is_long, paper_parts
from mirex_sim.evaluation.reports.table import number, printable, share

_ENVIRONMENT = jinja2.Environment(
    loader=jinja2.PackageLoader(__name__, ""),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_ENVIRONMENT.filters.update(
    printable=printable, share=share, number=number, paper_parts=paper_parts
)
_ENVIRONMENT.tests.update(long=is_long)


def render(template: str, **values: object) -> str:
    """Fill in the template of this file name."""
    return _ENVIRONMENT.get_template(template).render(values)
