"""Loading a plug-in that a call names: a Python file, or a module."""

import importlib
import importlib.util
import inspect
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import xxhash

from mirex_sim.plugins.method import Method, PluginError, blaming

_PREFIX = "mirex_sim_plugin_"


class Source(NamedTuple):
    """A file's code as it was when it was loaded. Workers run this, not what the file holds now."""

    path: str
    code: bytes

    def module(self) -> ModuleType:
        """Run it, once in each process."""
        name = _PREFIX + xxhash.xxh3_64_hexdigest(self.code)
        if name not in sys.modules:
            # For the modules beside it. It comes last, so that none of them hides a library.
            if (folder := os.path.dirname(self.path)) not in sys.path:
                sys.path.append(folder)
            module = sys.modules[name] = ModuleType(name)
            vars(module).update(__file__=self.path, __plugin_source__=self)
            try:
                with blaming(f"the plug-in {self.path}", "to load"):
                    exec(compile(self.code, self.path, "exec"), vars(module))
            except BaseException:
                del sys.modules[name]
                raise
        return sys.modules[name]


def loaded_sources() -> list[Source]:
    """The files that this process has loaded as plug-ins."""
    modules = (module for name, module in list(sys.modules.items()) if name.startswith(_PREFIX))
    return [module.__plugin_source__ for module in modules]


def offered_by(plugins: Iterable[object]) -> list[object]:
    """The methods and functions of files, modules and module names. Other objects pass through."""
    offered = []
    for plugin in plugins:
        if isinstance(plugin, str | os.PathLike):
            plugin = _load(os.fspath(plugin))
        offered += _public_members(plugin) if isinstance(plugin, ModuleType) else [plugin]
    return offered


def _load(name: str) -> ModuleType:
    is_module = all(map(str.isidentifier, name.split("."))) and not name.endswith(".py")
    path = Path(f"{name}.py" if is_module else name)
    if not is_module or path.is_file():
        try:
            return Source(os.path.abspath(path), path.read_bytes()).module()
        except OSError as error:
            raise PluginError(f"{name}: the plug-in cannot be read: {error.strerror}") from error
    if os.path.isdir(name.partition(".")[0]) and os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    with blaming(f"the plug-in {name}", "to load"):
        return importlib.import_module(name)


def _public_members(module: ModuleType) -> list[object]:
    def is_offered(member: object) -> bool:
        home = str(getattr(member, "__module__", "")).partition(".")[0]
        if isinstance(member, type):
            return issubclass(member, Method) and home != "mirex_sim"
        return inspect.isroutine(member) and home == module.__name__.partition(".")[0]

    return [x for name, x in vars(module).items() if not name.startswith("_") and is_offered(x)]
