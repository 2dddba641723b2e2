"""Finding a method by its name: among ours, a call's plug-ins, and installed packages."""

import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from mirex_sim.errors import MirexError
from mirex_sim.plugins.method import Method, PluginError, blaming, snake_case

M = TypeVar("M", bound=Method)


@dataclass(frozen=True)
class Registry(Generic[M]):
    """All methods of one kind. Installed packages add to it through `mirex_sim.KINDs`."""

    kind: str
    base: type[M]
    built_in: Mapping[str, str]  # each name's "module:Class", imported only when it is used
    wrap: Callable[[Callable[..., Any]], M] | None = None  # if a plain function will do

    def make(
        self, given: object, settings: Mapping[str, Any] = {}, offered: Sequence[object] = ()
    ) -> M:
        """An instance from a name, a class, an instance or, where that will do, a function.

        `offered` holds the classes, instances and functions of a call's plug-ins.
        """
        found = self._find(given, offered) if isinstance(given, str) else given
        if not self._accepts(found):
            raise MirexError(f"expected a {self.kind}, or the name of one, not {found!r}")
        with blaming(f"the {self.kind} {name_of(found)}", "to take its settings"):
            if isinstance(found, type) and issubclass(found, self.base):
                return found(**found.checked_settings(settings))
            if isinstance(found, self.base):
                # Numbers have limits. Other settings given in Python may be any objects.
                own = found.settings(defaults=False).items()
                found.checked_settings({key: x for key, x in own if type(x) in (int, float)})
                return replace(found, **found.checked_settings(settings)) if settings else found
        if settings:
            raise MirexError(f"the {self.kind} {name_of(found)} is a function, and has no settings")
        assert self.wrap and callable(found)
        return self.wrap(found)

    def _find(self, name: str, offered: Sequence[object]) -> object:
        wanted = _plain(name)
        ours = {_plain(name): target for name, target in self.built_in.items()}
        candidates = {id(item): item for item in offered if self._accepts(item)}.values()
        matches = [item for item in candidates if _plain(name_of(item)) == wanted]
        if len(matches) + (wanted in ours) > 1:
            raise PluginError(f"more than one {self.kind} is called {name}; rename the plug-in's")
        if wanted in ours or matches:
            return matches[0] if matches else pkgutil.resolve_name(ours[wanted])

        from importlib.metadata import entry_points  # slow, and most systems do without

        installed = entry_points(group=f"mirex_sim.{self.kind}s")
        for entry in installed:
            if wanted in (_plain(entry.name), snake_case(entry.attr or "")):
                with blaming(f"the {self.kind} {name}", f"to load from {entry.value}"):
                    return entry.load()
        names = sorted({*self.built_in, *map(name_of, candidates), *installed.names})
        raise MirexError(
            f"Unknown `{self.kind}` {name!r}; choose from {', '.join(names)}, "
            "or load the plug-in that has it with `plugin=`"
        )

    def _accepts(self, item: object) -> bool:
        if isinstance(item, type | Method):
            return issubclass(item if isinstance(item, type) else type(item), self.base)
        return self.wrap is not None and callable(item)


def name_of(item: Any) -> str:
    """What a system file calls a method, its class, or a function."""
    if hasattr(item, "method_name"):
        return item.method_name()
    return getattr(getattr(item, "func", item), "__name__", type(item).__name__)


def _plain(name: str) -> str:
    return name.lower().replace("-", "_")
