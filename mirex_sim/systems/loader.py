"""System files: YAML in, checked, and out again."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
import yaml
from msgspec import Meta

from mirex_sim.distances import DISTANCES
from mirex_sim.errors import FormatError, MirexError
from mirex_sim.features import FEATURES
from mirex_sim.formats.files import StrPath
from mirex_sim.formats.lists import locate
from mirex_sim.formats.yaml_files import read_yaml
from mirex_sim.plugins.method import Method
from mirex_sim.plugins.modules import offered_by
from mirex_sim.plugins.registry import M, Registry
from mirex_sim.rescaling import RESCALERS
from mirex_sim.systems import MAX_COMPONENTS, Component, System

_PACKAGED = Path(__file__).parent

# A method's name, or a mapping of `method` to its name and of each setting to its value.
_Choice = str | dict[str, Any]


class _ComponentFields(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    feature: str | None = None
    settings: dict[str, Any] = {}
    embeddings: str | None = None
    distance: _Choice
    standardise: bool = False
    rescaler: _Choice | None = None
    weight: float = 1.0


class _SystemFields(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    name: str | int | None = None
    mp: bool | None = None
    rescaler: _Choice | None = None
    scaling: str = "global"
    excerpt_seconds: float = 60.0
    components: Annotated[list[_ComponentFields], Meta(max_length=MAX_COMPONENTS)]


def packaged_systems() -> list[str]:
    """The names of the systems that come with the package."""
    return sorted(path.stem for path in _PACKAGED.glob("*.yaml"))


def system_path(source: StrPath) -> Path:
    """Where the packaged system of this name is, or else the file."""
    if (name := os.fspath(source).lower()) in packaged_systems():
        return _PACKAGED / f"{name}.yaml"
    if not os.path.exists(source):
        raise MirexError(f"{source}: neither a file nor one of {', '.join(packaged_systems())}")
    return Path(source)


def load_system(
    source: System | StrPath = "ensemble",
    *,
    mp: bool | None = None,
    only: str | Sequence[str] | None = None,
    plugin: object | Iterable[object] = (),
) -> System:
    """A packaged system, or the one in a YAML file.

    Args:
        source: A name such as `ensemble`, a file, or a system.
        mp: True makes Mutual Proximity the sum's rescaler, and False takes it away.
        only: The label of the one component to keep, or several.
        plugin: Where to find the methods that the file names besides ours and installed packages':
            a Python file, a module or its name, a class, an instance or a function, or a list
            of those. A system file alone never loads code.

    Example:
        >>> load_system("ensemble", mp=True, only="ssd").describe()
        'ensemble: ssd +MP [1 ssd(standardised l1); global scaling; 60 s excerpt]'
    """
    offered = offered_by(plugin if isinstance(plugin, list | tuple) else [plugin])
    system = source if isinstance(source, System) else _read(system_path(source), offered)
    if mp is not None and mp != system.mp:
        system = replace(system, rescaler=RESCALERS.make("mp") if mp else None)
    return system.only(only) if only else system


def to_fields(system: System, *, defaults: bool = False) -> dict[str, Any]:
    """What a system file would hold. With `defaults`, the settings left at them are given too."""

    def choice(method: Method) -> _Choice:
        settings = method.settings(defaults=defaults)
        return {"method": method.method_name(), **settings} if settings else method.method_name()

    def fields_of(component: Component) -> dict[str, Any]:
        fields = {
            "feature": component.feature.method_name(),
            "settings": component.feature.settings(defaults=defaults),
            "distance": choice(component.distance),
            "standardise": component.standardise,
            "rescaler": component.rescaler and choice(component.rescaler),
        }
        return {key: x for key, x in fields.items() if x or defaults} | {"weight": component.weight}

    other = None if system.mp else system.rescaler
    fields = {
        "name": system.name,
        **({"rescaler": choice(other)} if other else {"mp": system.mp}),
        "scaling": system.scaling,
        "excerpt_seconds": system.excerpt_seconds,
        "components": list(map(fields_of, system.components)),
    }
    return msgspec.to_builtins(fields, enc_hook=_as_builtin)


def to_yaml(system: System) -> str:
    """The text of a system file that loads as this system."""
    return yaml.safe_dump(to_fields(system), sort_keys=False, allow_unicode=True)


def _as_builtin(setting: Any) -> Any:
    """A setting given in Python may be an array, a path, a function, or any object."""
    if isinstance(setting, np.ndarray | np.generic):
        return setting.tolist()
    return getattr(setting, "__name__", None) or str(setting)


def _read(path: Path, offered: Sequence[object]) -> System:
    given = read_yaml(path)
    if not isinstance(given, dict):
        raise FormatError(path, "expected keys such as `name` and `components`")
    place = ""
    try:
        given = _lower_keys(given)
        if isinstance(listed := given.get("components"), list):
            given["components"] = [_lower_keys(x) if isinstance(x, dict) else x for x in listed]
        # Not strict: YAML reads 1e-3, and any number in quotes, as text.
        fields = msgspec.convert(given, _SystemFields, strict=False)
        components = []
        for index, component in enumerate(fields.components):
            place = f" - at `components[{index}]`"
            components.append(_component(component, os.fspath(path.parent), offered))
        place = ""
        rescaler = fields.rescaler or ("mp" if fields.mp else None)
        system = System(
            path.stem if fields.name is None else str(fields.name),
            components,
            rescaler=_method(RESCALERS, rescaler, offered) if rescaler else None,
            scaling=fields.scaling.lower(),
            excerpt_seconds=fields.excerpt_seconds,
        )
    except (msgspec.ValidationError, MirexError) as error:
        raise FormatError(path, str(error).replace("`$.", "`") + place) from error
    if fields.mp and not system.mp:
        raise FormatError(path, "the sum takes one rescaler: leave out `mp` or `rescaler`")
    return system


def _component(fields: _ComponentFields, folder: str, offered: Sequence[object]) -> Component:
    if bool(fields.feature) == bool(fields.embeddings):
        raise MirexError("Expected either `feature` or `embeddings`")
    if fields.embeddings and fields.settings:
        raise MirexError("`embeddings` take no `settings`")
    settings = {"file": fields.embeddings} if fields.embeddings else fields.settings
    feature = FEATURES.make(fields.feature or "embeddings", settings, offered)
    feature.check()
    paths = {name: locate(path, folder, "") for name, path in feature.files.items()}
    return Component(
        FEATURES.make(feature, paths),
        _method(DISTANCES, fields.distance, offered),
        weight=fields.weight,
        standardise=fields.standardise,
        rescaler=_method(RESCALERS, fields.rescaler, offered) if fields.rescaler else None,
    )


def _method(registry: Registry[M], choice: _Choice, offered: Sequence[object]) -> M:
    settings = {"method": choice} if isinstance(choice, str) else _lower_keys(choice)
    if not isinstance(name := settings.pop("method", None), str):
        raise MirexError(f"a `{registry.kind}` with settings needs `method`, its name")
    return registry.make(name, settings, offered)


def _lower_keys(mapping: dict[str, Any]) -> dict[str, Any]:
    lowered = {}
    for key, value in mapping.items():
        if (word := key.lower().replace("standardize", "standardise")) in lowered:
            raise MirexError(f"`{word}` is repeated")
        lowered[word] = value
    return lowered
