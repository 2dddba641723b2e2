"""Scoring by the versions of each work."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mirex_sim.errors import MirexError
from mirex_sim.evaluation.figures import CliqueFigures, Headline
from mirex_sim.evaluation.ground_truth.scored import (
    COLUMNS,
    Scored,
    as_texts,
    by_track,
    locate,
    summarise,
)
from mirex_sim.evaluation.omissions import counted, leave_out
from mirex_sim.evaluation.tracks import Aligned, Classes
from mirex_sim.formats.names import some_of
from mirex_sim.metrics.cliques import query_clique_scores

_MEASURES = ("map", "mrr", "mean_first_rank", "in_top_10")


def score_cliques(system: Aligned, table: pd.DataFrame) -> Scored[CliqueFigures]:
    """The measures of MIREX's cover-song task, which has no artist filter."""
    size = len(system.collection)
    tracks, left_out, notes = locate(system, table, "cliques")
    pairs = pd.DataFrame({name: as_texts(table[name]) for name in COLUMNS["cliques"]}, dtype=object)
    pairs = pairs[pairs["work"] != ""].drop_duplicates()
    if torn := pairs["path"][pairs["path"].duplicated()].tolist():
        raise MirexError(f"the cliques give more than one work for {some_of(torn, 3)}")
    works = Classes.of(by_track(size, tracks, table["work"]))
    is_query = (works.sizes > 1) & system.has_row
    queries = np.flatnonzero(is_query).tolist()
    scores = pd.DataFrame(
        [query_clique_scores(system.candidates(q), works.codes) for q in queries],
        index=system.collection.index[is_query],
        columns=[f"cliques.{name}" for name in _MEASURES],
        dtype=float,
    )
    groups = works.codes[is_query]
    means, intervals = summarise(scores, groups)
    figures: dict[str, Any] = {name: means[f"cliques.{name}"] for name in _MEASURES}
    figures |= {f"{name}_interval": intervals[f"cliques.{name}"] for name in _MEASURES}

    lonely = system.paths_of((works.sizes == 1) & system.has_row)
    left_out += leave_out(lonely, "query", "no cover among the tracks, so only a distractor")
    rowless = system.paths_of((works.sizes > 1) & ~system.has_row)
    left_out += leave_out(rowless, "query", f"no row in {system.name}, so only a candidate")
    key = "cliques.map"
    if unknown := int(scores[key].isna().sum()):
        notes.append(
            f"{system.name} does not list every cover for {counted(unknown, 'query')}, so the "
            "figures that need their ranks are not available. A full matrix gives them."
        )
    headline = Headline("Cover-song MAP", means[key], intervals[key], None, scores[key], groups)
    return Scored(
        CliqueFigures(len(scores), size, len(set(groups)), **figures),
        replace(headline, group_unit="works", is_share=False),
        scores,
        left_out,
        notes,
    )
