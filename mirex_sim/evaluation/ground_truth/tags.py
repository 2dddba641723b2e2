"""Scoring by several tags a track."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mirex_sim import metrics
from mirex_sim.evaluation.figures import Headline, TagFigures
from mirex_sim.evaluation.ground_truth.scored import (
    Scored,
    as_texts,
    by_track,
    locate,
    summarise,
)
from mirex_sim.evaluation.neighbours import Neighbours, nearest
from mirex_sim.evaluation.omissions import leave_out
from mirex_sim.evaluation.tracks import ABSENT, Aligned, Classes


def score_tags(
    system: Aligned,
    table: pd.DataFrame,
    ks: Sequence[int],
    headline_k: int,
    filtered: Neighbours | None = None,
) -> Scored[TagFigures]:
    """Precision and nDCG. `filtered` spares the search, if the system's results are at hand.

    The artists are those of the labels, or those of `table` if it knows more tracks'.
    """
    from scipy import sparse

    size = len(system.collection)
    tracks, left_out, notes = locate(system, table, "tags")
    if "artist" in table:
        artists = Classes.of(by_track(size, tracks, table["artist"]))
        if artists.known.sum() > system.collection.artist.known.sum():
            system = replace(system, collection=replace(system.collection, artist=artists))
            filtered = None
    artists, filtered = system.collection.artist, filtered or nearest(system, max(ks))[1]
    codes = metrics.class_codes(as_texts(table["tag"]))
    cells = np.array([tracks, codes])[:, (tracks != ABSENT) & (codes >= 0)]
    tags = sparse.csr_array((np.ones(cells.shape[1]), cells), shape=(size, codes.max() + 2))

    # The first column says which tracks are queries, also where no k is supported.
    usable = [1, *(k for k in ks if filtered.supports(k))]
    precision, ndcg = metrics.query_tag_scores(filtered.tracks, tags, usable, artists=artists.codes)
    is_query = ~np.isnan(ndcg[:, 0])
    scores = pd.DataFrame(index=system.collection.index)
    for name, values in ("precision", precision), ("ndcg", ndcg):
        by_k = dict(zip(usable[1:], values.T[1:], strict=True))
        scores = scores.assign(**{f"tags.{name}@{k}": by_k.get(k, np.nan) for k in ks})
    scores, groups = scores[is_query], artists.codes[is_query]
    means, intervals = summarise(scores, groups)

    figures: dict[str, Any] = {
        name + suffix: {k: values[f"tags.{name}@{k}"] for k in ks}
        for name in ("precision", "ndcg")
        for suffix, values in (("", means), ("_interval", intervals))
    }
    tagged = np.isin(np.arange(size), cells[0])
    left_out += leave_out(system.paths_of(~tagged), "query", "no tags, so only a candidate")
    lonely = system.paths_of(tagged & ~is_query)
    left_out += leave_out(lonely, "query", "no candidate has a tag in common, so only a candidate")
    key, title = f"tags.ndcg@{headline_k}", f"Tag nDCG at {headline_k}"
    return Scored(
        TagFigures(len(scores), size, bool(artists.names), **figures),
        Headline(title, means[key], intervals[key], None, scores[key], groups, is_share=False),
        scores,
        left_out,
        notes + filtered.shortfall(system.name, ks),
    )
