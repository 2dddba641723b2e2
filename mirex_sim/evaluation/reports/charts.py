"""The report's charts. Names are left to the page's own text, where they wrap and stay whole."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator

from mirex_sim.evaluation.reports.drawing import FAINT, INK, SERIES_COLOURS, chart, series_colour
from mirex_sim.evaluation.reports.table import Curves
from mirex_sim.evaluation.significance import Significance

# Once the colours run out, the shape changes: each as Matplotlib's marker and as a legend's glyph.
_MARKERS = (("o", "●"), ("s", "■"), ("D", "◆"), ("^", "▲"), ("v", "▼"), ("*", "★"))
_MAX_BANDS = 3  # more would hide each other
_MAX_TICKS = 8


class RankBar(NamedTuple):
    """A system's mean rank, and where it lies along the chart, from 0 to 1."""

    name: str
    rank: float
    centre: float
    reach: float  # to each side
    leading: bool


def glyph(position: int) -> str:
    """The legend's sign for the system at this position."""
    return _marker(position)[1]


def has_bands(curves: Curves) -> bool:
    """Whether `against_k` draws the intervals."""
    return len(curves.values) <= _MAX_BANDS and any(map(any, curves.intervals.values()))


@chart
def against_k(curves: Curves, order: Sequence[str]) -> Axes:
    """A line for each system. Its position in `order` gives its colour and marker."""
    axes = Figure((4.4, 2.2)).subplots()
    for name, values in curves.values.items():
        position = order.index(name)
        colour, marker = series_colour(position), _marker(position)[0]
        axes.plot(curves.ks, np.array(values, float), color=colour, marker=marker, markersize=4)
        if has_bands(curves) and name in curves.intervals:
            low, high = np.array([ends or (np.nan, np.nan) for ends in curves.intervals[name]]).T
            axes.fill_between(curves.ks, low, high, color=colour, alpha=0.12, linewidth=0)
    if curves.chance is not None:
        axes.axhline(curves.chance, color=FAINT, dashes=(4, 3))
    axes.set_xlim(0.9 * min(curves.ks), 1.1 * max(curves.ks))
    axes.set(xscale="log", xlabel="k, the number of results")
    ticks = _spaced(curves.ks)
    axes.set_xticks(ticks, list(map(str, ticks)))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(lambda share, _: f"{round(100 * share, 6):g}%")
    axes.grid(axis="y")
    return axes


@chart
def occurrences(histogram: Sequence[int], k: int, widest: int, position: int) -> Axes:
    """How many tracks are in 0, 1, 2... top-k lists. `widest` gives all systems one scale."""
    axes = Figure((4, 2.2)).subplots()
    edges = np.arange(len(histogram) + 1) - 0.5
    axes.stairs(histogram, edges, fill=True, color=series_colour(position), alpha=0.85)
    axes.axvline(k, color=INK, dashes=(4, 3), linewidth=0.8)
    axes.set(xlabel=f"top-{k} lists that a track is in", ylabel="tracks", xlim=(-0.5, widest))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(6, integer=True))
    return axes


def rank_bars(test: Significance, order: Sequence[str]) -> list[RankBar]:
    """Bars of half the critical difference to each side, which overlap unless two systems differ.

    They follow `order`, the names in the table beside them.
    """
    reach = (test.critical_difference or 0) / 2
    ranks = test.mean_ranks
    start, end = (min(ranks.values()) - reach, max(ranks.values()) + reach) if reach else (1, 2)
    length = end - start
    return [
        RankBar(name, rank, (rank - start) / length, reach / length, name in test.leading_group)
        for name in order
        if (rank := ranks.get(name)) is not None
    ]


def _marker(position: int) -> tuple[str, str]:
    return _MARKERS[position // SERIES_COLOURS % len(_MARKERS)]


def _spaced(ks: Sequence[int]) -> list[int]:
    """The values that have room for a label on a logarithmic axis."""
    ticks = [min(ks)]
    for k in sorted(ks):
        if k > ticks[-1] * (max(ks) / min(ks)) ** (1 / _MAX_TICKS):
            ticks.append(k)
    return ticks
