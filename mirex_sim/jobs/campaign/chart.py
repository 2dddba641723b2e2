"""Quality against run time. Points carry letters; names are left to the page's own text."""

from collections.abc import Sequence
from string import ascii_uppercase
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from mirex_sim.evaluation.figures import Headline
from mirex_sim.evaluation.reports.drawing import FAINT, chart, series_colour
from mirex_sim.jobs.campaign.units import duration

_SHORTEST_SECONDS = 0.01  # a logarithmic axis has no zero
_MARGIN = 1.6  # as a factor, on either side of the times
_FINE_TICKS_UP_TO = 100  # the ratio of the axis's ends
_LABEL_SIZE = (0.05, 0.08)  # as shares of the axes' width and height


class Point(NamedTuple):
    """A submission that has a place. `position` is its row in the ranking, from 0."""

    name: str
    position: int
    seconds: float
    value: float
    measure: Headline

    @property
    def letter(self) -> str:
        """Its label: A to Z, and then AA to ZZ. A number would be taken for its place."""
        rounds, index = divmod(self.position, len(ascii_uppercase))
        return ascii_uppercase[index] * (rounds + 1)


@chart
def quality_against_time(points: Sequence[Point]) -> Axes:
    """Each point with its interval and its letter."""
    axes, measure = Figure((4.4, 2.6)).subplots(), points[0].measure
    times = [max(point.seconds, _SHORTEST_SECONDS) for point in points]
    for point, seconds in zip(points, times, strict=True):
        colour = series_colour(point.position)
        axes.plot(seconds, point.value, "o", color=colour, zorder=3)
        if point.measure.interval:
            axes.plot([seconds] * 2, point.measure.interval, color=colour, alpha=0.4)
    if measure.chance is not None:
        axes.axhline(measure.chance, color=FAINT, dashes=(4, 3))
    low, high = min(times) / _MARGIN, max(times) * _MARGIN
    axes.set(xscale="log", xlim=(low, high), xlabel="wall time")
    axes.xaxis.set_major_locator(
        LogLocator(subs=(1, 2, 5) if high < _FINE_TICKS_UP_TO * low else (1,))
    )
    axes.xaxis.set_major_formatter(lambda seconds, _: duration(seconds))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    if measure.is_share:
        axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:.4g}%")
    axes.grid(axis="y")
    _label(axes, points, times)
    return axes


def _label(axes: Axes, points: Sequence[Point], times: Sequence[float]) -> None:
    """Points that are too near for a label each share one."""
    axes.autoscale_view()
    to_shares = axes.transData + axes.transAxes.inverted()
    labels: dict[tuple[float, float], list[str]] = {}
    for point, seconds in zip(points, times, strict=True):
        x, y = to_shares.transform((seconds, point.value))
        near = (
            at
            for at, letters in labels.items()
            if abs(at[0] - x) < _LABEL_SIZE[0] * len(letters) and abs(at[1] - y) < _LABEL_SIZE[1]
        )
        labels.setdefault(next(near, (x, y)), []).append(point.letter)
    for at, letters in labels.items():
        text = ", ".join(letters)
        axes.annotate(text, at, (5, 4), xycoords="axes fraction", textcoords="offset points")
