"""Settings for the processes that are ours alone: the command and its workers."""

import atexit
import gc
import importlib
import sys
from contextlib import suppress


def collect_garbage_rarely() -> None:
    """Save half a second of searching the libraries' long-lived objects for garbage."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


def import_lean(*modules: str) -> None:
    """Import Numba's runtime, and `modules`, without their optional uses of SciPy and Dask.

    We need none of those uses, and importing them takes as long as analysing fifty clips.
    """
    hidden = {name: None for name in ("scipy", "dask") if name not in sys.modules}
    sys.modules.update(hidden)  # type: ignore[arg-type]  # None makes an import fail
    for module in ("numba.np.arraymath", *modules):
        with suppress(ImportError):  # it will be imported, or fail, where it is needed
            importlib.import_module(module)
    for name in hidden:
        del sys.modules[name]
    gc.freeze()  # loky collects garbage every second
