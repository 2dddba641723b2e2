"""One submission on one collection: whether it has to run, and what is kept of a run."""

import os
import tempfile
import textwrap
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from mirex_sim._runtime.processes import Limits
from mirex_sim.errors import FormatError
from mirex_sim.formats.files import write_text
from mirex_sim.formats.matrices.similarities import ADVICE
from mirex_sim.jobs.campaign import commands, folder, matrices
from mirex_sim.jobs.campaign.calls import Workplace, make_calls
from mirex_sim.jobs.campaign.fingerprints import Snapshot, digest
from mirex_sim.jobs.campaign.folder import Record
from mirex_sim.jobs.campaign.handouts import Handout
from mirex_sim.jobs.campaign.plan import Collection, Plan
from mirex_sim.jobs.campaign.privacy import HIDDEN, Scrubber, track_folders
from mirex_sim.jobs.campaign.settings import Submission

_CAUSE_CHARACTERS = 400


@dataclass(frozen=True, eq=False)
class Job:
    """The submission of this name on a collection. `out` is the campaign's folder."""

    plan: Plan
    collection: Collection
    name: str
    out: Path

    @property
    def submission(self) -> Submission:
        """What the campaign file says of it."""
        return self.plan.settings.submissions[self.name]

    @property
    def folder(self) -> Path:
        """Where its files are kept."""
        return self.out / folder.place(self.collection.name, self.name)

    def finished(self) -> Record | None:
        """The record of an earlier run, unless something has changed that bears on it."""
        record = folder.read_record(self.folder)
        if record is None or record.job != self._digest:
            return None
        now = self._snapshot().digests
        if any(now.get(key) != before for key, before in record.files.items()):
            return None
        used = record.seconds, record.peak_bytes, record.output_bytes
        is_within = all((cost or 0) <= most for cost, most in zip(used, self._limits, strict=True))
        holds = record.conditions == self._conditions or (record.status == "done" and is_within)
        return record if holds else None

    def run(self, handout: Handout, workspace: Path) -> Record:
        """Run it in a fresh folder under `workspace`, and keep its log, matrix and record."""
        job, before, written = self._digest, self._snapshot(), set()
        if self.submission.calls:
            with tempfile.TemporaryDirectory(dir=workspace, ignore_cleanup_errors=True) as root:
                record = self._call(handout.tracks(), Path(root))
            # What the program writes itself, such as its own log, is no reason to run it again.
            written = before.written_since(but=self.submission.watch)
        else:
            tracks = dict(zip(self.collection.names, self.collection.public, strict=True))
            self._clear()
            record = self._take(self._given, tracks, self._scrubber({}), Record(status="done"))
        files = {key: value for key, value in before.digests.items() if key not in written}
        record = replace(record, job=job, files=files, conditions=self._conditions)
        folder.write_record(self.folder, record)
        return record

    @property
    def _limits(self) -> Limits:
        return self.plan.limits(self.submission)

    @property
    def _conditions(self) -> str:
        return digest(*self._limits, self.collection.queries_only)

    @property
    def _given(self) -> Path:
        return self.plan.path(self.submission.matrices[self.collection.name])

    @cached_property
    def _digest(self) -> str:
        submission = self.submission
        if not submission.calls:
            return digest(self.collection.public, submission.similarities)
        threads = str(self.plan.threads)
        calls = [[word.replace("{threads}", threads) for word in call] for call in submission.calls]
        options = submission.watch, submission.similarities, self.plan.settings.mirex_audio
        return digest(calls, *options, self.collection.digest)

    def _snapshot(self) -> Snapshot:
        if not self.submission.calls:
            return Snapshot({"matrix": self._given}, self.out)
        paths = {path: self.plan.path(path) for path in self.submission.watch}
        for call in self.submission.calls:
            paths |= commands.named_paths(call, self.plan.home)
        return Snapshot(paths, self.out)

    def _call(self, tracks: dict[str, str], root: Path) -> Record:
        plan, work = self.plan, Workplace(root, list(tracks))
        calls = make_calls(
            self.submission.calls, work, home=plan.home, threads=plan.threads, limits=self._limits
        )
        scrubber = self._scrubber(tracks | work.names)
        self._clear()
        write_text(self.folder / folder.LOG, scrubber.text(calls.log))
        if not calls.cause:
            return self._take(work.out, tracks, scrubber, calls.record)
        if calls.says_tracks_failed:  # believed of another program only if its matrix bears it out
            taken = self._take(work.out, tracks, scrubber, replace(calls.record, status="done"))
            if taken.missing_tracks:
                return taken
            (self.folder / folder.MATRIX).unlink(missing_ok=True)
        return replace(calls.record, cause=_brief(scrubber.text(calls.cause)))

    def _take(self, path: Path, tracks: dict[str, str], scrubber: Scrubber, run: Record) -> Record:
        """Check the matrix and keep it."""
        try:
            handed = matrices.hand_in(
                path,
                tracks,
                similarities=self.submission.similarities,
                queries_only=self.collection.queries_only,
                exact=bool(self.submission.calls),
            )
        except FormatError as error:
            cause = f"line {error.line}: {error.cause}" if error.line else error.cause
            cause = cause.replace(ADVICE, "give the submission `similarities: true`")
            return replace(run, status="invalid", cause=_brief(scrubber.text(cause)))
        kept = self.folder / folder.MATRIX
        matrices.keep(handed, scrubber.text(handed.matrix.name), kept)
        return replace(
            run,
            remarks=run.remarks + handed.remarks,
            missing_tracks=len(self.collection.names) - len(handed.names),
            matrix_bytes=kept.stat().st_size,
        )

    def _clear(self) -> None:
        """The record goes first: whatever else is left, the run is then unfinished."""
        self.folder.mkdir(parents=True, exist_ok=True)
        for name in (folder.RECORD, folder.MATRIX, folder.LOG, folder.QUERIES):
            (self.folder / name).unlink(missing_ok=True)

    def _scrubber(self, more: dict[str, str]) -> Scrubber:
        home, collection = self.plan.home, self.collection
        homes = dict.fromkeys((os.fspath(home), os.path.realpath(home)), ".")
        return Scrubber(homes | track_folders(collection.paths, collection.public) | more)


def _brief(cause: str) -> str:
    return textwrap.shorten(cause, _CAUSE_CHARACTERS, placeholder=f" {HIDDEN}")
