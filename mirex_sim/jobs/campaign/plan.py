"""A campaign that is ready to run: its file checked as a whole, and its collections read."""

import logging
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import loky
import msgspec
import pandas as pd

from mirex_sim._runtime.processes import Limits
from mirex_sim.errors import FormatError, MirexError
from mirex_sim.evaluation.published import published
from mirex_sim.formats.files import StrPath
from mirex_sim.formats.lists import locate, read_list
from mirex_sim.formats.names import some_of
from mirex_sim.jobs.campaign import commands
from mirex_sim.jobs.campaign.fingerprints import digest, stamp
from mirex_sim.jobs.campaign.privacy import public_names
from mirex_sim.jobs.campaign.settings import (
    CollectionSettings,
    Settings,
    Submission,
    collection_settings,
    read_settings,
    resolve,
)
from mirex_sim.jobs.campaign.truth import read_truth

log = logging.getLogger(__name__)

PAPERS_KS = (1, 5)  # those of the table of differences


@dataclass(frozen=True, eq=False)
class Collection:
    """For each track: its name as listed, where its audio is, and its name on the site."""

    name: str
    names: list[str]
    paths: list[str]
    public: list[str]
    truth: dict[str, pd.DataFrame]  # by the argument of `evaluate` that takes it
    published: str | None

    @cached_property
    def digest(self) -> str:
        """Changes with the list and with the audio, but not if all of it is moved."""
        return digest(self.public, [stamp(path) for path in self.paths])

    @property
    def queries_only(self) -> bool:
        """Whether a matrix may have rows for some tracks only, as in the cover-song task."""
        return self.truth.keys() == {"cliques"}


@dataclass(frozen=True, eq=False)
class Plan:
    """What is to be run. `home` is the folder that paths start from, and that programs run in."""

    settings: Settings
    home: Path
    collections: list[Collection]

    @property
    def threads(self) -> int:
        """What `{threads}` stands for."""
        return self.settings.threads or loky.cpu_count()

    @property
    def inputs(self) -> list[Path]:
        """The matrices that were made elsewhere."""
        submissions = self.settings.submissions.values()
        return [self.path(path) for entry in submissions for path in entry.matrices.values()]

    def path(self, typed: str) -> Path:
        """Where a path of the campaign file leads."""
        return resolve(self.home, typed)

    def entrants(self, collection: Collection) -> dict[str, Submission]:
        """The submissions that have a program, or a matrix for this collection."""
        return {
            name: submission
            for name, submission in self.settings.submissions.items()
            if submission.calls or collection.name in submission.matrices
        }

    def limits(self, submission: Submission) -> Limits:
        """The submission's own limits where it has them, and else the campaign's."""
        memory = submission.memory or self.settings.memory or float("inf")
        seconds = submission.timeout or self.settings.timeout
        return Limits(seconds, float(memory), float(self.settings.output))


def make_plan(
    source: StrPath, more: Mapping[str, Mapping[str, Any]], mirex_audio: bool | None
) -> Plan:
    """Read a campaign file and all that it names. One error lists all that is wrong with it.

    `more` holds further collections, as the file would, with paths from the working folder.
    """
    settings, home = read_settings(source)
    if mirex_audio is not None:
        settings = msgspec.structs.replace(settings, mirex_audio=mirex_audio)
    wanted = {name: (entry, home) for name, entry in settings.collections.items()}
    faults = [f"collections: {name} is given twice" for name in more if name in wanted]
    wanted |= {name: (collection_settings(name, more[name]), Path.cwd()) for name in more}
    collections = []
    for name, (entry, start) in wanted.items():
        try:
            collections.append(_read_collection(name, entry, start))
        except MirexError as error:
            faults.append(f"collections: {name}: {error}")
    faults += _campaign_faults(settings, bool(wanted))
    for name, submission in settings.submissions.items():
        found = _submission_faults(submission, list(wanted), home)
        faults += [f"submissions: {name}: {fault}" for fault in found]
    if faults:
        listed = f"{len(faults)} faults, and nothing was run:\n  " + "\n  ".join(faults)
        raise FormatError(source, listed if len(faults) > 1 else faults[0])
    plan = Plan(settings, home, collections)
    _warn(plan)
    return plan


def _read_collection(name: str, entry: CollectionSettings, home: Path) -> Collection:
    source = resolve(home, entry.list)
    names = [listed.name for listed in read_list(source)]
    tracks = {locate(listed, os.fspath(source.parent), os.fspath(home)): listed for listed in names}
    if len(tracks) < 2:
        raise FormatError(source, "a collection needs two tracks or more")
    if broken := [path for path in tracks if set(path) & set("\t\r\n")]:
        raise FormatError(source, f"a list cannot hold a tab or a line break: {broken[0]!r}")
    if entry.published:
        published(entry.published)
    names, paths = list(tracks.values()), list(tracks)
    truth = read_truth(entry, home, names)
    return Collection(name, names, paths, public_names(paths), truth, entry.published)


def _campaign_faults(settings: Settings, has_collections: bool) -> Iterator[str]:
    if not has_collections:
        yield "no collections: add `collections` to the file, or give `list=` and `labels=`"
    if not settings.submissions:
        yield "no `submissions`"
    if not settings.k:
        yield "`k` is empty"
    for name in {name for pair in settings.differences for name in pair}:
        if name not in settings.submissions:
            yield f"differences: {name!r} is none of the submissions"
    if settings.differences and not set(PAPERS_KS) <= set(settings.k):
        yield "differences: these are taken at 1 and 5, so `k` must have both"


def _submission_faults(submission: Submission, collections: list[str], home: Path) -> Iterator[str]:
    if sum(map(bool, (submission.command, submission.commands, submission.matrices))) != 1:
        yield "expected one of `command`, `commands` and `matrices`"
    for call in submission.calls:
        yield from commands.faults(call, home)
    for collection, path in submission.matrices.items():
        if collection not in collections:
            yield f"matrices: {collection!r} is none of the collections, {', '.join(collections)}"
        if not os.path.isfile(resolve(home, path)):
            yield f"matrices: {path} is not a file"
    for path in submission.watch:
        if not os.path.exists(resolve(home, path)):
            yield f"watch: {path} does not exist"


def _warn(plan: Plan) -> None:
    programs = {name: s.calls for name, s in plan.settings.submissions.items() if s.calls}
    for name, calls in programs.items():
        if not any("{out}" in word for call in calls for word in call):
            log.warning("%s: no argument has {out}, so it is not told where its matrix goes", name)
    for collection in plan.collections if programs else ():
        if absent := [path for path in collection.paths if not os.path.isfile(path)]:
            counts = f"{len(absent):,} of its {len(collection.paths):,}"
            log.warning(
                "%s: %s tracks are not found: %s", collection.name, counts, some_of(absent, 3)
            )
