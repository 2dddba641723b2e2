"""The audio that submissions are handed: the lab's own files, or excerpts as MIREX gave them."""

import logging
import os
import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from mirex_sim.errors import MirexError
from mirex_sim.formats.excerpts import write_excerpt
from mirex_sim.formats.names import some_of
from mirex_sim.jobs.campaign.fingerprints import stamp
from mirex_sim.jobs.campaign.plan import Collection

log = logging.getLogger(__name__)


class Handout:
    """A collection's own files."""

    def __init__(self, collection: Collection) -> None:
        self._collection = collection

    def tracks(self) -> dict[str, str]:
        """The paths that a submission gets, in order, each with its track's name on the site."""
        return dict(zip(self._collection.paths, self._collection.public, strict=True))


class Excerpts(Handout):
    """Numbered excerpts in `folder`, made when first needed and again if a program changed them.

    The numbers are shuffled, since a list's order often follows the genres. The shuffle is seeded
    by the collection, so that every submission gets the same list in every call.
    """

    def __init__(self, collection: Collection, folder: Path, jobs: int) -> None:
        super().__init__(collection)
        self._folder, self._jobs = folder, jobs
        self._made: dict[str, str] = {}
        self._state: object = None

    def tracks(self) -> dict[str, str]:
        if self._state != self._stamps():
            self._make()
            self._state = self._stamps()
        return self._made

    def _stamps(self) -> list[object]:
        return [stamp(path) for path in [os.fspath(self._folder), *self._made]]

    def _make(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
        self._folder.mkdir(exist_ok=True)
        sources = list(super().tracks().items())
        random.Random(self._collection.digest).shuffle(sources)
        targets = [os.path.join(self._folder, f"{n + 1:07}.wav") for n in range(len(sources))]
        log.info("%s: making %s excerpts", self._collection.name, f"{len(sources):,}")
        with ThreadPoolExecutor(self._jobs) as pool:
            causes = list(pool.map(_excerpt, (path for path, _ in sources), targets))
        made = zip(targets, sources, causes, strict=True)
        self._made = {target: name for target, (_, name), cause in made if not cause}
        failures = list(filter(None, causes))
        if not self._made:
            raise MirexError(f"{self._collection.name}: no track can be read: {failures[0]}")
        if failures:
            message = "%s: every submission will lack %d unreadable tracks: %s"
            log.warning(message, self._collection.name, len(failures), some_of(failures, 5))


def _excerpt(source: str, target: str) -> str:
    """Returns why the audio cannot be read, or "". A full disk is no fault of a track's."""
    try:
        write_excerpt(source, target)
    except MirexError as error:
        if isinstance(error.__cause__, OSError):
            raise
        return str(error)
    return ""
