"""Systems side by side: new matrices, and what labs hold of past ones."""

import logging
import math
import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from mirex_sim.errors import MirexError
from mirex_sim.evaluation import listening
from mirex_sim.evaluation.collection import MatrixSources, align, unique_name
from mirex_sim.evaluation.listening import Grades, ListeningTest
from mirex_sim.evaluation.published import PublishedCollection, published
from mirex_sim.evaluation.scoring import Evaluation, score
from mirex_sim.evaluation.significance import Significance, significance
from mirex_sim.formats.evaluator_report import EvaluatorReport, read_report
from mirex_sim.formats.files import StrPath
from mirex_sim.formats.grades import read_runs, read_scores, read_summary
from mirex_sim.formats.labels import tidy_labels
from mirex_sim.formats.results import Kind, kind_of

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Comparison:
    systems: dict[str, Evaluation]  # in the order given
    significance: Significance | None  # of artist-filtered genre precision at 5
    per_artist: bool
    reports: list[EvaluatorReport]  # of the same collection as `systems`
    other_reports: list[list[EvaluatorReport]]  # a list for each other collection
    listening_tests: list[ListeningTest]
    genre_shares: dict[str, float | None]  # of each system's candidates for the graded queries
    summaries: dict[str, dict[str, dict[str, float]]]  # by file, system and scale
    published: list[PublishedCollection]


def compare(
    systems: MatrixSources,
    labels: pd.DataFrame | None = None,
    *,
    judgments: pd.DataFrame | None = None,
    past: bool = False,
    collection: str | None = None,
    as_mirex: bool = False,
    per_artist: bool = False,
) -> Comparison:
    """Evaluate systems on the tracks that they share, and test which differences are significant.

    `systems` maps names to arrays, matrices or matrix files, or is a list of them. A list may also
    name files of past results: evaluator reports, tables of scores, and runs. `judgments` scores
    matrices and runs by listeners' grades. `past` adds all published figures, and `collection`
    sets the systems beside those of one collection. `per_artist` tests each artist's mean score in
    place of each query's.
    """
    if collection:
        published(collection)  # a wrong name fails before the work
    matrices, files = _sort_out(systems)
    if matrices and labels is None:
        raise MirexError("matrices are compared by their tracks' genres: give --labels")
    if files["runs"] and judgments is None:
        raise MirexError(f"{files['runs'][0]} holds runs, which need grades: give --judgments")
    if judgments is not None and not matrices and not files["runs"]:
        raise MirexError("the judgments have nothing to score: name a matrix or a file of runs")
    reports = [read_report(path) for path in files["report"]]
    past_runs = [run for path in files["runs"] for run in listening.split_runs(read_runs(path))]
    scores = [(str(path), *read_scores(path)) for path in files["scores"]]
    summaries = {str(path): read_summary(path).to_dict("index") for path in files["summary"]}

    evaluations: dict[str, Evaluation] = {}
    runs: dict[str, listening.Run] = {}
    artists = None
    for system in align(matrices, labels) if labels is not None else ():
        log.info("scoring %s", system.name)
        evaluations[system.name] = score(system, as_mirex=as_mirex)
        if judgments is not None:
            runs[system.name] = listening.run_of(system, judgments)
        artists = system.collection.artist.codes
        del system  # or two matrices would be in memory while the next is read
    for name, run in past_runs:
        runs[unique_name(name, list(runs))] = run

    tested = pd.DataFrame(
        {name: e.query_scores for name, e in evaluations.items() if e.query_scores is not None}
    )
    if per_artist and not tested.empty:
        tested = tested.groupby(artists).mean()
    grades = [] if judgments is None else listening.grade(runs, judgments)
    grades += [Grades(path, scale, table, table.notna()) for path, scale, table in scores]
    ours = list(evaluations.values())
    joined, others = _group_reports(reports, ours)
    tidy = None if labels is None or not runs else tidy_labels(labels)
    return Comparison(
        systems=evaluations,
        significance=significance(tested),
        per_artist=per_artist,
        reports=joined,
        other_reports=others,
        listening_tests=listening.listening_tests(grades),
        genre_shares={
            name: listening.genre_share(run, tidy) for name, run in runs.items() if tidy is not None
        },
        summaries=summaries,
        published=published(collection, ours) if past or collection else [],
    )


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


def _group_reports(
    reports: Sequence[EvaluatorReport], ours: Sequence[Evaluation]
) -> tuple[list[EvaluatorReport], list[list[EvaluatorReport]]]:
    """A report does not name its collection, but its random baselines are a fingerprint of it."""
    names = [evaluation.name for evaluation in ours]
    joined: list[EvaluatorReport] = []
    others: list[list[EvaluatorReport]] = []
    for report in reports:
        names.append(unique_name(f"{report.name} (report)", names))
        report = replace(report, name=names[-1])
        if ours and _is_of_collection(report, ours[0]):
            joined.append(report)
        elif group := next(
            (g for g in others if _same_baselines(report, g[0].random_baseline)), []
        ):
            group.append(report)
        else:
            others.append([report])
    return joined, others


def _is_of_collection(report: EvaluatorReport, ours: Evaluation) -> bool:
    """Equal classes keep their baseline when one track goes, but the hits no longer add up."""
    hits = [share * k * ours.tracks for k, share in report.figures["genre_precision"].items()]
    whole = all(math.isclose(count, round(count, 0), abs_tol=1e-4) for count in hits)
    return whole and _same_baselines(report, ours.random_baseline)


def _same_baselines(report: EvaluatorReport, baselines: Mapping[str, float | None]) -> bool:
    """Album labels are often left out, and no ranked figure depends on them."""
    return all(
        math.isclose(report.random_baseline.get(kind, 0), baselines.get(kind) or 0, rel_tol=1e-9)
        for kind in ("genre", "artist")
    )
