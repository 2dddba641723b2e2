"""Scoring one system by all the ground truth that is given."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mirex_sim import metrics
from mirex_sim.errors import MirexError
from mirex_sim.evaluation import listening, notes, statistics
from mirex_sim.evaluation.alignment import MatrixSources, align
from mirex_sim.evaluation.figures import DEFAULT_KS, HEADLINE_K, Evaluation, Headline, Truth
from mirex_sim.evaluation.ground_truth.cliques import score_cliques
from mirex_sim.evaluation.ground_truth.scored import COLUMNS, Scored, check_table
from mirex_sim.evaluation.ground_truth.tags import score_tags
from mirex_sim.evaluation.ground_truth.triplets import score_triplets
from mirex_sim.evaluation.neighbours import Neighbours, nearest
from mirex_sim.evaluation.sources import MatrixSource
from mirex_sim.evaluation.tracks import Aligned
from mirex_sim.formats.matrices import FullMatrix, QueryMatrix, SparseMatrix, failed_tracks
from mirex_sim.metrics.checks import check_k
from mirex_sim.metrics.duplicates import DUPLICATE_DEPTH

_FORMS: dict[type, Any] = {FullMatrix: "full", SparseMatrix: "sparse", QueryMatrix: "query-only"}


def evaluate(
    system: MatrixSource,
    labels: pd.DataFrame | None = None,
    *,
    tags: pd.DataFrame | None = None,
    cliques: pd.DataFrame | None = None,
    triplets: pd.DataFrame | None = None,
    judgments: pd.DataFrame | None = None,
    k: int | Iterable[int] = DEFAULT_KS,
    tracks: Sequence[str] | None = None,
    name: str | None = None,
    similarities: bool = False,
    as_mirex: bool = False,
) -> Evaluation:
    """Score a matrix file, a matrix, a table that names its tracks, or an (n, n) array.

    `labels` has the column genre and may have path, artist and album. `tags`, `cliques` and
    `triplets` are tables as their readers give them. Hubs need none of these. With `judgments`, the
    result keeps its candidates for the graded queries, for `compare_evaluations`.

    `k` is one or more numbers of results. `tracks` names the tracks to score, and any that the
    system lacks are counted in the result. An array's rows are `tracks`, or else those of `labels`.
    `similarities` says that large values mean near. `as_mirex` repeats the slips and the search
    limit of MIREX's evaluator, for figures to set beside its reports.

    >>> points = np.array([0.0, 0.1, 0.3, 5.0, 5.1, 5.3])
    >>> labels = pd.DataFrame({"genre": ["folk"] * 3 + ["metal"] * 3})
    >>> evaluate(np.abs(points[:, None] - points), labels, k=[1, 4]).genre_precision
    {1: 1.0, 4: 0.5}
    """
    task = Task(labels, tags, cliques, triplets, judgments, sorted_ks(k), as_mirex)
    return next(task.score_all({name or "": system}, tracks=tracks, similarities=similarities))


def sorted_ks(k: int | Iterable[int]) -> list[int]:
    """One or more numbers of results, checked and in order."""
    ks = sorted(set(map(check_k, k if isinstance(k, Iterable) else [k])))
    if not ks:
        raise MirexError("k must hold at least one number")
    return ks


@dataclass(frozen=True, eq=False)
class Task:
    """What systems are scored by, as `evaluate` takes it."""

    labels: pd.DataFrame | None
    tags: pd.DataFrame | None
    cliques: pd.DataFrame | None
    triplets: pd.DataFrame | None
    judgments: pd.DataFrame | None
    ks: list[int]
    as_mirex: bool

    def __post_init__(self) -> None:
        for kind in COLUMNS:
            if (table := getattr(self, kind)) is not None:
                check_table(table, kind)

    @property
    def headline_k(self) -> int:
        """5, or the nearest to it of those that were asked for."""
        return min(self.ks, key=lambda k: abs(k - HEADLINE_K))

    def score_all(
        self, systems: MatrixSources, *, tracks: Sequence[str] | None = None, similarities: bool
    ) -> Iterator[Evaluation]:
        """Each system on the tracks that they share, with one matrix in memory at a time."""
        others = (self.labels, self.tags, self.triplets, self.judgments)
        queries_only = self.cliques is not None and all(table is None for table in others)
        aligned = align(
            systems,
            self.labels,
            tracks=tracks,
            similarities=similarities,
            queries_only=queries_only,
        )
        return map(self._score, aligned)

    def _score(self, system: Aligned) -> Evaluation:
        collection, ks, k = system.collection, self.ks, self.headline_k
        with ThreadPoolExecutor(1) as aside:  # its sort takes as long as the rest, without the GIL
            index = aside.submit(statistics.goodman_kruskal, system)
            plain, filtered = nearest(system, max(*ks, DUPLICATE_DEPTH), as_mirex=self.as_mirex)
            failed = np.zeros(len(collection), bool)
            if isinstance(system.matrix, FullMatrix) and not self.as_mirex:
                failed = failed_tracks(system.matrix.distances)[system.rows]
            figures = {
                **statistics.label_figures(collection, plain, filtered, ks),
                **statistics.hub_figures(collection, plain, ks, k),
                **statistics.distance_figures(system, failed, self.as_mirex),
            }
            truths = self._by_other_truths(system, filtered)
        figures |= {kind: truths[kind].figures if kind in truths else None for kind in COLUMNS}
        uses_unlabelled = bool(truths and system.with_unlabelled)
        omitted = system.left_out + system.whole.left_out * uses_unlabelled
        if collection.genre.names:
            truths = {"genre": self._by_genre(system, plain, filtered, figures), **truths}
        remarks = [
            *[notes.AS_MIREX] * self.as_mirex,
            *[notes.KEPT_WITHOUT_GENRE] * uses_unlabelled,
            *system.notes,
            *notes.collection_notes(collection, ks, k),
            *notes.matrix_notes(system, failed),
        ]
        per_query = pd.DataFrame(index=system.whole.collection.index)
        for truth in truths.values():
            omitted, remarks = omitted + truth.left_out, remarks + truth.notes
            per_query = per_query.join(truth.per_query)
        return Evaluation(
            name=system.name,
            name_line=system.matrix.name,
            file=system.file,
            form=_FORMS[type(system.matrix)],
            as_mirex=self.as_mirex,
            tracks=len(collection),
            missing_tracks=system.missing_tracks,
            genres=collection.genre.names,
            artists=len(collection.artist.names),
            ks=ks,
            headline_k=k,
            duplicates=statistics.duplicates(collection, plain),
            goodman_kruskal=index.result(),
            left_out=list(dict.fromkeys(omitted)),
            notes=list(dict.fromkeys(remarks)),
            headlines={kind: truth.headline for kind, truth in truths.items()},
            per_query=per_query,
            run=None if self.judgments is None else listening.run_of(system, self.judgments),
            **figures,
        )

    def _by_genre(
        self, system: Aligned, plain: Neighbours, filtered: Neighbours, figures: dict[str, Any]
    ) -> Scored[None]:
        collection, k, key = system.collection, self.headline_k, "filtered_genre_precision"
        columns = {
            f"{name}@{depth}": np.nan if scores is None else scores
            for name, neighbours in ((key, filtered), ("genre_precision", plain))
            for depth, scores in neighbours.by_k(
                self.ks, lambda top: metrics.query_precisions(top, collection.genre.labels)
            ).items()
        }
        per_query = pd.DataFrame(columns, index=collection.index)
        kind = "Artist-filtered genre" if collection.artist.names else "Genre"
        headline = Headline(
            f"{kind} precision at {k}",
            figures[key][k],
            figures[f"{key}_interval"][k],
            figures["random_baseline"]["genre"],
            per_query[f"{key}@{k}"],
            collection.artist.codes,
        )
        return Scored(None, headline, per_query, notes=filtered.shortfall(system.name, self.ks))

    def _by_other_truths(self, system: Aligned, filtered: Neighbours) -> dict[Truth, Scored]:
        whole, truths = system.whole, dict[Truth, Scored]()
        if self.tags is not None:
            at_hand = filtered if whole is system and not self.as_mirex else None
            truths["tags"] = score_tags(whole, self.tags, self.ks, self.headline_k, at_hand)
        if self.cliques is not None:
            truths["cliques"] = score_cliques(whole, self.cliques)
        if self.triplets is not None:
            truths["triplets"] = score_triplets(whole, self.triplets)
        return truths
