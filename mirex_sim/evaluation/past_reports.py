"""Which collection each of the evaluator's old reports is of."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from mirex_sim.evaluation.alignment import unique_name
from mirex_sim.evaluation.figures import Evaluation
from mirex_sim.formats.evaluator_report import EvaluatorReport


def group_reports(
    reports: Sequence[EvaluatorReport], ours: Sequence[Evaluation]
) -> tuple[list[EvaluatorReport], list[list[EvaluatorReport]]]:
    """The reports on the collection of `ours`, and a list for each other collection.

    A report does not name its collection, but its random baselines are a fingerprint of it.
    """
    names = [evaluation.name for evaluation in ours]
    joined: list[EvaluatorReport] = []
    others: list[list[EvaluatorReport]] = []
    for report in reports:
        names.append(unique_name(f"{report.name} (report)", names))
        report = replace(report, name=names[-1])
        if ours and _is_of_collection(report, max(ours, key=lambda system: system.tracks)):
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
