"""The report's pictures, each as an SVG data URL."""

import base64
import io
import warnings
from collections.abc import Callable, Sequence
from functools import wraps
from typing import ParamSpec

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator, PercentFormatter

from mirex_sim.evaluation.reports.table import printable
from mirex_sim.evaluation.scoring import HEADLINE_K, KS, Evaluation
from mirex_sim.evaluation.significance import Significance

COLOURS = ("#2563eb", "#ea580c", "#059669", "#9333ea", "#db2777", "#0891b2", "#a16207", "#475569")
_INK, _FAINT = "#1e293b", "#94a3b8"
_MARKERS = "osD^v"
_MAX_ANNOTATED_GENRES = 12
_MAX_BANDS = 3

P = ParamSpec("P")


def colour(position: int) -> str:
    return COLOURS[position % len(COLOURS)]


def _chart(draw: Callable[P, Axes]) -> Callable[P, str]:
    @wraps(draw)
    def render(*arguments: P.args, **options: P.kwargs) -> str:
        svg = io.BytesIO()
        with matplotlib.rc_context(), warnings.catch_warnings():
            # Text stays text and the browser draws it, so Matplotlib's fonts need not have it.
            warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
            matplotlib.rcdefaults()
            matplotlib.rc("svg", fonttype="none", hashsalt="mirex-sim")
            matplotlib.rc("text", parse_math=False, color=_INK)
            matplotlib.rc("axes", edgecolor=_FAINT, labelcolor=_INK, axisbelow=True)
            matplotlib.rc("axes.spines", top=False, right=False)
            matplotlib.rc("xtick", color=_FAINT, labelcolor=_INK)
            matplotlib.rc("ytick", color=_FAINT, labelcolor=_INK)
            figure = draw(*arguments, **options).figure
            assert isinstance(figure, Figure)
            figure.savefig(svg, format="svg", bbox_inches="tight", metadata={"Date": None})
        return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()

    return render


@_chart
def precision_against_k(systems: Sequence[Evaluation]) -> Axes:
    axes = Figure((6.2, 2.6)).subplots()
    lines = []
    for position, system in enumerate(systems):
        values = np.array(list(system.filtered_genre_precision.values()), dtype=float)
        marker = _MARKERS[position // len(COLOURS) % len(_MARKERS)]
        lines += axes.plot(KS, values, color=colour(position), marker=marker, markersize=4.5)
        if len(systems) <= _MAX_BANDS:
            intervals = system.filtered_genre_precision_interval.values()
            low, high = np.array([ends or (np.nan, np.nan) for ends in intervals]).T
            axes.fill_between(KS, low, high, color=colour(position), alpha=0.1, linewidth=0)
    lines.append(
        axes.axhline(systems[0].random_baseline["genre"] or 0, color=_FAINT, dashes=(4, 3))
    )
    axes.set(xscale="log", xlabel="k", xlim=(0.9, 55))
    axes.set_xticks(KS, list(map(str, KS)))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.grid(axis="y", color="#e2e8f0")
    names = [*(_label(system.name) for system in systems), "chance"]
    columns = 3 if max(map(len, names)) <= 16 else 1
    axes.legend(
        lines, names, frameon=False, loc="upper left", bbox_to_anchor=(0, -0.2), ncols=columns
    )
    return axes


@_chart
def confusion(table: np.ndarray, genres: Sequence[str]) -> Axes:
    side = np.clip(0.42 * len(genres), 2.5, 14)
    axes = Figure((side, side)).subplots()
    axes.pcolormesh(table, cmap="Blues", vmin=0, vmax=1, edgecolors="white", linewidth=1)
    centres, names = np.arange(len(genres)) + 0.5, [_label(genre, 18) for genre in genres]
    axes.set_xticks(centres, names, rotation=35, ha="right", rotation_mode="anchor")
    axes.set_yticks(centres, names)
    axes.set(xlabel="query", ylabel="results", ylim=(len(genres), 0))
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    if len(genres) <= _MAX_ANNOTATED_GENRES:
        for (row, column), value in np.ndenumerate(table):
            ink = "white" if value > 0.55 else _INK
            axes.text(
                column + 0.5, row + 0.5, f"{100 * value:.0f}", ha="center", va="center", color=ink
            )
    return axes


@_chart
def occurrences(histogram: Sequence[int], widest: int, fill: str) -> Axes:
    """`widest` gives all systems of a report one scale."""
    axes = Figure((3.3, 2.7)).subplots()
    axes.stairs(histogram, np.arange(len(histogram) + 1) - 0.5, fill=True, color=fill, alpha=0.85)
    axes.axvline(HEADLINE_K, color=_INK, dashes=(4, 3), linewidth=0.8)
    axes.set(xlabel=f"top-{HEADLINE_K} lists that a track is in", ylabel="tracks")
    axes.set_xlim(-0.5, widest)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(6, integer=True))
    return axes


@_chart
def critical_difference(test: Significance) -> Axes:
    """Mean ranks. Bars half the critical difference to each side overlap unless two differ."""
    names, ranks = list(test.mean_ranks), list(test.mean_ranks.values())
    axes = Figure((5.6, 0.5 + 0.3 * len(names))).subplots()
    reach = (test.critical_difference or 0) / 2
    for place, (name, rank) in enumerate(zip(names, ranks, strict=True)):
        ink = COLOURS[0] if name in test.leading_group else _FAINT
        axes.errorbar(rank, place, xerr=reach or None, fmt="o", color=ink, capsize=3)
    if reach:
        axes.axvspan(ranks[0] - reach, ranks[0] + reach, color=COLOURS[0], alpha=0.08, linewidth=0)
    axes.set_yticks(range(len(names)), [_label(name, 30) for name in names])
    axes.set(xlabel="mean rank (1 is best)", ylim=(len(names) - 0.4, -0.6))
    axes.set_xlim(min(1, ranks[0] - 1.2 * reach) - 0.05, max(len(names), max(ranks) + reach) + 0.05)
    return axes


def _label(text: str, width: int = 60) -> str:
    """Shortened in the middle, since names often differ only at their ends."""
    half = width // 2
    return printable(text if len(text) <= width else f"{text[: half - 1]}…{text[-half:]}")
