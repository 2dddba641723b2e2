"""Choosing weights from candidates, and judging the choice on what it has not seen."""

from collections.abc import Sequence

import numpy as np

from mirex_sim.jobs.tuning.trial import Trial

# The ensemble's authors averaged the five best of each of their collections.
_AVERAGED = 5


def candidates(start: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """(count, components): the start, then by turns weights near it and weights from anywhere."""
    shapes = (20 * start + 0.5, np.ones(len(start)))
    return np.array([start, *(random.dirichlet(shapes[n % 2]) for n in range(count - 1))])


def merits(table: np.ndarray, hidden: int | None) -> np.ndarray:
    """Each candidate's mean score less the standard error across folds, on one collection.

    `table` is `Trial.fold_scores` for every candidate. The `hidden` fold's tracks have no say,
    as queries or as neighbours.
    """
    table = table.mean(axis=-1)
    if hidden is None:
        scores = table.diagonal(axis1=1, axis2=2)
    else:
        scores = np.delete(table[:, :, hidden], hidden, axis=1)
    return scores.mean(axis=1) - scores.std(axis=1, ddof=1) / np.sqrt(scores.shape[1])


def choose(weights: np.ndarray, tables: Sequence[np.ndarray], hidden: int | None) -> np.ndarray:
    """The mean of the candidates whose `merits` are best on average over the collections."""
    mean_merits = np.mean([merits(table, hidden) for table in tables], axis=0)
    return weights[np.argsort(-mean_merits, kind="stable")[:_AVERAGED]].mean(axis=0)


def held_out_scores(trial: Trial, weights: np.ndarray, tables: Sequence[np.ndarray]) -> np.ndarray:
    """(query, k): each fold's scores under the weights that were chosen without it."""
    by_fold = [trial.query_scores(choose(weights, tables, f)) for f in range(trial.fold_count)]
    return np.array(by_fold)[trial.folds, np.arange(len(trial.folds))]
