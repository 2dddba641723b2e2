"""The record beside a matrix: enough for a lab to repeat the run."""

import dataclasses
import json
import os
import platform
from datetime import UTC, datetime
from importlib import metadata
from typing import Any

import mirex_sim
from mirex_sim.extraction.analysis import digest, fingerprint
from mirex_sim.extraction.collection import Collection
from mirex_sim.extraction.execution import Execution
from mirex_sim.features.frontend.algorithms import essentia_version
from mirex_sim.neighbours.approximate import Recall
from mirex_sim.plugins.digests import code_digest
from mirex_sim.systems import System
from mirex_sim.systems.loader import to_fields

_LIBRARIES = ("numpy", "scipy", "numba", "soundfile", "soxr", "av", "onnxruntime", "faiss-cpu")


def describe_methods(system: System) -> dict[str, Any]:
    """The system and the hashes of its files and code. Ask at the start: they may be edited."""
    features = zip(system.labels, (each.feature for each in system.components), strict=True)
    fingerprints = {label: fingerprint(feature) for label, feature in features}
    code = {method.method_name(): code_digest(method) for method in system.methods}
    return {
        "system": to_fields(system, defaults=True),
        "fingerprints": {label: value for label, value in fingerprints.items() if value},
        "plugins": {name: value for name, value in code.items() if value},
    }


def record(
    call: dict[str, Any],
    methods: dict[str, Any],
    execution: Execution,
    collection: Collection,
    seconds: dict[str, float],
    recall: Recall | None,
) -> str:
    """The JSON text. `call` has the job's own arguments, and `seconds` each stage's time."""
    usable = len(collection.identities)
    contents = {
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "versions": {
            "mirex-sim": mirex_sim.__version__,
            "python": platform.python_version(),
            "essentia": essentia_version(),
            **{name: _version(name) for name in _LIBRARIES},
        },
        "machine": f"{platform.system()} {platform.release()} {platform.machine()}",
        "call": {"folder": os.getcwd(), **call, **dataclasses.asdict(execution)},
        **methods,
        "tracks": {
            "listed": len(collection.entries),
            "analysed": collection.analysed,
            "reused": usable - collection.analysed,
            "failed": len(collection.failures),
            "left_out": collection.entries.left_out,
            "digest": f"{digest(collection.identities.data) % 2**64:016x}",
        },
        "recall": recall and recall._asdict(),
        "seconds": {stage: round(spent, 3) for stage, spent in seconds.items()},
    }
    return json.dumps(contents, indent=2) + "\n"


def _version(name: str) -> str | None:
    return next((found.version for found in metadata.distributions(name=name)), None)
