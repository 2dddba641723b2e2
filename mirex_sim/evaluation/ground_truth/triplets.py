"""Scoring by which of two tracks listeners found more like a third."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mirex_sim.evaluation.figures import Headline, TripletFigures
from mirex_sim.evaluation.ground_truth.scored import (
    COLUMNS,
    NOT_SCORED,
    Scored,
    as_texts,
    find_tracks,
    summarise,
)
from mirex_sim.evaluation.omissions import counted, leave_out, left_out_by_reader
from mirex_sim.evaluation.tracks import ABSENT, Aligned
from mirex_sim.metrics.triplets import agreements


def score_triplets(system: Aligned, table: pd.DataFrame) -> Scored[TripletFigures]:
    """Agreement with listeners. Triplets of one anchor are resampled together."""
    names = np.column_stack([as_texts(table[column]) for column in COLUMNS["triplets"]])
    tracks, notes = find_tracks(system, names.ravel(), "triplets")
    triplets = tracks.reshape(names.shape)
    titles = np.array([" / ".join(row) for row in names], dtype=object)
    present = (triplets != ABSENT).all(1) & system.has_row[triplets[:, 0]]
    distinct = (np.diff(np.sort(triplets)) != 0).all(1)
    left_out = left_out_by_reader(table, "triplets")
    left_out += leave_out(titles[~present].tolist(), "triplet", f"a track is {NOT_SCORED}")
    left_out += leave_out(titles[present & ~distinct].tolist(), "triplet", "a track is there twice")

    numbers = np.flatnonzero(present & distinct)
    anchors, sides = triplets[numbers, 0], np.empty((len(numbers), 2))
    row = np.empty(len(system.collection))
    for anchor, members in pd.Series(anchors).groupby(anchors).indices.items():
        row[:] = np.inf  # what a sparse row does not list is farther than all that it does
        np.put(row, *system.row(anchor))
        sides[members] = row[triplets[numbers[members], 1:]]
    key = "triplets.agreement"
    values = np.where(np.isinf(sides).all(1), np.nan, agreements(*sides.T))
    scores = pd.DataFrame({key: values}, index=numbers)
    means, intervals = summarise(scores, anchors)
    if unknown := int(np.isnan(values).sum()):
        notes.append(
            f"{system.name} lists neither track for the anchor of {counted(unknown, 'triplet')}, "
            "so its agreement is not available. A full matrix gives it."
        )
    headline = Headline("Triplet agreement", means[key], intervals[key], 0.5, scores[key], anchors)
    return Scored(
        TripletFigures(len(scores), means[key], intervals[key]),
        replace(headline, unit="triplets", group_unit="anchors"),
        scores.groupby(system.collection.index[anchors]).mean(),
        left_out,
        notes,
    )
