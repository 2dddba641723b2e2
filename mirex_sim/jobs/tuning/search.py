"""Choosing weights from candidates, and judging the choice on what it has not seen."""

from collections.abc import Sequence

import numpy as np

from mirex_sim.jobs.tuning.trial import Trial

# The ensemble's authors, too, averaged their five best.
_AVERAGED = 5


def candidates(start: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """(count, components): the start, then by turns weights near it and weights from anywhere."""
    shapes = (20 * start + 0.5, np.ones(len(start)))
    return np.array([start, *(random.dirichlet(shapes[n % 2]) for n in range(count - 1))])


def choose(weights: np.ndarray, tables: Sequence[np.ndarray], hidden: int | None) -> np.ndarray:
    """The mean of the best candidates, judged without the `hidden` fold's queries or tracks.

    Each table is one collection's `Trial.fold_scores` for every candidate. A candidate's merit is
    its mean score less the standard error across folds, averaged over the collections.
    """
    merits = []
    for table in tables:
        if hidden is None:
            scores = table.diagonal(axis1=1, axis2=2)
        else:
            scores = np.delete(table[:, :, hidden], hidden, axis=1)
        merits.append(scores.mean(axis=1) - scores.std(axis=1, ddof=1) / np.sqrt(scores.shape[1]))
    best = np.argsort(-np.mean(merits, axis=0), kind="stable")[:_AVERAGED]
    return weights[best].mean(axis=0)


def held_out_scores(trial: Trial, weights: np.ndarray, tables: Sequence[np.ndarray]) -> np.ndarray:
    """(query, k): each fold's scores under the weights that were chosen without it."""
    by_fold = [trial.query_scores(choose(weights, tables, f)) for f in range(trial.fold_count)]
    return np.array(by_fold)[trial.folds, np.arange(len(trial.folds))]
