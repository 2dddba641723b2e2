"""Samples to arrays. Each module here is one feature, which system files name by the module."""

import os
import pkgutil
from collections.abc import Collection, Sequence
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from mirex_sim.plugins.digests import file_digest
from mirex_sim.plugins.method import Method, PluginError
from mirex_sim.plugins.registry import Registry

if TYPE_CHECKING:
    from mirex_sim.features.frontend.clip import Clip

# The greatest size of a feature's value: float32 can sum the squares of such differences.
MAX_MAGNITUDE = 1e15
# The sample rates, in Hz, that a feature may ask for.
MIN_RATE, MAX_RATE = 1_000, 192_000


class Feature(Method):
    """One row of numbers for each track. Subclass it, and write `extract`.

    Annotated fields are settings, which a system file may give. The attributes below may be
    overridden by plain values or by properties.

    Attributes:
        sample_rate: The rate in Hz of the clips that `extract` gets.
        spectra: The (frame size, hop) in samples of each spectrum that it uses. One that several
            features declare is computed once.
        is_gaussian: Whether a row is what `frontend.summaries.gaussian` returns.
        path_settings: The settings that name files. They are looked up from the system file's
            folder, and their contents are part of `fingerprint`.

    Example:
        >>> class Loudness(Feature):
        ...     def extract(self, clip):
        ...         return [clip.samples.std()]
        >>> Loudness.method_name()
        'loudness'
    """

    sample_rate: ClassVar[int] = 22_050  # MIREX's
    spectra: ClassVar[Sequence[tuple[int, int]]] = ()
    is_gaussian: ClassVar[bool] = False
    path_settings: ClassVar[Sequence[str]] = ()

    def extract(self, clip: "Clip") -> ArrayLike:
        """One row of finite values, shape (values,), as long for every clip.

        Raise `AudioError` to pass over a track. Any other error stops the job.
        """
        raise NotImplementedError("a feature must define `extract`")

    def set_up(self) -> Any:
        """Load what is slow to load, once in each worker. The result becomes `self.prepared`.

        It may also set attributes, other than settings.
        """

    @cached_property
    def prepared(self) -> Any:
        """What `set_up` returned in this process."""
        return self.set_up()

    def fingerprint(self) -> str:
        """A hash of what the values depend on besides the audio, the settings and the code.

        It is asked for before any analysis, and is part of the store's keys and of the provenance.
        """
        return " ".join(map(file_digest, self.files.values()))

    @property
    def files(self) -> dict[str, str]:
        """The path in each of `path_settings` that has one."""
        paths = {name: getattr(self, name) for name in self.path_settings}
        return {name: os.fspath(path) for name, path in paths.items() if path}

    def check(self) -> None:
        """Refuse a class attribute that is not of the form that the protocol states."""

        def is_count(value: object) -> bool:
            return isinstance(value, Integral) and int(value) > 0

        def is_pair(value: object) -> bool:
            return isinstance(value, Sequence) and len(value) == 2 and all(map(is_count, value))

        if not is_count(self.sample_rate) or not MIN_RATE <= self.sample_rate <= MAX_RATE:
            fault = f"`sample_rate` must be a whole number from {MIN_RATE:,} to {MAX_RATE:,}"
        elif not isinstance(self.spectra, Collection) or not all(map(is_pair, self.spectra)):
            fault = "`spectra` must be a list of (frame size, hop), as in [(2048, 512)]"
        elif not all(hasattr(self, name) for name in self.path_settings):
            fault = '`path_settings` must be a list of its settings\' names, as in ["model"]'
        else:
            return
        raise PluginError(f"the feature {self.method_name()}: {fault}")

    def __getstate__(self) -> dict[str, Any]:
        # What it has set up belongs to one process.
        return {name: value for name, value in vars(self).items() if name != "prepared"}

    @property
    def label(self) -> str:
        """The name of a component that uses it."""
        return self.method_name()


class ListedFeature(Feature):
    """A feature whose rows are looked up by the tracks' names, so that no audio is opened."""

    def look_up(
        self, paths: Sequence[str], beside: Sequence[str] = ()
    ) -> tuple[np.ndarray, dict[int, str]]:
        """The rows, (tracks, values), and by its place why each track without a row has none.

        For a query, `beside` has the collection's paths, whose rows another file must not get.
        """
        raise NotImplementedError("a listed feature must define `look_up`")


FEATURES = Registry(
    "feature",
    Feature,
    {
        module.name: f"{__name__}.{module.name}:{module.name.title().replace('_', '')}"
        for module in pkgutil.iter_modules(__path__)
        if not module.ispkg
    },
)
