"""System files: YAML in, checked, and out again."""

import os
from pathlib import Path
from typing import Any

import msgspec
import yaml

from mirex_sim.errors import FormatError, MirexError
from mirex_sim.features import feature_names
from mirex_sim.formats.files import StrPath, read_lines
from mirex_sim.formats.lists import locate
from mirex_sim.systems import Component, System

MAX_CHARACTERS = 65_536

_PACKAGED = Path(__file__).parent


def packaged_systems() -> list[str]:
    return sorted(path.stem for path in _PACKAGED.glob("*.yaml"))


def system_path(source: StrPath) -> Path:
    """Where the packaged system of this name is, or else the file."""
    if (name := os.fspath(source).lower()) in packaged_systems():
        return _PACKAGED / f"{name}.yaml"
    if not os.path.exists(source):
        raise MirexError(f"{source}: neither a file nor one of {', '.join(packaged_systems())}")
    return Path(source)


def load_system(source: System | StrPath = "ensemble", *, mp: bool | None = None) -> System:
    """A packaged system, or the one in a YAML file. `mp` overrides what it says."""
    system = source if isinstance(source, System) else _read(system_path(source))
    return system if mp is None else msgspec.structs.replace(system, mp=mp)


def to_yaml(system: System) -> str:
    fields = msgspec.to_builtins(system)
    fields["components"] = [
        {key: value for key, value in component.items() if value or key == "weight"}
        for component in fields["components"]
    ]
    return yaml.safe_dump(fields, sort_keys=False, allow_unicode=True)


class _Loader(yaml.SafeLoader):
    """Words in any letter case, and no key twice: PyYAML would let the last win in silence."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = {}
        for key_node, value_node in node.value:
            key = self.construct_scalar(key_node).lower().replace("standardize", "standardise")
            if key in mapping:
                raise yaml.MarkedYAMLError(None, None, f"`{key}` is repeated", key_node.start_mark)
            value = self.construct_object(value_node, deep)
            is_word = key in ("feature", "distance", "scaling") and isinstance(value, str)
            mapping[key] = value.lower() if is_word else value
        return mapping


def _parse(path: Path) -> Any:
    text = ""
    for _, line in read_lines(path):
        text += line + "\n"
        if len(text) > MAX_CHARACTERS:
            raise FormatError(path, f"a system file may have {MAX_CHARACTERS:,} characters at most")
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line_number = error.problem_mark.line + 1 if error.problem_mark else None
        raise FormatError(path, f"not valid YAML: {error.problem}", line_number) from error
    # PyYAML lets through whatever a tag's constructor raises, and recurses on nesting.
    except Exception as error:
        raise FormatError(path, f"not valid YAML: {error}") from error


def _read(path: Path) -> System:
    fields = _parse(path)
    if not isinstance(fields, dict):
        raise FormatError(path, "expected keys such as `name` and `components`")
    fields["name"] = str(name) if isinstance(name := fields.get("name", path.stem), int) else name
    try:
        # Not strict: YAML reads 1e-3, and any number in quotes, as text.
        system = msgspec.convert(fields, System, strict=False)
    except msgspec.ValidationError as error:
        raise FormatError(path, str(error).replace("`$.", "`")) from error
    if not any(component.weight for component in system.components):
        raise FormatError(path, "every `weight` is 0")
    components = []
    for index, component in enumerate(system.components):
        if fault := _fault(component):
            raise FormatError(path, f"{fault} - at `components[{index}]`")
        if component.embeddings:
            located = locate(component.embeddings, os.fspath(path.parent), "")
            component = msgspec.structs.replace(component, embeddings=located)
        components.append(component)
    return msgspec.structs.replace(system, components=tuple(components))


def _fault(component: Component) -> str | None:
    if bool(component.feature) == bool(component.embeddings):
        return "Expected either `feature` or `embeddings`"
    if component.embeddings and component.settings:
        return "`embeddings` take no `settings`"
    if component.feature and component.feature not in feature_names():
        return f"Unknown `feature` {component.feature!r}; choose from {', '.join(feature_names())}"
    try:
        is_gaussian = bool(component.feature) and component.extractor().is_gaussian
    except msgspec.ValidationError as error:
        return f"In `settings`: {error}".replace("`$.", "`")
    if is_gaussian != (component.distance == "js"):
        return f"`distance` must be {'js' if is_gaussian else 'l1, l2 or cosine'} for this one"
    if is_gaussian and component.standardise:
        return "`standardise` does not apply to a Gaussian"
    return None
