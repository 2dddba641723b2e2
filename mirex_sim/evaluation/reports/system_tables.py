"""The tables that describe one system."""

from functools import partial

from mirex_sim.evaluation.reports.table import Cell, Table, count, number, share
from mirex_sim.evaluation.scoring import HEADLINE_K, KS, Evaluation

INTERVAL_NOTE = "Intervals are 95%, from resampling artists."
K_COLUMNS = [f"k = {k}" for k in KS]


def evaluation_tables(result: Evaluation) -> list[Table]:
    tables = [_headline(result), _retrieval(result), _hubness(result), _distances(result)]
    if (confusion := result.confusion[HEADLINE_K]) is not None:
        rows: list[list[Cell]] = [
            [genre, *map(share, row)] for genre, row in zip(result.genres, confusion, strict=True)
        ]
        title = f"Artist-filtered confusion at {HEADLINE_K}"
        note = "Each column is a query genre, and shows where its results come from."
        tables.append(Table(title, ["Result", *result.genres], rows, note))
    return tables


def describe_collection(result: Evaluation) -> str:
    counts = {"track": result.tracks, "genre": len(result.genres), "artist": result.artists}
    return ", ".join(f"{n:,} {noun}{'s' * (n != 1)}" for noun, n in counts.items() if n)


def hubs_table(result: Evaluation) -> Table:
    return Table(
        "Worst hubs",
        ["Track", "Genre", "Lists", "Foreign"],
        [[h.track, h.genre, count(h.lists), count(h.other_genre_lists)] for h in result.hubs],
        f"The top-{HEADLINE_K} lists that a track is in, and how many are another genre's.",
    )


def interval_cells(interval: tuple[float, float] | None) -> list[Cell]:
    return [share(end) for end in interval or (None, None)]


def _headline(result: Evaluation) -> Table:
    rows: list[list[Cell]] = []
    for name, figure in ("Filtered", "filtered_genre_precision"), ("Unfiltered", "genre_precision"):
        rows.append([name, *map(share, getattr(result, figure).values())])
        intervals = getattr(result, f"{figure}_interval").values()
        lows, highs = zip(*map(interval_cells, intervals), strict=True)
        rows += [[f"{name}, low", *lows], [f"{name}, high", *highs]]
    note = f"Filtered results leave out the query's artist. {INTERVAL_NOTE}"
    return Table("Genre precision", ["Results", *K_COLUMNS], rows, note)


def _retrieval(result: Evaluation) -> Table:
    def row(title: str, figure: str, chance: float | None = None) -> list[Cell]:
        by_k = getattr(result, figure)
        return [title, *map(share, by_k.values()), "" if chance is None else share(chance)]

    rows = []
    for kind, chance in result.random_baseline.items():
        if chance is not None:
            rows.append(row(f"Same {kind}", f"{kind}_precision", chance))
            rows.append(row(f"Same {kind}, normalised", f"normalised_{kind}_precision"))
    rows += [
        row("Filtered genre, normalised", "normalised_filtered_genre_precision"),
        row("Filtered genre, mean of genres", "mean_genre_accuracy"),
        row("k-NN accuracy", "knn_accuracy"),
        row("Filtered k-NN accuracy", "filtered_knn_accuracy"),
    ]
    return Table("Neighbourhoods", ["Measure", *K_COLUMNS, "Chance"], rows)


def _hubness(result: Evaluation) -> Table:
    return Table(
        "Hubs and orphans",
        ["Measure", *K_COLUMNS],
        [
            ["Hubness", *map(number, result.hubness.values())],
            ["Never similar", *map(share, result.never_similar.values())],
            ["Most lists that one track is in", *map(count, result.always_similar.values())],
        ],
    )


def _distances(result: Evaluation) -> Table:
    ratio = partial(number, spec=".3f")
    rows: list[list[Cell]] = [
        [f"Normalised average distance, {kind}", ratio(value)]
        for kind, value in result.average_distance.items()
        if result.random_baseline[kind] is not None
    ]
    rows += [
        ["Artist/genre ratio", ratio(result.artist_genre_ratio)],
        ["Goodman-Kruskal index", ratio(result.goodman_kruskal)],
        ["Triangle inequality holds", share(result.triangle_inequality)],
    ]
    return Table("All distances", ["Measure", "Value"], rows)
