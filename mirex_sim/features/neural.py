"""A network's embedding of patches of the clip, averaged: musicnn's, or any ONNX model's."""

import math
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from mirex_sim.errors import MirexError
from mirex_sim.features import MAX_RATE, MIN_RATE, Feature
from mirex_sim.features.frontend.clip import Clip
from mirex_sim.features.models import installing, mel
from mirex_sim.features.models.network import Network, model_digest
from mirex_sim.plugins.digests import file_digest

_MAX_PATCH_SECONDS = 600  # the longest excerpt


class Neural(Feature):
    """The mean over patches of a model's output. By default that is the 200 values of the last
    hidden layer of `MSD_musicnn` (Pons and Serra, 2019), for patches of 3 s.

    Attributes:
        model: An ONNX file, in place of musicnn.
        input: What the model takes: `mel`, the 96 bands of `models.mel`, or `waveform`.
        rate: A waveform's sample rate in Hz.
        patch_length: In frames of `mel`, or samples of `waveform`. It may be left out if the
            model fixes it.
        output: The name of one of the model's outputs. It may be left out if there is only one.
        patches: The most to take, evenly spread. A clip that fewer can cover gets only those.
    """

    model: str | None = None
    input: Literal["mel", "waveform"] = "mel"
    rate: Annotated[int, Meta(ge=MIN_RATE, le=MAX_RATE)] | None = None
    patch_length: Annotated[int, Meta(ge=1)] | None = None
    output: str | None = None
    patches: Annotated[int, Meta(ge=1, le=1_000)] = 5

    path_settings = ("model",)

    def __post_init__(self) -> None:
        if self.input == "waveform" and self.rate is None:
            raise MirexError("neural: a waveform needs the setting 'rate', the model's sample rate")
        if self.input == "mel" and self.sample_rate != mel.SAMPLE_RATE:
            raise MirexError(
                f"neural: mel bands are taken at {mel.SAMPLE_RATE} Hz; another 'rate' needs "
                "'input: waveform'"
            )
        if self._span(self.patch_length or 1) > _MAX_PATCH_SECONDS * self.sample_rate:
            raise MirexError(f"neural: 'patch_length' comes to more than {_MAX_PATCH_SECONDS} s")

    @property
    def sample_rate(self) -> int:  # type: ignore[override]
        """The model's, in Hz."""
        return self.rate or mel.SAMPLE_RATE

    def fingerprint(self) -> str:
        """The model's hash, once it has been seen to run with these settings."""
        network = self.set_up()
        network.embed(np.zeros((1, *network.patch_shape), np.float32))
        if self.model:
            return f"sha256:{model_digest(network.path)}"
        wheel = f"{installing.WHEEL} sha256:{installing.WHEEL_SHA256}"
        return f"sha256:{file_digest(network.path)} from {wheel}"

    def set_up(self) -> Network:
        """Load the model."""
        cells = (mel.BANDS,) if self.input == "mel" else ()
        if self.model:
            return Network(Path(self.model), cells, self.patch_length, self.output)
        path = installing.installed_model()
        return Network(path, cells, self.patch_length, self.output or "embedding")

    def extract(self, clip: Clip) -> np.ndarray:
        """(values,): the mean of `embeddings`."""
        return self.embeddings(clip).mean(axis=0)

    def embeddings(self, clip: Clip) -> np.ndarray:
        """(patches, values), in the order of time. A subclass may pool them in its own way."""
        shape = self.prepared.patch_shape
        span = self._span(shape[0])
        stretches = (clip.stretch(at, span) for at in patch_starts(clip.length, span, self.patches))
        inputs = (mel.log_mel(part) if self.input == "mel" else part.samples for part in stretches)
        # A clip that is shorter than a patch is repeated, as in musicnn's training.
        patches = np.array([np.resize(values, shape) for values in inputs])
        return self.prepared.embed(patches)

    def _span(self, patch_length: int) -> int:
        """A patch's length in samples."""
        return (
            mel.FRAME_SIZE + (patch_length - 1) * mel.HOP if self.input == "mel" else patch_length
        )


def patch_starts(length: int, span: int, most: int) -> list[int]:
    """Where patches of `span` samples start: each in the middle of an equal share of the clip.

    >>> patch_starts(100, 10, 2), patch_starts(100, 40, 8), patch_starts(5, 10, 8)
    ([20, 70], [0, 30, 60], [0])
    """
    count = min(most, math.ceil(length / span))
    middles = (np.arange(count) + 0.5) * length / count
    return np.clip(middles - span / 2, 0, max(length - span, 0)).astype(int).tolist()
