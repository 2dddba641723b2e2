"""The tables of published figures."""

from mirex_sim.evaluation.published import PublishedCollection
from mirex_sim.evaluation.reports.system_tables import Format
from mirex_sim.evaluation.reports.table import Cell, Table, count, number, ratio, share

_FINE = "FINE is the listeners' grade of a system's top 5, from 0 to 100."
_NEAREST = "1-NN is the share of tracks whose nearest neighbour is in their genre."
# Each measure's heading, format and meaning.
_MEASURES: dict[str, tuple[str, Format, str]] = {
    "mean_fine": ("Mean FINE", ratio, _FINE),
    "plotted_fine": ("Mean FINE, read from a plot", count, _FINE),
    "genre_share": ("Same genre", share, "Same genre is the share of those in the query's genre."),
    "accuracy_1": ("1-NN", share, _NEAREST),
    "filtered_accuracy_1": ("Filtered 1-NN", share, _NEAREST),
    "precision_5": ("Precision at 5", share, "Precision at 5 is that share of the nearest five."),
    "hubness_5": ("Hubness", number, "Hubness is high if a few tracks are in many top fives."),
    "goodman_kruskal": ("G-K", number, "G-K, the Goodman-Kruskal index, is 1 if genres lie apart."),
}
_COMPARABLE = {True: "yes", False: "no", None: "on these tracks"}


def published_table(entry: PublishedCollection) -> Table:
    """The figures, and under each column whether it is artist-filtered and can be compared."""
    measures = entry.measures
    rows: list[list[Cell]] = [
        [system, source or "yours", *(_MEASURES[name][1](figures.get(name)) for name in measures)]
        for system, source, figures in (*entry.results, *entry.apart)
    ]
    rows += [
        ["Artist-filtered", "", *("yes" if m.artist_filtered else "no" for m in measures.values())],
        ["Can be set against yours", "", *(_COMPARABLE[m.comparable] for m in measures.values())],
    ]
    sentences = [
        entry.note,
        *(_MEASURES[name][2] for name in measures),
        *(measure.why_not for measure in measures.values()),
        entry.why_apart,
        *(f"{name}: {text}" for name, text in entry.sources.items()),
    ]
    size = f", {entry.tracks:,} tracks" if entry.tracks else ""
    return Table(
        f"Published: {entry.title}{size} (--collection {entry.key})",
        ["System", "Source", *(_MEASURES[name][0] for name in measures)],
        rows,
        " ".join(dict.fromkeys(filter(None, sentences))),
    )
