"""Searching a system's weights on labelled collections, with cross-validation by artist."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import msgspec
import numpy as np
import pandas as pd

from mirex_sim._runtime import capacity
from mirex_sim._runtime.executors import Executor
from mirex_sim.errors import MirexError
from mirex_sim.evaluation.collection import Classes
from mirex_sim.evaluation.retrieval import confidence_interval
from mirex_sim.extraction.collection import Execution, Tracks, gather, listed
from mirex_sim.formats.files import StrPath
from mirex_sim.formats.labels import align_labels
from mirex_sim.jobs.tuning import search
from mirex_sim.jobs.tuning.folds import assign_folds
from mirex_sim.jobs.tuning.trial import TUNING_KS, Trial
from mirex_sim.neighbours.space import Space
from mirex_sim.progress import Progress
from mirex_sim.systems import System
from mirex_sim.systems.loader import load_system

MAX_CANDIDATES = 100_000


@dataclass(frozen=True, eq=False)
class Tuning:
    start: System
    tuned: System
    # A row for each collection (from 1) and weighting; columns for each k, their mean, and the
    # mean's standard deviation across folds. No score comes from tracks that its search saw.
    scores: pd.DataFrame
    gain: float  # in the mean score on held-out folds, over all queries
    interval: tuple[float, float]  # of the gain: 95%, resampling artists
    failures: dict[str, str]

    @property
    def within_noise(self) -> bool:
        return self.interval[0] <= 0 <= self.interval[1]


def tune(
    scratch: StrPath,
    collections: Sequence[tuple[Tracks, pd.DataFrame]],
    *,
    system: System | StrPath = "ensemble",
    mp: bool | None = None,
    score: Literal["precision", "knn"] = "precision",
    folds: int = 5,
    candidates: int = 1000,
    seed: int = 0,
    execution: Execution = Execution(),
    progress: Progress | None = None,
) -> Tuning:
    """`collections` holds each one's tracks and its labels."""
    system, progress = load_system(system, mp=mp), progress or Progress()
    if len(system.components) < 2:
        raise MirexError(f"{system.name} has one component, so there are no weights to tune")
    if not collections or score not in ("precision", "knn") or folds not in (5, 10):
        raise MirexError("tuning takes a collection or more, precision or knn, and 5 or 10 folds")
    if not 10 <= candidates <= MAX_CANDIDATES:
        raise MirexError(f"candidates must be from 10 to {MAX_CANDIDATES:,}, not {candidates}")
    random = np.random.default_rng(seed)
    weights = search.candidates(system.weights, candidates, random)

    trials, tables, failures = [], [], dict[str, str]()
    for number, (tracks, labels) in enumerate(collections, 1):
        parts, labels, failed = _labelled_parts(
            scratch, tracks, labels, system, execution, progress
        )
        genres, artists = (Classes.of(labels[kind]).codes for kind in ("genre", "artist"))
        if artists.max() + 1 < folds or genres.max() == 0:
            raise MirexError(f"collection {number} needs two genres or more, and {folds} artists")
        assigned = assign_folds(artists, genres, folds, random)
        trial = Trial(parts, genres, artists, assigned, mp=system.mp, vote=score == "knn")
        with Executor(execution.jobs) as local, progress.stage("search", candidates) as advance:
            table = []
            for fold_scores in local.map(trial.fold_scores, zip(weights)):
                table.append(fold_scores)
                advance(1)
        trials.append(trial)
        tables.append(np.array(table))
        failures |= failed

    tuned = system.with_weights(search.choose(weights, tables, None).round(4))
    tuned = msgspec.structs.replace(tuned, name=f"{system.name[:190]}-tuned")
    return Tuning(system, tuned, *_judge(trials, weights, tables), failures)


def _labelled_parts(
    scratch: StrPath,
    tracks: Tracks,
    labels: pd.DataFrame,
    system: System,
    execution: Execution,
    progress: Progress,
) -> tuple[np.ndarray, pd.DataFrame, dict[str, str]]:
    """The labelled tracks' component distances, their labels in that order, and the failures."""
    entries = listed(tracks)
    labels = align_labels(labels, [entry.path for entry in entries])
    entries = [entries[at] for at in labels.index]
    row_bytes = 4 * len(entries) * len(system.components)
    capacity.check_memory("tuning on a collection", len(entries), row_bytes, "use a part of it")
    with execution.executor() as executor:
        collection = gather(scratch, entries, system, execution, executor, progress)
        space = Space(system, collection.identities, collection.features, executor, progress)
        return space.unweighted_parts(), labels.iloc[collection.listed_at], collection.failures


def _judge(
    trials: list[Trial], weights: np.ndarray, tables: list[np.ndarray]
) -> tuple[pd.DataFrame, float, tuple[float, float]]:
    rows, gains, groups = {}, [], []
    for at, trial in enumerate(trials):
        results = {
            "start": trial.query_scores(weights[0]),
            "tuned on other folds": search.held_out_scores(trial, weights, tables),
        }
        if others := tables[:at] + tables[at + 1 :]:
            chosen = search.choose(weights, others, None)
            results["tuned on other collections"] = trial.query_scores(chosen)
        for name, scores in results.items():
            by_fold = pd.Series(scores.mean(axis=1)).groupby(trial.folds).mean()
            rows[at + 1, name] = [*scores.mean(axis=0), scores.mean(), by_fold.std()]
        gains.append((results["tuned on other folds"] - results["start"]).mean(axis=1))
        groups.append(trial.artists * len(trials) + at)
    index = pd.MultiIndex.from_tuples(rows, names=["collection", "weights"])
    table = pd.DataFrame(rows.values(), index, [*(f"k={k}" for k in TUNING_KS), "mean", "fold sd"])
    gain = np.concatenate(gains)
    interval = confidence_interval(gain, pd.factorize(np.concatenate(groups))[0])
    assert interval is not None  # there are at least as many artists as folds
    return table, float(gain.mean()), interval
