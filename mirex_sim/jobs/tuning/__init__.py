"""Searching a system's weights on labelled collections, with cross-validation by artist."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from mirex_sim._runtime import capacity
from mirex_sim._runtime.executors import Executor
from mirex_sim.errors import MirexError
from mirex_sim.extraction.collection import Tracks, listed
from mirex_sim.extraction.execution import Execution
from mirex_sim.formats.files import StrPath
from mirex_sim.formats.labels import align_labels
from mirex_sim.formats.lists import Entries
from mirex_sim.jobs.stages import opened
from mirex_sim.jobs.tuning import search
from mirex_sim.jobs.tuning.folds import assign_folds
from mirex_sim.jobs.tuning.trial import TUNING_KS, Trial
from mirex_sim.metrics import bootstrap_interval, group_codes
from mirex_sim.neighbours.exact import component_matrices
from mirex_sim.progress import Progress
from mirex_sim.systems import System
from mirex_sim.systems.loader import load_system

_K_COLUMNS = [f"k={k}" for k in TUNING_KS]
MAX_CANDIDATES = 100_000


@dataclass(frozen=True, eq=False)
class Tuning:
    """What `tune` found. Scores are shares from 0 to 1.

    Attributes:
        start: The system that was given.
        tuned: The same with the weights that were chosen.
        scores: A row for each collection (from 1) and weighting; columns for each k, their mean,
            and the mean's deviation across folds. None comes from tracks that its search saw.
        gain: In the mean score on held-out folds, over all queries.
        interval: The gain's 95% interval, from resampling artists.
        failures: The cause for each track that could not be analysed.
        candidates: A row for each candidate (0 is the start) and collection, with its weights,
            its scores as above, and its merit. The search saw these, so the best ones flatter.
        unlabelled: How many tracks were left out for want of a genre.
    """

    start: System
    tuned: System
    scores: pd.DataFrame
    gain: float
    interval: tuple[float, float]
    failures: dict[str, str]
    candidates: pd.DataFrame
    unlabelled: int

    @property
    def within_noise(self) -> bool:
        """Whether the gain's interval holds 0."""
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
    """Search a system's weights, and judge the result on artists that the search did not see.

    Args:
        scratch: The folder where features are stored.
        collections: Each one's tracks, and its labels as `read_labels` gives them.
        system: The system to start from.
        mp: Turns Mutual Proximity on or off, whatever the system says.
        score: Artist-filtered genre precision, or the genre accuracy of a k-NN vote.
        folds: 5 or 10. Each artist's tracks stay together.
        candidates: How many weightings to try.
        seed: Fixes the candidates and the folds.
        execution: How and where the work is done.
        progress: Hears of each stage.
    """
    system, progress = load_system(system, mp=mp), progress or Progress()
    if not collections or score not in ("precision", "knn") or folds not in (5, 10):
        raise MirexError("tuning takes a collection or more, precision or knn, and 5 or 10 folds")
    if not 10 <= candidates <= MAX_CANDIDATES:
        raise MirexError(f"candidates must be from 10 to {MAX_CANDIDATES:,}, not {candidates}")
    if len(system.components) == 1:  # its one weighting is only scored
        candidates = 1
    random = np.random.default_rng(seed)
    weights = search.candidates(system.weights, candidates, random)

    trials, tables, failures, unlabelled = [], [], dict[str, str](), 0
    for number, (tracks, labels) in enumerate(collections, 1):
        entries = listed(tracks)
        labels = align_labels(labels, [entry.path for entry in entries])
        unlabelled += len(entries) - len(labels)
        entries = Entries([entries[at] for at in labels.index], entries.left_out)
        # Each job holds a weighted sum and what a rescaler has learnt of it.
        row_bytes = 4 * len(entries) * (len(system.components) + 4)
        capacity.check_memory("tuning on a collection", len(entries), row_bytes, "use a part of it")
        with opened(scratch, entries, system, execution, progress) as (collection, space):
            matrices, labels = component_matrices(space), labels.iloc[collection.listed_at]
        genres, artists = (group_codes(labels[kind]) for kind in ("genre", "artist"))
        if artists.max() + 1 < folds or genres.max() == 0:
            raise MirexError(f"collection {number} needs two genres or more, and {folds} artists")
        assigned = assign_folds(artists, genres, folds, random)
        trial = Trial(
            matrices,
            space.names,
            genres,
            artists,
            assigned,
            rescaler=system.rescaler,
            vote=score == "knn",
        )
        with Executor(execution.jobs) as local, progress.stage("search", candidates) as advance:
            table = []
            for fold_scores in local.map(trial.fold_scores, zip(weights)):
                table.append(fold_scores)
                advance(1)
        trials.append(trial)
        tables.append(np.array(table))
        failures |= collection.failures

    tuned = system.with_weights(search.choose(weights, tables, None).round(4))
    tuned = replace(tuned, name=f"{system.name[:190]}-tuned")
    return Tuning(
        system,
        tuned,
        *_judge(trials, weights, tables),
        failures,
        _candidates(system, weights, tables),
        unlabelled,
    )


def _candidates(system: System, weights: np.ndarray, tables: list[np.ndarray]) -> pd.DataFrame:
    frames = {}
    for number, table in enumerate(tables, 1):
        own = table.diagonal(axis1=1, axis2=2)  # (candidate, k, fold)
        spread = own.mean(axis=1).std(axis=1, ddof=1)
        values = [
            weights,
            own.mean(axis=2),
            own.mean(axis=(1, 2)),
            spread,
            search.merits(table, None),
        ]
        columns = [
            *(f"weight of {x}" for x in system.labels),
            *_K_COLUMNS,
            "mean",
            "fold sd",
            "merit",
        ]
        frames[number] = pd.DataFrame(np.column_stack(values), columns=columns)
    return pd.concat(frames, names=["collection", "candidate"]).swaplevel().sort_index()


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
    table = pd.DataFrame(rows.values(), index, [*_K_COLUMNS, "mean", "fold sd"])
    gain = np.concatenate(gains)
    interval = bootstrap_interval(gain, pd.factorize(np.concatenate(groups))[0])
    assert interval is not None  # there are at least as many artists as folds
    return table, float(gain.mean()), interval
