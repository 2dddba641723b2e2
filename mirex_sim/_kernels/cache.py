"""Numba's cache on disk, made to notice edits outside a kernel's own file, and to load quickly.

Numba has no public way to do either, so this module alone extends its cache class. `setup.cfg` caps
Numba's version, and `tests/test_kernels.py` shows whether a newer one still works.
"""

import inspect
import pickle
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

import numba
import numpy as np
import xxhash
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys

# These reach a kernel without its naming them: the compiler's options, and operators on lanes.
_FOUNDATIONS = [Path(__file__).with_name(name).read_bytes() for name in ("__init__.py", "lanes.py")]


def cached(dispatcher: Any) -> Any:
    """Keep a Numba function's code beside its source or, if that is read-only, per user."""
    with suppress(RuntimeError):  # neither is writable, and NUMBA_CACHE_DIR names no other place
        dispatcher._cache = _Cache(dispatcher.py_func)
    return dispatcher


class _Cache(FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        self._choose_file(sig, target_context.codegen())
        # Cached code needs only this. Numba would import its whole compiler, and SciPy's BLAS.
        rtsys.initialize(target_context)
        try:
            return self._load_overload(sig, target_context)
        except (OSError, EOFError, pickle.UnpicklingError):  # cut short, as by a crash
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        self._choose_file(sig, data.codegen)
        with suppress(OSError):  # a full disk need only cost the next run some time
            super().save_overload(sig, data)

    def _choose_file(self, sig: Any, codegen: Any) -> None:
        """Name the file by all that its code depends on.

        Numba numbers a function's files, so two processes that compile at once, for different
        types or processors, can each take the same number.
        """
        function = self._py_func
        target = f"{self._index_key(sig, codegen)} {sys.version_info[:2]} {numba.__version__}"
        parts = [target.encode(), *_FOUNDATIONS, *_ingredients(function, set())]
        digest = xxhash.xxh3_64_hexdigest(b"\0".join(parts))
        name = f"{Path(inspect.getfile(function)).stem}.{function.__name__}-{digest}"
        self._cache_file = IndexDataCacheFile(self.cache_path, name, source_stamp=None)


def _ingredients(value: Any, seen: set[FunctionType]) -> Iterator[bytes]:
    """What compiling bakes in: a constant's value, or a function's code and all that it uses."""
    if isinstance(value, np.ndarray):
        yield f"{value.dtype} {value.shape}".encode() + value.tobytes()
    elif isinstance(value, int | float | str | bytes | np.generic | type):
        yield repr(value).encode()
    elif isinstance(value, tuple | list):
        for item in value:
            yield from _ingredients(item, seen)
    elif isinstance(value, CodeType):
        yield value.co_code
        yield from _ingredients((value.co_names, value.co_consts), seen)
    elif isinstance(function := inspect.unwrap(value), FunctionType) and function not in seen:
        seen.add(function)
        yield from _ingredients((function.__code__, function.__defaults__, _used(function)), seen)


def _used(function: FunctionType) -> list[Any]:
    """The globals that a function names, also through a module of its own package."""
    names, package = list(_names(function.__code__)), function.__module__.partition(".")[0]
    used = [function.__globals__.get(name) for name in names]
    modules = [x for x in used if inspect.ismodule(x) and x.__name__.partition(".")[0] == package]
    return used + [vars(module).get(name) for module in modules for name in names]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in filter(inspect.iscode, code.co_consts):
        yield from _names(inner)
