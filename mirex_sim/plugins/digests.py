"""Telling one version of a plug-in's code from another, so that stored results are never stale.

The digest covers the method's classes and functions as they are in memory, all that they refer to
by name, and the files of the user's packages that they import. Libraries count by their versions.
"""

import copyreg
import functools
import hashlib
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path, PurePath
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
import xxhash

from mirex_sim.errors import FormatError
from mirex_sim.formats.files import StrPath
from mirex_sim.plugins import packages
from mirex_sim.plugins.method import Method, blaming
from mirex_sim.plugins.modules import source_of
from mirex_sim.plugins.packages import OUR_PACKAGE, package_of

# What Python keeps on a class besides the author's definitions.
_BOOKKEEPING = (
    *("__dataclass_fields__", "__dataclass_params__", "__annotations__", "__slotnames__"),
    *("__module__", "__firstlineno__", "__doc__"),
)
# These reach a global by a name that is only text.
_LOOK_UPS = {"globals", "eval"}


def code_digest(method: Method) -> str:
    """A hash of a plug-in's code and settings. It is empty for the package's own methods."""
    code = getattr(method, "function", type(method))  # a distance may wrap a plain function
    if (home := package_of(code)) == OUR_PACKAGE:
        return ""
    with blaming(f"the plug-in {method.method_name()}", "to be hashed"):
        walk = _Walk(home)
        in_memory = walk.digest(method)
        return _hash([in_memory, ascii(sorted(packages.versions(walk.packages).items()))])


def file_digest(path: StrPath) -> str:
    """The SHA-256 of a file, as `sha256sum` prints it, or one of all the files in a folder."""
    try:
        if Path(path).is_dir():
            listing = [(entry.name, file_digest(entry)) for entry in sorted(Path(path).iterdir())]
            return hashlib.sha256(ascii(listing).encode()).hexdigest()
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise FormatError(path, f"cannot be read: {error.strerror}") from error


def _hash(pieces: Iterable[str]) -> str:
    return xxhash.xxh3_64_hexdigest(" ".join(pieces).encode())


class _Walk:
    """Hashes objects by what they hold, and notes the user's `packages` that it comes upon."""

    def __init__(self, home: str) -> None:
        self.packages: set[str] = set()
        self._home = home  # the plug-in's own package counts as the user's, even if installed
        self._known: dict[int, tuple[object, str]] = {}  # holding an object keeps its id its own
        self._is_users = functools.cache(packages.is_users)

    def digest(self, item: Any) -> str:
        if item is None or isinstance(item, str | int | float | complex | PurePath):
            return ascii(item)
        if isinstance(item, bytes):
            return xxhash.xxh3_64_hexdigest(item)
        if id(item) not in self._known:
            kind = type(item).__qualname__
            name = item.__qualname__ if isinstance(item, type | FunctionType) else kind
            self._known[id(item)] = item, name  # for what refers back to it
            parts = [self.digest(part) for part in self._contents(item)]
            is_unordered = isinstance(item, set | frozenset)
            self._known[id(item)] = item, _hash([kind, *(sorted(parts) if is_unordered else parts)])
        return self._known[id(item)][1]

    def _contents(self, item: Any) -> Iterator[object]:
        if type(item) in (list, tuple, set, frozenset):
            yield from item
        elif type(item) is dict:
            yield from (part for pair in item.items() for part in pair)
        elif isinstance(item, np.ndarray | np.generic):
            yield from (item.shape, str(item.dtype))
            yield item.tolist() if item.dtype.hasobject else item.tobytes()
        elif isinstance(item, CodeType):
            yield from (item.co_code, item.co_exceptiontable, item.co_consts)
            yield from (item.co_names, item.co_varnames, item.co_argcount)
            yield from map(self._version, sorted(packages.imports(item)))
        elif isinstance(item, ModuleType):
            yield from self._module_contents(item)
        elif isinstance(item, type | FunctionType):
            yield from self._definition(item)
        elif isinstance(item, property | functools.cached_property | classmethod | staticmethod):
            yield from (getattr(item, name, None) for name in ("fget", "func", "__func__"))
        elif package_of(type(item)) != "logging":  # a logger leads to all the others
            yield from self._state(item)

    def _state(self, item: Any) -> Iterator[object]:
        yield type(item)
        if isinstance(item, Mapping):
            yield dict(item)
        if package_of(type(item)) in ("numba", "functools") and hasattr(item, "__wrapped__"):
            # The rest is what it has compiled or cached so far.
            yield from (item.__wrapped__, getattr(item, "targetoptions", {}).get("fastmath"))
            return
        yield getattr(item, "__func__", None)
        try:  # as pickle sees it
            reduce = copyreg.dispatch_table.get(type(item))
            state = reduce(item) if reduce else item.__reduce_ex__(4)
        except Exception:  # a loaded model, say, which cannot be pickled
            yield getattr(item, "__dict__", None)
            return
        if isinstance(state, str):  # the name of a function that is not written in Python
            yield from (state, self._version(package_of(item)))
        else:
            yield from (list(part) if isinstance(part, Iterator) else part for part in state[1:])

    def _definition(self, item: type | FunctionType) -> Iterator[object]:
        yield item.__qualname__
        module = sys.modules.get(item.__module__)
        yield module
        is_library = module is not None and not self._is_own(package_of(item))
        if isinstance(item, type):
            if not is_library:
                yield item.__bases__
                yield {name: x for name, x in vars(item).items() if name not in _BOOKKEEPING}
            return
        if not is_library or "<locals>" in item.__qualname__:  # it may hold a user's function
            with suppress(ValueError):  # a cell that is not yet filled
                yield [cell.cell_contents for cell in item.__closure__ or ()]
        if not is_library:
            yield from (item.__code__, item.__defaults__, item.__kwdefaults__, vars(item))
            yield [item.__globals__.get(name) for name in _global_names(item)]

    def _module_contents(self, module: ModuleType) -> Iterator[object]:
        package = module.__name__.partition(".")[0]
        yield from (module.__name__, self._version(package))
        if not self._is_own(package):
            if package != OUR_PACKAGE:
                yield str(vars(sys.modules.get(package, module)).get("__version__"))
        elif package != "__main__":  # of a script or notebook, only what is used counts
            if source := source_of(module.__name__):
                self.packages.update(source.packages())
            # Which submodules it has depends on what else has been imported; their files count.
            yield {
                name: value
                for name, value in vars(module).items()
                if not name.startswith("__") and not isinstance(value, ModuleType)
            }

    def _version(self, package: str) -> str | None:
        """A library's. The user's packages have theirs hashed at the end."""
        if self._is_users(package) or package == self._home:
            self.packages.add(package)
        elif package.isidentifier() and package not in (OUR_PACKAGE, *sys.stdlib_module_names):
            return _installed_version(package)
        return None

    def _is_own(self, package: str) -> bool:
        is_loose = package == "__main__" or source_of(package) is not None
        return is_loose or package == self._home or self._is_users(package)


def _global_names(function: FunctionType) -> list[str]:
    steps = packages.instructions(function.__code__)
    names = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    if names & _LOOK_UPS:
        names |= {name for name, x in function.__globals__.items() if isinstance(x, FunctionType)}
    return sorted(names)


@functools.cache
def _installed_version(package: str) -> str | None:
    from importlib.metadata import distributions  # slow, and only plug-ins need it

    return next((found.version for found in distributions(name=package)), None)
