"""The tables of tags, cover songs and triplets, for one system or for several."""

from collections.abc import Mapping, Sequence
from functools import partial

from mirex_sim.evaluation.figures import CliqueFigures, Evaluation, TagFigures, TripletFigures
from mirex_sim.evaluation.omissions import counted
from mirex_sim.evaluation.reports import terms
from mirex_sim.evaluation.reports.system_tables import Format, interval_cells, k_columns, rows_by_k
from mirex_sim.evaluation.reports.table import Cell, Curves, Section, Table, number, ratio, share

_CLIQUE_MEASURES: dict[str, tuple[str, Format]] = {
    "map": ("MAP", ratio),
    "mrr": ("MRR", ratio),
    "mean_first_rank": ("First rank", partial(number, spec=",.1f")),
    "in_top_10": ("In top 10", number),
}


def lone_sections(system: Evaluation) -> list[Section]:
    """One system's figures, each with its interval."""
    sections = []
    if tags := system.tags:
        rows = rows_by_k("Precision", tags.precision, tags.precision_interval)
        rows += rows_by_k("nDCG", tags.ndcg, tags.ndcg_interval, ratio)
        table = Table("Tags", ["Measure", *k_columns(system.ks)], rows, _tag_note(tags))
        sections.append(Section(table, curves=_tag_curves({system.name: tags})))
    if cliques := system.cliques:
        rows = [
            [title, *_clique_cells(cliques, key)] for key, (title, _) in _CLIQUE_MEASURES.items()
        ]
        columns = ["Measure", "Value", "Low", "High"]
        sections.append(Section(Table("Cover songs", columns, rows, _clique_note(cliques))))
    if triplets := system.triplets:
        rows, note = [["Agreement", *_triplet_cells(triplets)]], _triplet_note(triplets)
        sections.append(Section(Table("Triplets", ["Measure", "Value", "Low", "High"], rows, note)))
    return sections


def tag_sections(systems: Sequence[Evaluation]) -> list[Section]:
    """A row for each system: at the headline's k with intervals, then at every k."""
    tags = {system.name: system.tags for system in systems if system.tags}
    k, by_k = systems[0].headline_k, ["System", *k_columns(systems[0].ks)]
    rows: list[list[Cell]] = [
        [
            name,
            ratio(figures.ndcg[k]),
            *interval_cells(figures.ndcg_interval[k], ratio),
            share(figures.precision[k]),
            *interval_cells(figures.precision_interval[k]),
        ]
        for name, figures in tags.items()
    ]
    columns = ["System", "nDCG", "Low", "High", "Precision", "Precision, low", "Precision, high"]
    ndcg: list[list[Cell]] = [[name, *map(ratio, f.ndcg.values())] for name, f in tags.items()]
    hits: list[list[Cell]] = [[name, *map(share, f.precision.values())] for name, f in tags.items()]
    return [
        Section(Table(f"Tags at {k}", columns, rows, _tag_note(tags[systems[0].name]))),
        Section(Table("Tag nDCG by k", by_k, ndcg), curves=_tag_curves(tags)),
        Section(Table("Tag precision by k", by_k, hits)),
    ]


def clique_sections(systems: Sequence[Evaluation]) -> list[Section]:
    """A row for each system."""
    cliques = {system.name: system.cliques for system in systems if system.cliques}
    others = list(_CLIQUE_MEASURES)[1:]
    rows: list[list[Cell]] = [
        [name, *_clique_cells(figures, "map"), *(_clique_cells(figures, key)[0] for key in others)]
        for name, figures in cliques.items()
    ]
    columns = ["System", "MAP", "Low", "High", *(_CLIQUE_MEASURES[key][0] for key in others)]
    return [Section(Table("Cover songs", columns, rows, _clique_note(cliques[systems[0].name])))]


def triplet_sections(systems: Sequence[Evaluation]) -> list[Section]:
    """A row for each system."""
    triplets = {system.name: system.triplets for system in systems if system.triplets}
    rows: list[list[Cell]] = [[name, *_triplet_cells(f)] for name, f in triplets.items()]
    note = _triplet_note(triplets[systems[0].name])
    return [Section(Table("Triplets", ["System", "Agreement", "Low", "High"], rows, note))]


def _tag_curves(tags: Mapping[str, TagFigures]) -> Curves:
    return Curves(
        "Tag nDCG against k",
        list(next(iter(tags.values())).ndcg),
        {name: list(figures.ndcg.values()) for name, figures in tags.items()},
        {name: list(figures.ndcg_interval.values()) for name, figures in tags.items()},
        None,
    )


def _clique_cells(figures: CliqueFigures, key: str) -> list[Cell]:
    form = _CLIQUE_MEASURES[key][1]
    return [form(getattr(figures, key)), *interval_cells(getattr(figures, f"{key}_interval"), form)]


def _triplet_cells(figures: TripletFigures) -> list[Cell]:
    return [share(figures.agreement), *interval_cells(figures.agreement_interval)]


def _tag_note(tags: TagFigures) -> str:
    scope = f"{counted(tags.queries, 'query')} among {counted(tags.candidates, 'track')}."
    if tags.artist_filtered:
        return f"{scope} {terms.TAGS} {terms.FILTER} {terms.INTERVAL.format('artists')}"
    no_filter = "No artists are known, so there is no artist filter."
    return f"{scope} {terms.TAGS} {no_filter} {terms.INTERVAL.format('queries')}"


def _clique_note(cliques: CliqueFigures) -> str:
    return (
        f"{counted(cliques.queries, 'query')} of {counted(cliques.works, 'work')}, among "
        f"{counted(cliques.candidates, 'track')}. {terms.CLIQUES} {terms.INTERVAL.format('works')}"
    )


def _triplet_note(triplets: TripletFigures) -> str:
    scope = counted(triplets.count, "triplet")
    return f"{scope}. {terms.TRIPLETS} {terms.INTERVAL.format('anchors')}"


SECTIONS = {"tags": tag_sections, "cliques": clique_sections, "triplets": triplet_sections}
