"""A whole evaluation from one file: run every submission, score it, and write a site."""

import logging
import os
import tempfile
from collections.abc import Mapping
from itertools import groupby
from pathlib import Path
from typing import Any

from mirex_sim._runtime.processes import run_process
from mirex_sim.errors import MirexError
from mirex_sim.evaluation.reports.table import printable
from mirex_sim.formats.files import StrPath
from mirex_sim.jobs.campaign import commands, folder
from mirex_sim.jobs.campaign.folder import Record
from mirex_sim.jobs.campaign.handouts import Excerpts, Handout
from mirex_sim.jobs.campaign.job import Job
from mirex_sim.jobs.campaign.plan import Plan, make_plan
from mirex_sim.jobs.campaign.results import CampaignResults, Run, score
from mirex_sim.jobs.campaign.site import write_site
from mirex_sim.jobs.campaign.units import duration, size
from mirex_sim.progress import Progress

__all__ = ["CampaignResults", "Run", "run_campaign"]

log = logging.getLogger(__name__)


def run_campaign(
    campaign: StrPath,
    out: StrPath,
    *,
    collections: Mapping[str, Mapping[str, Any]] | None = None,
    mirex_audio: bool | None = None,
    retry: bool = False,
    scratch: StrPath | None = None,
    progress: Progress | None = None,
) -> CampaignResults:
    """Run each submission of a campaign file on each collection, and write the site to `out`.

    `campaign` is a YAML file, or "mutual-proximity" or "ensemble-features" for the papers'
    experiments. `collections` adds to the file's, with its keys: `{"small": {"list": "small.txt",
    "labels": "small.tsv"}}`. `mirex_audio` overrides the file's choice. `scratch` is the folder to
    make the temporary folders in.

    `out` is a new or empty folder, or that of an earlier call, of which only what is new, changed
    or unfinished is run again; with `retry`, what failed too. A submission's failure is in its
    `Run`, and raises nothing. Submissions run with the caller's rights: this is no sandbox.
    """
    plan = make_plan(campaign, collections or {}, mirex_audio)
    progress = progress or Progress()
    if scratch is not None and not os.path.isdir(scratch):
        raise MirexError(f"{scratch}: `scratch=` needs a folder that exists")
    with folder.claimed(out, inputs=[campaign, *plan.inputs]) as site:
        jobs = [Job(plan, c, name, site) for c in plan.collections for name in plan.entrants(c)]
        records = {
            job: record
            for job in jobs
            if (record := job.finished()) and (record.status == "done" or not retry)
        }
        pending = [job for job in jobs if job not in records]
        log.info("%d to run, %d kept from an earlier call", len(pending), len(records))
        records |= _run(plan, pending, scratch, progress)
        results = score(plan, {job: records[job] for job in jobs}, progress)
        write_site(results, site)
        for stale in folder.other_runs(site, [job.folder for job in jobs]):
            log.warning("%s is no longer in the campaign; delete it before publishing", stale)
    return results


def _run(
    plan: Plan, jobs: list[Job], scratch: StrPath | None, progress: Progress
) -> dict[Job, Record]:
    if any(commands.is_ours(call) for job in jobs for call in job.submission.calls):
        log.info("compiling mirex-sim's kernels if need be, so that no run is charged for that")
        run_process(commands.filled(["mirex-sim", "compile"], {}))
    records: dict[Job, Record] = {}
    with progress.stage("submissions", len(jobs)) as advance:
        for collection, its_jobs in groupby(jobs, lambda job: job.collection):
            with tempfile.TemporaryDirectory(
                prefix="mirex-sim-", dir=scratch, ignore_cleanup_errors=True
            ) as made:
                workspace, handout = Path(made).resolve(), Handout(collection)
                if plan.settings.mirex_audio:
                    handout = Excerpts(collection, workspace / "audio", plan.threads)
                for job in its_jobs:
                    title = f"[{len(records) + 1}/{len(jobs)}] {job.name} on {collection.name}"
                    log.info("%s: started", title)
                    records[job] = job.run(handout, workspace)
                    log.info("%s: %s", title, _outcome(records[job]))
                    advance(1)
    return records


def _outcome(record: Record) -> str:
    if record.status != "done":
        return f"{record.status}: {printable(record.cause)}"
    if record.seconds is None:
        return "done"
    return f"done in {duration(record.seconds)}, with {size(record.peak_bytes or 0)}"
