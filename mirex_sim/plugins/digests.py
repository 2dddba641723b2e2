"""Telling one version of a plug-in's code from another, so that stored results are never stale.

The digest covers the method's classes and functions as they are in memory, all that they refer to
by name, and the files of the user's modules that they import. Libraries count by their versions.
"""

import dis
import functools
import hashlib
import importlib.util
import site
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
import xxhash

from mirex_sim.errors import FormatError
from mirex_sim.plugins.method import Method

_PACKAGE = __name__.partition(".")[0]
_NOT_CODE = ("__dataclass_fields__", "__dataclass_params__", "__annotations__", "__slotnames__")


def code_digest(method: Method) -> str:
    """A hash of a plug-in's code and settings. It is empty for the package's own methods."""
    code = getattr(method, "function", type(method))  # a distance may wrap a plain function
    if (home := _package_of(code)) == _PACKAGE:
        return ""
    hasher = xxhash.xxh3_64()
    for piece in _Walk(home).pieces(method):
        hasher.update(piece if isinstance(piece, bytes) else ascii(piece).encode())
    return hasher.hexdigest()


def file_digest(path: str) -> str:
    """The SHA-256 of a file's contents."""
    try:
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise FormatError(path, f"cannot be read: {error.strerror}") from error


def _package_of(item: Any) -> str:
    return str(getattr(item, "__module__", "")).partition(".")[0]


class _Walk:
    def __init__(self, home: str) -> None:
        self._home = home  # the plug-in's own package counts as the user's, even if installed
        self._seen: dict[int, object] = {}  # holding each object keeps its id from being reused
        folders = [sysconfig.get_path("stdlib"), site.getusersitepackages()]
        self._library_folders = (*folders, *site.getsitepackages())

    def pieces(self, item: Any) -> Iterator[object]:
        if item is None or isinstance(item, str | bytes | int | float | complex | Path):
            yield repr(item)
        elif isinstance(item, np.ndarray | np.generic) and not item.dtype.hasobject:
            yield from (item.shape, item.dtype.str, item.tobytes())
        elif id(item) not in self._seen:
            self._seen[id(item)] = item
            for part in self._contents(item):
                yield from self.pieces(part)

    def _contents(self, item: Any) -> Iterator[object]:
        if isinstance(item, Mapping):
            yield from item.items()
        elif isinstance(item, list | tuple | np.ndarray):
            yield from item
        elif isinstance(item, set | frozenset):
            yield from sorted(item, key=repr)
        elif isinstance(item, CodeType):
            yield from (item.co_code, item.co_names, item.co_consts, *self._imported(item))
        elif isinstance(item, ModuleType):
            yield from self._module_contents(item)
        elif isinstance(item, type | FunctionType):
            yield from (item.__qualname__, module := sys.modules.get(item.__module__))
            if module is None or self._is_users(module.__name__, vars(module).get("__file__")):
                yield from self._definition(item)
        elif isinstance(item, property | functools.partial | functools.cached_property):
            yield from (getattr(item, name, None) for name in ("fget", "func", "args", "keywords"))
        elif hasattr(item, "__wrapped__") or hasattr(item, "__func__"):
            yield from (
                getattr(item, name, None) for name in ("__wrapped__", "__func__", "__self__")
            )
        else:
            yield from (type(item), getattr(item, "__name__", None))
            if _package_of(type(item)) != "logging":  # a logger leads to all the others
                with suppress(Exception):  # an open file, say, has no state to give
                    yield item.__reduce_ex__(4)[1:3]

    def _definition(self, item: type | FunctionType) -> Iterator[object]:
        if isinstance(item, type):
            yield item.__bases__
            yield {name: value for name, value in vars(item).items() if name not in _NOT_CODE}
            return
        yield from (item.__code__, item.__defaults__, item.__kwdefaults__)
        with suppress(ValueError):  # a cell that is not yet filled
            yield [cell.cell_contents for cell in item.__closure__ or ()]
        names = {x.argval for x in _instructions(item.__code__) if x.opname == "LOAD_GLOBAL"}
        yield [item.__globals__.get(name) for name in sorted(names)]

    def _module_contents(self, module: ModuleType) -> Iterator[object]:
        name, path = module.__name__, vars(module).get("__file__")
        if not self._is_users(name, path):
            if (package := name.partition(".")[0]) != _PACKAGE:
                yield str(vars(sys.modules.get(package, module)).get("__version__"))
        elif name != "__main__":  # of a script or notebook, only what is used counts
            yield from self._file_contents(path)
            yield {key: x for key, x in vars(module).items() if not key.startswith("__")}

    def _imported(self, code: CodeType) -> Iterator[object]:
        """The files that a function imports only when it runs."""
        for name in (x.argval for x in dis.get_instructions(code) if x.opname == "IMPORT_NAME"):
            with suppress(ImportError, ValueError):
                spec = importlib.util.find_spec(name.partition(".")[0])
                if spec and self._is_users(spec.name, spec.origin):
                    yield from self._file_contents(spec.origin)

    def _file_contents(self, path: str | None) -> Iterator[bytes]:
        if path is not None:
            folder = Path(path).parent
            is_package = (folder / "__init__.py").exists()
            for file in sorted(folder.rglob("*.py")) if is_package else [Path(path)]:
                with suppress(OSError):
                    yield file.read_bytes()

    def _is_users(self, module: str, path: str | None) -> bool:
        package = module.partition(".")[0]
        if package in (self._home, "__main__"):
            return True
        is_file = path is not None and Path(path).is_absolute()
        return package != _PACKAGE and is_file and not str(path).startswith(self._library_folders)


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)
