"""Systems side by side: new matrices, and what labs hold of past ones."""

import logging
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from mirex_sim.errors import MirexError
from mirex_sim.evaluation import listening
from mirex_sim.evaluation.alignment import MatrixSources, unique_name
from mirex_sim.evaluation.figures import DEFAULT_KS, Evaluation, Truth
from mirex_sim.evaluation.listeners import Agreement, Listener
from mirex_sim.evaluation.listening import Grades, ListeningTest
from mirex_sim.evaluation.omissions import LeftOut
from mirex_sim.evaluation.past_reports import group_reports
from mirex_sim.evaluation.published import PublishedCollection, published
from mirex_sim.evaluation.ranking import Ranking, rank
from mirex_sim.evaluation.scoring import Task, sorted_ks
from mirex_sim.evaluation.significance import Significance
from mirex_sim.formats.evaluator_report import EvaluatorReport, read_report
from mirex_sim.formats.files import StrPath
from mirex_sim.formats.grades import read_runs, read_scores, read_summary
from mirex_sim.formats.labels import tidy_labels
from mirex_sim.formats.results import Kind, kind_of

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Comparison:
    """Several systems' figures, their places, and which differences are significant."""

    systems: dict[str, Evaluation]  # in the order given
    order: list[str]  # of `systems` and `reports`, best first by the first ranking
    rankings: dict[Truth, Ranking]
    significance: Significance | None  # that of the first ranking
    per_artist: bool
    left_out: list[LeftOut]
    reports: list[EvaluatorReport]  # of the same collection as `systems`
    other_reports: list[list[EvaluatorReport]]  # a list for each other collection
    listening_tests: list[ListeningTest]
    listeners: list[Listener]
    listener_agreements: list[Agreement]
    genre_shares: dict[str, float | None]  # of each system's candidates for the graded queries
    summaries: dict[str, dict[str, dict[str, float]]]  # by file, system and scale
    published: list[PublishedCollection]


@dataclass(frozen=True, eq=False)
class _PastFiles:
    """What files of past results hold."""

    reports: list[EvaluatorReport]
    runs: list[tuple[str, listening.Run]]
    scores: list[Grades]
    summaries: dict[str, dict[str, dict[str, float]]]

    @classmethod
    def read(cls, files: Mapping[Kind, list[StrPath]], fine_scale: int | None) -> "_PastFiles":
        scores = [
            (str(path), *read_scores(path, fine_scale=fine_scale)) for path in files["scores"]
        ]
        return cls(
            [read_report(path) for path in files["report"]],
            [run for path in files["runs"] for run in listening.split_runs(read_runs(path))],
            [Grades(path, scale, table, table.notna()) for path, scale, table in scores],
            {
                str(path): read_summary(path, fine_scale=fine_scale).to_dict("index")
                for path in files["summary"]
            },
        )


def compare(
    systems: MatrixSources,
    labels: pd.DataFrame | None = None,
    *,
    tags: pd.DataFrame | None = None,
    cliques: pd.DataFrame | None = None,
    triplets: pd.DataFrame | None = None,
    judgments: pd.DataFrame | None = None,
    k: int | Iterable[int] = DEFAULT_KS,
    past: bool = False,
    collection: str | None = None,
    fine_scale: int | None = None,
    similarities: bool = False,
    as_mirex: bool = False,
    per_artist: bool = False,
) -> Comparison:
    """Evaluate systems on the tracks that they share, and test which differences are significant.

    `systems` maps names to what `evaluate` takes, or is a list of those. A list may also name files
    of past results: evaluator reports, tables of scores, and runs. `judgments` scores matrices and
    runs by listeners' grades. `past` adds all published figures, and `collection` sets the systems
    beside those of one collection. `per_artist` tests each artist's mean score in place of each
    query's. `fine_scale` is the top of FINE in the files of scores: 100, or 10 as in 2006. The
    other arguments are those of `evaluate`.
    """
    if collection:
        published(collection)  # a wrong name fails before the work
    task = Task(labels, tags, cliques, triplets, judgments, sorted_ks(k), as_mirex)
    matrices, files = _sort_out(systems)
    if files["runs"] and judgments is None:
        raise MirexError(f"{files['runs'][0]} holds runs, which need grades: pass `judgments=`")
    if judgments is not None and not matrices and not files["runs"]:
        raise MirexError("the judgments have nothing to score: name a matrix or a file of runs")
    if not matrices and any(table is not None for table in (tags, cliques, triplets)):
        raise MirexError("tags, cliques and triplets score matrices, and none is named")
    past_files = _PastFiles.read(files, fine_scale)

    evaluations = []
    for evaluation in task.score_all(matrices, similarities=similarities):
        log.info("scored %s", evaluation.name)
        evaluations.append(evaluation)
    # What one system lacks is left out of the figures of all.
    left_out = _left_out(evaluations)
    evaluations = [replace(evaluation, left_out=left_out) for evaluation in evaluations]
    return _assemble(evaluations, past_files, labels, judgments, past, collection, per_artist)


def compare_evaluations(
    evaluations: Iterable[Evaluation],
    labels: pd.DataFrame | None = None,
    *,
    judgments: pd.DataFrame | None = None,
    past: bool = False,
    collection: str | None = None,
    per_artist: bool = False,
) -> Comparison:
    """Rank and test systems that were evaluated one by one, with the same ground truth and `k`.

    None shrinks another's collection: one that lacks tracks gets no place, and is not tested.
    `judgments` must be those that `evaluate` had, and `labels` serves only for the genres of the
    graded candidates. The options are those of `compare`.
    """
    systems = list(evaluations)
    names = [system.name for system in systems]
    if len(set(names)) < len(names):
        raise MirexError("the evaluations need names of their own: give evaluate a name")
    if len({(*s.headlines, *s.ks, s.as_mirex) for s in systems}) > 1:
        raise MirexError("the evaluations differ in their ground truth, k or as_mirex")
    if judgments is not None and any(system.run is None for system in systems):
        raise MirexError("give the judgments to evaluate too, so that it keeps the candidates")
    nothing = _PastFiles([], [], [], {})
    return _assemble(systems, nothing, labels, judgments, past, collection, per_artist)


def _assemble(
    systems: list[Evaluation],
    files: _PastFiles,
    labels: pd.DataFrame | None,
    judgments: pd.DataFrame | None,
    past: bool,
    collection: str | None,
    per_artist: bool,
) -> Comparison:
    reports, other_reports = group_reports(files.reports, systems)
    rankings = {}
    for truth in systems[0].headlines if systems else ():
        key, k = "filtered_genre_precision", systems[0].headline_k
        means = {report.name: report.figure(key, k) for report in reports if truth == "genre"}
        rankings[truth] = rank(systems, truth, per_artist=per_artist, untested=means)
    first = next(iter(rankings.values()), None)

    runs = {system.name: system.run for system in systems if system.run is not None}
    for name, run in files.runs:
        runs[unique_name(name, list(runs))] = run
    judged = listening.Judged() if judgments is None else listening.judge(runs, judgments)
    tidy = None if labels is None or not runs else tidy_labels(labels)
    tests = listening.listening_tests([*judged.grades, *files.scores])
    by_name = {system.name: system for system in systems}
    # Without ground truth, the listeners' ranking leads.
    graded = [name for test in tests[:1] for name in test.places if name in by_name]
    return Comparison(
        systems=by_name,
        order=list(first.places if first else dict.fromkeys([*graded, *by_name])),
        rankings=rankings,
        significance=first.significance if first else None,
        per_artist=per_artist,
        left_out=[*_left_out(systems), *judged.left_out],
        reports=reports,
        other_reports=other_reports,
        listening_tests=tests,
        listeners=judged.listeners,
        listener_agreements=judged.agreements,
        genre_shares={
            name: listening.genre_share(run, tidy) for name, run in runs.items() if tidy is not None
        },
        summaries=files.summaries,
        published=published(collection, systems) if past or collection else [],
    )


def _left_out(systems: Sequence[Evaluation]) -> list[LeftOut]:
    """What a system lacks comes before what follows from that."""
    ordered = sorted(systems, key=lambda system: not system.missing_tracks)
    return list(dict.fromkeys(entry for system in ordered for entry in system.left_out))


def _sort_out(systems: MatrixSources) -> tuple[MatrixSources, dict[Kind, list[StrPath]]]:
    """The matrices, and the other files by kind."""
    files: dict[Kind, list[StrPath]] = defaultdict(list)
    if isinstance(systems, Mapping):
        return systems, files
    matrices = []
    for system in systems:
        if isinstance(system, str | os.PathLike) and (kind := kind_of(system)) != "matrix":
            files[kind].append(system)
        else:
            matrices.append(system)
    return matrices, files
