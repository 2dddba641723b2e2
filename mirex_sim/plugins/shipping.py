"""Taking plug-ins to workers, which may have neither their files nor the notebook.

A cluster's worker outlives a job, so at each new one it drops the user's code that is out of date.
"""

import functools
import importlib
import io
import os
import pickle
import sys
import threading
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

from mirex_sim.plugins import packages
from mirex_sim.plugins.method import Method, PluginError, blaming
from mirex_sim.plugins.modules import Source, add_folder, source_of

_CACHED_FUNCTION = type(functools.cache(len))
_NOT_FILES = (packages.OUR_PACKAGE, "__main__")

_job = os.urandom(8)  # the one that this process is working for
_started_here = {_job}
_met: set[tuple[bytes, object]] = set()  # each job's needs that this worker has seen to
_ONE_AT_A_TIME = threading.RLock()  # a parcel may hold another


def start_job() -> None:
    """From now on, parcels ask for the user's code as it is now. Later edits do not reach them."""
    _work_for(os.urandom(8))
    _started_here.add(_job)


def _work_for(job: bytes) -> None:
    global _job
    if job != _job:
        _job = job
        _versions.cache_clear()


class Parcel:
    """A base for a task's argument that may hold plug-ins: it is pickled with what they need."""

    def __reduce__(self) -> tuple[Any, ...]:
        import cloudpickle

        sources, names = dict[Source, None](), set[str]()

        class Pickler(cloudpickle.Pickler):
            def reducer_override(self, item: Any) -> Any:
                if isinstance(item, CodeType):
                    names.update(filter(packages.is_users, packages.imports(item)))
                elif isinstance(item, ModuleType):
                    note(item.__name__.partition(".")[0], item)
                elif isinstance(item, type | FunctionType | _CACHED_FUNCTION):
                    note(packages.package_of(item), item)
                # It would be pickled by name, which a worker cannot find in a notebook.
                if isinstance(item, _CACHED_FUNCTION) and item.__module__ == "__main__":
                    return functools.cache, (item.__wrapped__,)
                return super().reducer_override(item)

        def note(package: str, item: object) -> None:
            is_method = isinstance(item, type) and issubclass(item, Method)
            if source := source_of(package):
                sources[source] = None
                names.update(source.packages())
            elif packages.is_users(package) or (is_method and package not in _NOT_FILES):
                names.add(package)

        with blaming("a plug-in", "to be pickled for the workers; open resources in `set_up`"):
            Pickler(buffer := io.BytesIO()).dump(vars(self))
        versions = {key: x for name in names for key, x in _versions(name).items()}
        folders = [packages.folder_of(name) for name in versions if packages.is_users(name)]
        needs = _Needs(_job, list(sources), folders, versions, packages.reassigned(versions))
        return _Sealed, (type(self), list(vars(self)), needs, buffer.getvalue())


class _Needs(NamedTuple):
    job: bytes
    sources: list[Source]
    folders: list[str]  # those that hold the packages
    versions: dict[str, str]  # of the user's packages
    reassigned: dict[tuple[str, str], object]

    def meet(self) -> None:
        """Give this worker the code that the job has, or say why it cannot have it."""
        if self.job in _started_here:  # this is the job's own process, or a fork of it
            return
        _work_for(self.job)
        unseen = {name: x for name, x in self.versions.items() if (self.job, name) not in _met}
        if unseen:
            importlib.invalidate_caches()
            for folder in self.folders:
                add_folder(folder)
        here = packages.versions(unseen)
        if others := [name for name, version in unseen.items() if here[name] != version]:
            raise PluginError(
                f"a worker lacks `{min(others)}`, which a plug-in needs, or has another version of "
                "it; give the workers the same files, and do not edit them as a job starts"
            )
        packages.forget_outdated(unseen)
        _met.update((self.job, name) for name in unseen)
        for source in self.sources:
            # It may read files as it runs.
            source.module(anew=(self.job, source) not in _met)
            _met.add((self.job, source))

    def check_constants(self) -> None:
        """Refuse to compute with another value than the one that the user's process holds."""
        for (module, name), value in self.reassigned.items():
            if (own := getattr(sys.modules.get(module), name, value)) != value:
                raise PluginError(
                    f"{module}.{name} is {value!r} in your program, but {own!r} in its file, which "
                    "the workers import; reload the module, or make this a setting"
                )


class _Sealed:
    """A parcel on its way. It becomes the parcel when a task first uses it, so that a fault is the
    task's error, and a cluster's scheduler never runs a plug-in."""

    def __init__(
        self, kind: type[Parcel], fields: list[str], needs: _Needs, contents: bytes
    ) -> None:
        self._sealed = kind, fields, needs, contents

    def __reduce__(self) -> tuple[Any, ...]:
        with _ONE_AT_A_TIME:  # another thread may be opening it
            return (_Sealed, self._sealed) if type(self) is _Sealed else self.__reduce__()

    def __getattr__(self, name: str) -> Any:
        with _ONE_AT_A_TIME:
            if type(self) is _Sealed:
                kind, fields, needs, contents = self._sealed
                if name not in fields and not hasattr(kind, name):
                    raise AttributeError(name)
                with blaming("a plug-in", "to load in a worker"):
                    needs.meet()
                    vars(self).update(pickle.loads(contents))
                    needs.check_constants()
                del self._sealed
                object.__setattr__(self, "__class__", kind)
        return getattr(self, name)


@functools.cache
def _versions(package: str) -> dict[str, str]:
    return packages.versions([package])
