"""Audio music similarity for MIREX.

The names below load on first use, so that a command pays only for the libraries that it needs.
"""

import importlib
from typing import Any

__version__ = "1.0.0"

_MODULES = {
    "Execution": "extraction.collection",
    "Index": "jobs.search",
    "MirexError": "errors",
    "compare": "evaluation",
    "distance_matrix": "jobs.pipeline",
    "evaluate": "evaluation",
    "extract": "jobs.pipeline",
    "load_system": "systems.loader",
    "mutual_proximity": "distances.proximity",
    "read_labels": "formats.labels",
    "read_matrix": "formats.matrices",
    "rescale": "jobs.pipeline",
    "run": "jobs.pipeline",
    "tune": "jobs.tuning",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
