"""The record beside a matrix: enough for a lab to repeat the run."""

import dataclasses
import json
import os
import platform
from datetime import UTC, datetime
from importlib import metadata
from typing import Any

import msgspec

import mirex_sim
from mirex_sim.extraction.analysis import digest
from mirex_sim.extraction.collection import Collection, Execution
from mirex_sim.systems import System

_LIBRARIES = ("essentia", "numpy", "scipy", "numba", "pyFFTW", "soundfile", "soxr", "av")


def record(
    call: dict[str, Any],
    system: System,
    execution: Execution,
    collection: Collection,
    seconds: dict[str, float],
) -> str:
    resolved = msgspec.to_builtins(system)
    for fields, component in zip(resolved["components"], system.components, strict=True):
        if component.feature:
            fields["settings"] = msgspec.to_builtins(component.extractor())
    usable = len(collection.identities)
    contents = {
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "versions": {
            "mirex-sim": mirex_sim.__version__,
            "python": platform.python_version(),
            **{name: _version(name) for name in _LIBRARIES},
        },
        "machine": f"{platform.system()} {platform.release()} {platform.machine()}",
        "call": {"folder": os.getcwd(), **call, **dataclasses.asdict(execution)},
        "system": resolved,
        "tracks": {
            "listed": len(collection.entries),
            "analysed": collection.analysed,
            "reused": usable - collection.analysed,
            "failed": len(collection.failures),
            "digest": f"{digest(collection.identities.data) % 2**64:016x}",
        },
        "seconds": {stage: round(spent, 3) for stage, spent in seconds.items()},
    }
    return json.dumps(contents, indent=2) + "\n"


def _version(name: str) -> str | None:
    return next((found.version for found in metadata.distributions(name=name)), None)
