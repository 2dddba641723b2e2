"""An ONNX file, loaded into ONNX Runtime and checked against the patches that it will get."""

import os
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from mirex_sim.errors import FormatError, MirexError
from mirex_sim.features.models.mel import BANDS
from mirex_sim.plugins.digests import file_digest

_FATAL_ONLY = 4  # of ONNX Runtime's own log; its errors reach us as exceptions


def onnx_runtime() -> ModuleType:
    """ONNX Runtime, with its telemetry off. The package imports it nowhere else."""
    # It reads this as it starts. The call below comes too late for that, and is for a program
    # that had started it before us.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    try:
        import onnxruntime
    except ImportError as error:
        raise MirexError(f"a neural model needs the package onnxruntime: {error}") from error
    onnxruntime.disable_telemetry_events()
    return onnxruntime


class Network:
    """One input and one output of a model, run on one thread.

    A patch is (length, *`cells`): cells are (96,) for mel bands and () for a waveform. The
    model's input has that shape, after a batch axis if it likes, and any axes of size 1 between.
    `length` may be None if the model fixes it, and `output` if the model has only one.
    """

    def __init__(
        self, path: Path, cells: tuple[int, ...], length: int | None, output: str | None
    ) -> None:
        self.path = path
        self._session = _session(path)
        inputs = self._session.get_inputs()
        if len(inputs) != 1 or inputs[0].type != "tensor(float)":
            raise self._fault("the model must have one input, of float32")
        outputs = [end.name for end in self._session.get_outputs()]
        if output is None and len(outputs) > 1:
            raise self._fault(
                "the model has several outputs, so the setting 'output' must name one"
            )
        if output is not None and output not in outputs:
            raise self._fault(f"the model has no output {output!r}")
        self._input, self._output = inputs[0].name, output or outputs[0]
        # An axis of any size has a name or nothing in place of a number.
        sizes = [size if isinstance(size, int) else None for size in inputs[0].shape]
        self._shape = self._input_shape(sizes, cells, length)
        self._batch = self._shape[0] if len(sizes) > 1 + len(cells) else 1
        self.patch_shape = self._shape[-1 - len(cells) :]

    def embed(self, patches: np.ndarray) -> np.ndarray:
        """(patches, values) for (patches, length, *cells).

        The values are the output's last axis that is longer than 1. Others, such as time, are
        averaged.
        """
        rows = []
        for start in range(0, len(patches), self._batch):
            # A model with a fixed batch size gets the last batch filled with repeats.
            batch = np.resize(patches[start : start + self._batch], self._shape)
            try:
                (result,) = self._session.run([self._output], {self._input: batch})
            except Exception as error:  # ONNX Runtime's errors have no class in common
                raise self._fault(f"the model fails on input of {self._shape}: {error}") from error
            if not isinstance(result, np.ndarray) or result.dtype.kind != "f" or not result.size:
                raise self._fault(f"the output {self._output!r} is no array of floats")
            if self._batch > 1 and (result.ndim < 2 or len(result) != self._batch):
                raise self._fault(f"the output {self._output!r} has no row for each patch")
            axes = result.shape[1:] if self._batch > 1 else result.shape
            values = next((size for size in axes[::-1] if size > 1), 1)
            rows.append(result.reshape(self._batch, -1, values))
        return np.concatenate(rows)[: len(patches)].mean(axis=1, dtype=np.float32)

    def _input_shape(
        self, sizes: list[int | None], cells: tuple[int, ...], length: int | None
    ) -> tuple[int, ...]:
        leading, trailing = sizes[: -1 - len(cells)], sizes[-1 - len(cells) :]
        length = length or (trailing[0] if trailing else None)
        fits = len(trailing) == 1 + len(cells) and all(
            size in (None, wanted) for size, wanted in zip(trailing, (length, *cells), strict=True)
        )
        # Free axes would let a model for waveforms take bands as a batch, and the reverse.
        is_other_kind = sizes[1:] == [None] if cells else sizes[-1:] == [BANDS]
        if not fits or is_other_kind or not {*leading[1:]} <= {None, 1}:
            shape = ", ".join(map(str, ("batch", length or "patch_length", *cells)))
            raise self._fault(
                f"the settings 'input' and 'patch_length' give patches of ({shape}), "
                "which do not fit the model"
            )
        if length is None:
            raise self._fault("the model takes any length, so the setting 'patch_length' is needed")
        return (*(size or 1 for size in leading), length, *cells)

    def _fault(self, cause: str) -> FormatError:
        inputs, outputs = (
            ", ".join(f"{end.name!r} {_described(end)}" for end in ends)
            for ends in (self._session.get_inputs(), self._session.get_outputs())
        )
        return FormatError(self.path, f"{cause}. Its inputs: {inputs}. Its outputs: {outputs}")


def model_digest(path: Path) -> str:
    """The SHA-256 of a model's file, and of the files beside it in which it keeps its weights."""
    import onnx

    graph = onnx.load(path, format="protobuf", load_external_data=False).graph
    constants = [attribute.t for node in graph.node for attribute in node.attribute]
    entries = [
        entry for tensor in (*graph.initializer, *constants) for entry in tensor.external_data
    ]
    beside = sorted({entry.value for entry in entries if entry.key == "location"})
    return "+".join(map(file_digest, (path, *(path.parent / name for name in beside))))


def _session(path: Path) -> Any:
    if not path.is_file():
        raise FormatError(path, "no such model file")
    runtime = onnx_runtime()
    options = runtime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = _FATAL_ONLY
    try:
        return runtime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors have no class in common
        raise FormatError(path, f"not an ONNX model that can be run: {error}") from error


def _described(end: Any) -> str:
    kind = end.type.removeprefix("tensor").strip("()")
    return f"({', '.join(str(size or '?') for size in end.shape)}) of {kind}"
