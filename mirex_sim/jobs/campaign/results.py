"""A campaign's scores, one matrix at a time, with nothing in them that names this machine."""

import dataclasses
import logging
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from msgspec.structs import replace

from mirex_sim.errors import MirexError
from mirex_sim.evaluation import Comparison, Evaluation, compare_evaluations, evaluate, omissions
from mirex_sim.formats.names import match_names
from mirex_sim.jobs.campaign import folder
from mirex_sim.jobs.campaign.folder import Record, Status
from mirex_sim.jobs.campaign.job import Job
from mirex_sim.jobs.campaign.matrices import read_kept
from mirex_sim.jobs.campaign.plan import Collection, Plan
from mirex_sim.jobs.campaign.privacy import Scrubber, is_private, track_folders
from mirex_sim.jobs.campaign.settings import Settings
from mirex_sim.progress import Progress

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Run:
    """One submission on one collection. Costs are None for a matrix that was made elsewhere."""

    submission: str
    collection: str
    team: str
    status: Status
    cause: str  # why it is not done
    remarks: list[str]
    missing_tracks: int
    seconds: float | None
    processor_seconds: float | None
    peak_bytes: int | None
    scratch_bytes: int | None
    scores: Evaluation | None

    @property
    def place(self) -> str:
        """The folder of its log, matrix and per-query scores, within the campaign's folder."""
        return folder.place(self.collection, self.submission)


@dataclass(frozen=True, eq=False)
class CampaignResults:
    """Every run, and for each collection the comparison of those that are done."""

    settings: Settings
    threads: int
    tracks: dict[str, int]  # by collection
    runs: list[Run]
    comparisons: dict[str, Comparison]

    def on(self, collection: str) -> dict[str, Run]:
        """A collection's runs by submission: best first, and then those that are not done."""
        runs = {run.submission: run for run in self.runs if run.collection == collection}
        comparison = self.comparisons.get(collection)
        return {name: runs[name] for name in (comparison.order if comparison else ())} | runs

    def places(self, collection: str) -> dict[str, int | None]:
        """The places on a collection by its first ground truth. One that lacks tracks has None."""
        comparison = self.comparisons.get(collection)
        rankings = list(comparison.rankings.values()) if comparison else []
        return rankings[0].places if rankings else {}


def score(plan: Plan, records: Mapping[Job, Record], progress: Progress) -> CampaignResults:
    """Score the kept matrices by the ground truth as it is now."""
    runs, comparisons = [], {}
    with progress.stage("scoring", len(records)) as advance, _each_warning_once():
        for collection in plan.collections:
            scored = {}
            for job, record in records.items():
                if job.collection is collection:
                    scored[job] = _evaluate(job, record)
                    advance(1)
            evaluations = [evaluation for _, evaluation in scored.values() if evaluation]
            scrubber = _scrubber(plan, collection)
            systems = {}
            if evaluations:
                comparison = compare_evaluations(
                    evaluations,
                    collection.truth.get("labels"),
                    judgments=collection.truth.get("judgments"),
                    collection=collection.published,
                    per_artist=plan.settings.per_artist,
                )
                comparisons[collection.name] = scrubber.everything(comparison)
                systems = comparisons[collection.name].systems
            for job, (record, _) in scored.items():
                runs.append(_run(job, record, scrubber, systems.get(job.name)))
    tracks = {collection.name: len(collection.names) for collection in plan.collections}
    return CampaignResults(plan.settings, plan.threads, tracks, runs, comparisons)


@contextmanager
def _each_warning_once() -> Iterator[None]:
    """What the ground truth leaves out is the same for every submission."""
    times: Counter[str] = Counter()

    def is_new(record: logging.LogRecord) -> bool:
        times[record.getMessage()] += 1
        return times[record.getMessage()] == 1

    omissions.log.addFilter(is_new)
    try:
        yield
    finally:
        omissions.log.removeFilter(is_new)


def _evaluate(job: Job, record: Record) -> tuple[Record, Evaluation | None]:
    if record.status != "done":
        return record, None
    collection = job.collection
    try:
        evaluation = evaluate(
            read_kept(job.folder / folder.MATRIX, collection),
            k=job.plan.settings.k,
            tracks=collection.names,
            name=job.name,
            **collection.truth,
        )
    except MirexError as error:
        log.warning("%s on %s cannot be scored: %s", job.name, collection.name, error)
        return replace(record, status="invalid", cause=f"cannot be scored: {error}"), None
    link = f"{folder.place(collection.name, job.name)}/{folder.MATRIX}"
    return record, dataclasses.replace(evaluation, file=link)


def _scrubber(plan: Plan, collection: Collection) -> Scrubber:
    """The scores name a track as the labels do, which may be by any machine's path."""
    public = dict(zip(collection.names, collection.public, strict=True))
    if "labels" in collection.truth:
        labelled = collection.truth["labels"]["path"].tolist()
        rows = zip(match_names(collection.names, labelled), collection.public, strict=True)
        public |= {labelled[row]: name for row, name in rows if row is not None}
    names = {name: name for name in plan.settings.submissions if not is_private(name)}
    names |= {track: name if is_private(track) else track for track, name in public.items()}
    return Scrubber(track_folders(collection.paths, collection.public) | names)


def _run(job: Job, record: Record, scrubber: Scrubber, scores: Evaluation | None) -> Run:
    return Run(
        submission=job.name,
        collection=job.collection.name,
        team=job.submission.team,
        status=record.status,
        cause=scrubber.text(record.cause),
        remarks=record.remarks,
        missing_tracks=record.missing_tracks,
        seconds=record.seconds,
        processor_seconds=record.processor_seconds,
        peak_bytes=record.peak_bytes,
        scratch_bytes=record.scratch_bytes,
        scores=scores,
    )
