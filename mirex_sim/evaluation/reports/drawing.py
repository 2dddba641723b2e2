"""Matplotlib figures as SVG that is part of a page, and takes its colours from the page's theme."""

import io
import re
import warnings
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec

import matplotlib
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure

SERIES_COLOURS = 8
_VARIABLES = ("ink", "faint", "line", *(f"series-{n}" for n in range(SERIES_COLOURS)))
# Matplotlib knows no CSS, so it draws with a stand-in for each of base.css's variables.
_STAND_INS = {name: f"#0101{number:02x}" for number, name in enumerate(_VARIABLES)}
INK, FAINT, LINE = (_STAND_INS[name] for name in _VARIABLES[:3])

P = ParamSpec("P")


def series_colour(position: int) -> str:
    """The colour to draw the system at this position with."""
    return _STAND_INS[f"series-{position % SERIES_COLOURS}"]


def chart(draw: Callable[P, Axes]) -> Callable[P, Markup]:
    """Make a function that draws on a new figure's axes return that figure as an `<svg>`.

    A figure about 4 inches wide stays legible on a phone.
    """

    @wraps(draw)
    def render(*arguments: P.args, **options: P.kwargs) -> Markup:
        svg = io.StringIO()
        with matplotlib.rc_context(), warnings.catch_warnings():
            # Text stays text and the browser draws it, so Matplotlib's fonts need not have it.
            warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
            _set_style()
            figure = draw(*arguments, **options).figure
            assert isinstance(figure, Figure)
            metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
            figure.savefig(
                svg, format="svg", bbox_inches="tight", transparent=True, metadata=metadata
            )
        return Markup(_themed(svg.getvalue()))

    return render


def _set_style() -> None:
    matplotlib.rcdefaults()
    matplotlib.rc("svg", fonttype="none", hashsalt="mirex-sim")
    matplotlib.rc("text", parse_math=False, color=INK)
    matplotlib.rc("axes", edgecolor=FAINT, labelcolor=INK, axisbelow=True)
    matplotlib.rc("axes.spines", top=False, right=False)
    matplotlib.rc("grid", color=LINE)
    matplotlib.rc("xtick", color=FAINT, labelcolor=INK)
    matplotlib.rc("ytick", color=FAINT, labelcolor=INK)


def _themed(document: str) -> str:
    svg = document[document.index("<svg") :]
    for name, stand_in in _STAND_INS.items():
        svg = svg.replace(f": {stand_in}", f": var(--{name})")
    return re.sub(r'<g id="[^"]*"', "<g", svg)  # these would repeat from chart to chart
