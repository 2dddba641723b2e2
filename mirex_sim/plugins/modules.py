"""Loading a plug-in that a call names: a Python file, or a module."""

import importlib
import importlib.util
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import xxhash

from mirex_sim.plugins import packages
from mirex_sim.plugins.method import Method, PluginError, blaming

_PREFIX = "mirex_sim_plugin_"


class Source(NamedTuple):
    """A file's code as it was when it was loaded. Workers run this, not what the file holds now."""

    path: str
    code: bytes

    def packages(self) -> set[str]:
        """The user's packages that it imports, such as the modules beside it."""
        return set(filter(packages.is_users, packages.imports_of_text(self.code)))

    def module(self, *, anew: bool = False) -> ModuleType:
        """Run it, unless this process has done so."""
        # The name is the same in any folder and process, as Numba's cache needs.
        name = _PREFIX + xxhash.xxh3_64_hexdigest(self.code)
        if anew or source_of(name) != self:
            module = sys.modules[name] = ModuleType(name)
            vars(module).update(__file__=self.path, __plugin_source__=self)
            try:
                with blaming(f"the plug-in {self.path}", "to load"):
                    exec(compile(self.code, self.path, "exec"), vars(module))
            except BaseException:
                del sys.modules[name]
                raise
        return sys.modules[name]


def source_of(module: str) -> Source | None:
    """The file that was loaded as a plug-in under this module name, if any."""
    return getattr(sys.modules.get(module), "__plugin_source__", None)


def add_folder(folder: str) -> None:
    """Let the modules in a folder be imported. They come last, so that none hides a library."""
    if folder not in sys.path:
        sys.path.append(folder)


def offered_by(plugins: Iterable[object]) -> list[object]:
    """The methods and functions of files, modules and module names. Other objects pass through."""
    offered = []
    for plugin in plugins:
        if isinstance(plugin, str | os.PathLike):
            plugin = _load(os.fspath(plugin))
        offered += _public_members(plugin) if isinstance(plugin, ModuleType) else [plugin]
    return offered


def _load(name: str) -> ModuleType:
    if os.path.isdir(name):  # a package, named as the shell completes it
        folder, name = os.path.split(os.path.abspath(name))
        add_folder(folder)
    is_module = all(map(str.isidentifier, name.split("."))) and not name.endswith(".py")
    path = Path(f"{name}.py" if is_module else name)
    if not is_module or path.is_file():
        try:
            source = Source(os.path.abspath(path), path.read_bytes())
        except OSError as error:
            raise PluginError(f"{name}: the plug-in cannot be read: {error.strerror}") from error
        add_folder(os.path.dirname(source.path))
        return source.module(anew=packages.forget_outdated(packages.versions(source.packages())))
    if os.path.isdir(package := name.partition(".")[0]):
        add_folder(os.getcwd())
    if packages.is_users(package):
        packages.forget_outdated(packages.versions([package]))
    with blaming(f"the plug-in {name}", "to load"):
        return importlib.import_module(name)


def _public_members(module: ModuleType) -> list[object]:
    def is_offered(member: object) -> bool:
        home = packages.package_of(member)
        if isinstance(member, type):
            return issubclass(member, Method) and home != packages.OUR_PACKAGE
        is_own = home == module.__name__.partition(".")[0] or packages.is_users(home)
        return callable(member) and is_own

    return [x for name, x in vars(module).items() if not name.startswith("_") and is_offered(x)]
