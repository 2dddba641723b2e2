"""The tables that describe one system."""

from collections.abc import Callable, Mapping, Sequence

from mirex_sim.evaluation.figures import Evaluation
from mirex_sim.evaluation.neighbours import ByK
from mirex_sim.evaluation.omissions import counted
from mirex_sim.evaluation.reports import terms
from mirex_sim.evaluation.reports.table import (
    Cell,
    Curves,
    Number,
    Section,
    Table,
    count,
    number,
    ratio,
    share,
)
from mirex_sim.metrics.intervals import Interval

MAX_DUPLICATES_SHOWN = 50

Format = Callable[[float | None], Number]


def genre_sections(result: Evaluation) -> list[Section]:
    """Precision, and the other measures of result lists against labels."""
    sections = []
    if result.genres:
        sections.append(Section(_precision(result), curves=genre_curves([result])))
    if any(chance is not None for chance in result.random_baseline.values()):
        sections.append(Section(_retrieval(result)))
    return sections


def structure_sections(result: Evaluation) -> list[Section]:
    """Hubs, the measures of all distances, and confusion."""
    if result.form == "query-only":
        return []
    sections = [Section(_hubness(result))]
    if result.form == "full" or result.genres:
        sections.append(Section(_distances(result)))
    if (confusion := result.confusion[result.headline_k]) is not None:
        rows: list[list[Cell]] = [
            [genre, *map(share, row)] for genre, row in zip(result.genres, confusion, strict=True)
        ]
        title = f"Artist-filtered confusion at {result.headline_k}"
        note = "Each column is a query genre, and shows where its results come from."
        sections.append(Section(Table(title, ["Result", *result.genres], rows, note)))
    return sections


def genre_curves(systems: Sequence[Evaluation]) -> Curves:
    """Artist-filtered genre precision against k."""
    return Curves(
        "Artist-filtered genre precision against k",
        systems[0].ks,
        {s.name: list(s.filtered_genre_precision.values()) for s in systems},
        {s.name: list(s.filtered_genre_precision_interval.values()) for s in systems},
        systems[0].random_baseline["genre"],
    )


def describe_collection(result: Evaluation) -> str:
    """Its size, in words."""
    counts = {"track": result.tracks, "genre": len(result.genres), "artist": result.artists}
    return ", ".join(counted(n, noun) for noun, n in counts.items() if n)


def hubs_table(result: Evaluation) -> Table:
    """The tracks that are in most result lists."""
    rows: list[list[Cell]] = [
        [hub.track, hub.genre, count(hub.lists), count(hub.other_genre_lists)]
        for hub in result.hubs
    ]
    note = f"Lists is the number of tracks that have this one in their top {result.headline_k}."
    if not result.genres:
        return Table("Worst hubs", ["Track", "Lists"], [row[::2] for row in rows], note)
    note += " Foreign is how many of those are of another genre."
    return Table("Worst hubs", ["Track", "Genre", "Lists", "Foreign"], rows, note)


def duplicates_table(result: Evaluation) -> Table:
    """The pairs of tracks that are probably one recording."""
    rows: list[list[Cell]] = [
        [
            pair.first,
            pair.second,
            number(pair.distance, "#.3g"),
            "yes" if pair.same_artist else "no",
        ]
        for pair in result.duplicates[:MAX_DUPLICATES_SHOWN]
    ]
    note = (
        "The two tracks of a pair are very near each other, and equally far from the rest, so they "
        "may be one recording. Duplicates are easy hits that raise the scores, unless the artist "
        "filter parts them. They were not left out: listen, and remove one of each from the list."
    )
    if len(rows) < len(result.duplicates):
        note += f" These are the nearest of {len(result.duplicates):,} pairs; the JSON has all."
    columns = ["Track", "Duplicate", "Distance", *["Same artist"] * bool(result.artists)]
    return Table("Likely duplicates", columns, [row[: len(columns)] for row in rows], note)


def files_table(systems: Sequence[Evaluation]) -> Table:
    """Where each system came from, so that two settings of one program can be told apart."""
    return Table(
        "Files",
        ["System", "File", "Name line"],
        [[s.name, s.file or "", s.name_line] for s in systems],
        "The name line is the first line of the matrix file, where a system states its settings.",
    )


def k_columns(ks: Sequence[int]) -> list[str]:
    """The headings of a figure at each k."""
    return [f"k = {k}" for k in ks]


def interval_cells(interval: Interval | None, form: Format = share) -> list[Cell]:
    """Its low end and its high end."""
    return [form(end) for end in interval or (None, None)]


def rows_by_k(
    name: str, values: ByK[float], intervals: Mapping[int, Interval | None], form: Format = share
) -> list[list[Cell]]:
    """A figure at each k, and beneath it the two ends of its interval."""
    lows, highs = zip(*(interval_cells(ends, form) for ends in intervals.values()), strict=True)
    return [[name, *map(form, values.values())], [f"{name}, low", *lows], [f"{name}, high", *highs]]


def _precision(result: Evaluation) -> Table:
    filtered = result.filtered_genre_precision, result.filtered_genre_precision_interval
    rows = rows_by_k("Filtered", *filtered)
    rows += rows_by_k("Unfiltered", result.genre_precision, result.genre_precision_interval)
    note = f"{terms.PRECISION} {terms.FILTER} {terms.INTERVAL.format('artists')}"
    return Table("Genre precision", ["Results", *k_columns(result.ks)], rows, note)


def _retrieval(result: Evaluation) -> Table:
    def row(title: str, by_k: ByK[float], chance: float | None = None) -> list[Cell]:
        return [title, *map(share, by_k.values()), "" if chance is None else share(chance)]

    rows = []
    for kind, chance in result.random_baseline.items():
        if chance is not None:
            normalised = getattr(result, f"normalised_{kind}_precision")
            rows.append(row(f"Same {kind}", getattr(result, f"{kind}_precision"), chance))
            rows.append(row(f"Same {kind}, normalised", normalised))
    note = (
        "Each share is of a track's first k results, and chance is that of random results. A "
        "normalised share is of the size of the query's class where that is under k."
    )
    if result.genres:
        rows += [
            row("Filtered genre, normalised", result.normalised_filtered_genre_precision),
            row("Filtered genre, mean of genres", result.mean_genre_accuracy),
            row("k-NN accuracy", result.knn_accuracy),
            row("Filtered k-NN accuracy", result.filtered_knn_accuracy),
        ]
        note += (
            " In the mean of genres, each genre weighs the same. k-NN accuracy is the share of "
            "tracks whose k nearest neighbours vote for their genre."
        )
    return Table("Neighbourhoods", ["Measure", *k_columns(result.ks), "Chance"], rows, note)


def _hubness(result: Evaluation) -> Table:
    return Table(
        "Hubs and orphans",
        ["Measure", *k_columns(result.ks)],
        [
            ["Hubness", *map(number, result.hubness.values())],
            ["Never similar", *map(share, result.never_similar.values())],
            ["Most lists that one track is in", *map(count, result.always_similar.values())],
        ],
        f"{terms.HUBNESS} A track that is never similar, an orphan, is in no track's first k.",
    )


def _distances(result: Evaluation) -> Table:
    rows: list[list[Cell]] = [
        [f"Normalised average distance, {kind}", ratio(value)]
        for kind, value in result.average_distance.items()
        if result.random_baseline[kind] is not None
    ]
    note = (
        "The triangle inequality holds among three tracks if no distance is longer than the other "
        "two together."
    )
    if result.genres:
        rows += [
            ["Artist/genre ratio", ratio(result.artist_genre_ratio)],
            ["Goodman-Kruskal index", ratio(result.goodman_kruskal)],
        ]
        note = (
            "A normalised average distance is the mean within a class over the mean of all, so "
            "lower is tighter. The ratio is the artists' over the genres'. "
            f"{terms.GOODMAN_KRUSKAL} {note}"
        )
    rows.append(["Triangle inequality holds", share(result.triangle_inequality)])
    return Table("All distances", ["Measure", "Value"], rows, note)
