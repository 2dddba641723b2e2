"""A campaign file's form: its keys, their defaults, and the files that ship with the package."""

import difflib
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec

from mirex_sim.errors import FormatError, MirexError
from mirex_sim.formats.files import StrPath
from mirex_sim.formats.yaml_files import read_yaml

_SHIPPED = Path(__file__).parent
_SIZE = re.compile(r"([0-9]+(?:\.[0-9]+)?) *([kmgt])(i?)b?", re.IGNORECASE)

_Seconds = Annotated[float, msgspec.Meta(gt=0)]
_Count = Annotated[int, msgspec.Meta(ge=1)]
_Command = Annotated[list[str], msgspec.Meta(min_length=1)]
_Settings = TypeVar("_Settings", bound=msgspec.Struct)


class Size(int):
    """A number of bytes, which a file gives with its unit."""


class CollectionSettings(msgspec.Struct, frozen=True):
    """A list of tracks, and the files of what is known about them."""

    list: str
    labels: str | None = None
    label_columns: str | None = None
    tags: str | None = None
    cliques: str | None = None
    triplets: str | None = None
    judgments: tuple[str, ...] = ()
    fine_scale: int | None = None
    published: str | None = None  # the collection's name among the past results


class Submission(msgspec.Struct, frozen=True):
    """A system: a program to call once or several times, or matrices that were made elsewhere."""

    team: str = ""
    abstract: str = ""
    command: _Command | None = None
    commands: list[_Command] = []
    matrices: dict[str, str] = {}  # by collection
    similarities: bool = False  # its matrices hold similarities, not distances
    watch: tuple[str, ...] = ()  # what the program reads, though its command does not name it
    timeout: _Seconds | None = None
    memory: Size | None = None

    @property
    def calls(self) -> list[list[str]]:
        """The argument lists, in order."""
        return [self.command] if self.command else self.commands


class Settings(msgspec.Struct, frozen=True):
    """All that a campaign file says."""

    title: str = "An evaluation of audio music similarity"
    abstract: str = ""
    timeout: _Seconds = 86_400
    memory: Size | None = None
    output: Size = Size(100_000_000)
    threads: _Count | None = None
    mirex_audio: bool = False
    k: tuple[_Count, ...] = (1, 5, 10, 20, 50)
    per_artist: bool = False
    differences: list[tuple[str, str]] = []  # submissions, before and after
    include: str | None = None
    collections: dict[str, CollectionSettings] = {}
    submissions: dict[str, Submission] = {}


def shipped_campaigns() -> list[str]:
    """The names of the campaign files that come with the package."""
    return sorted(path.stem for path in _SHIPPED.glob("*.yaml"))


def read_settings(source: StrPath) -> tuple[Settings, Path]:
    """A campaign file, or a shipped one by its name, and the folder that its paths start from."""
    name = os.fspath(source)
    if not os.path.isfile(name) and name.lower().removesuffix(".yaml") in shipped_campaigns():
        path, home = _shipped(name), Path.cwd()
    elif os.path.exists(name):
        path, home = Path(name), Path(name).absolute().parent
    else:
        raise MirexError(f"{name}: neither a file nor one of {', '.join(shipped_campaigns())}")
    try:
        fields = _fields(read_yaml(path, as_text=True), Settings, "the file")
        if included := fields.get("include"):
            base = _fields(read_yaml(_shipped(str(included)), as_text=True), Settings, "include")
            submissions = base["submissions"] | _named(fields, "submissions")
            fields = base | fields | {"submissions": submissions}
        parts: dict[str, Any] = {
            key: {
                name: _convert(entry, kind, f"{key}: {name}")
                for name, entry in _named(fields, key).items()
            }
            for key, kind in (("collections", CollectionSettings), ("submissions", Submission))
        }
        rest = {key: value for key, value in fields.items() if key not in parts}
        return msgspec.structs.replace(_convert(rest, Settings, "the file"), **parts), home
    except ValueError as error:
        raise FormatError(path, str(error)) from error


def collection_settings(name: str, entry: Mapping[str, Any]) -> CollectionSettings:
    """A collection that a caller gives with the keys of a campaign file."""
    plain = {key: os.fspath(v) if isinstance(v, os.PathLike) else v for key, v in entry.items()}
    try:
        return _convert(plain, CollectionSettings, f"collections: {name}")
    except ValueError as error:
        raise MirexError(str(error)) from error


def resolve(home: Path, typed: str) -> Path:
    """Where a path of a campaign file leads, given the folder that its paths start from."""
    return home / os.path.expanduser(typed)


def _shipped(name: str) -> Path:
    if (stem := name.lower().removesuffix(".yaml")) not in shipped_campaigns():
        raise ValueError(f"`include` takes one of {', '.join(shipped_campaigns())}, not {name!r}")
    return _SHIPPED / f"{stem}.yaml"


def _named(fields: dict[str, Any], key: str) -> dict[str, Any]:
    entries = fields.get(key, {})
    if not isinstance(entries, dict) or not all(isinstance(n, str) and n.strip() for n in entries):
        raise ValueError(f"under `{key}`, each entry is a name, a colon and its keys")
    return entries


def _fields(entry: Any, kind: type[msgspec.Struct], where: str) -> dict[str, Any]:
    """The keys that have a value, spelt as `kind` spells them."""
    known = kind.__struct_fields__
    if not isinstance(entry, dict):
        raise ValueError(f"{where}: expected keys, from {', '.join(known)}")
    fields = {}
    for typed, value in entry.items():
        key = re.sub("[- ]", "_", str(typed).lower())
        if key not in known:
            near = difflib.get_close_matches(key, known, 1)
            advice = f"did you mean `{near[0]}`?" if near else f"choose from {', '.join(known)}"
            raise ValueError(f"{where}: unknown key `{typed}`; {advice}")
        if key in fields:
            raise ValueError(f"{where}: `{key}` is repeated")
        fields[key] = value
    return {key: value for key, value in fields.items() if value is not None}


def _convert(entry: Any, kind: type[_Settings], where: str) -> _Settings:
    fields = _fields(entry, kind, where)
    try:
        tidy = {key: _as_meant(key, value) for key, value in fields.items()}
        return msgspec.convert(tidy, kind, strict=False, dec_hook=lambda _, text: _size(text))
    except (msgspec.ValidationError, ValueError) as error:
        raise ValueError(f"{where}: {error}".replace("`$.", "`")) from error


def _as_meant(key: str, value: Any) -> Any:
    """Other ways to write a value that can mean only one thing."""
    if key == "command":
        return _arguments(value)
    if key == "commands":
        return list(map(_arguments, value if isinstance(value, list) else [value]))
    if key in ("judgments", "watch") and isinstance(value, str):
        return [value]
    if key == "k" and isinstance(value, str):
        return value.replace(",", " ").split()
    if key == "label_columns" and isinstance(value, list):
        return ",".join(map(str, value))
    if key in ("mirex_audio", "per_artist", "similarities") and isinstance(value, str):
        return {"yes": True, "on": True, "no": False, "off": False}.get(value.lower(), value)
    return value


def _arguments(command: Any) -> list[Any]:
    if not isinstance(command, list):
        raise ValueError(
            'no shell reads a command, so each is a list: [./program, "{list}", "{out}"]'
        )
    # Without its quotes, {out} is a mapping to YAML.
    return [
        f"{{{min(word)}}}" if isinstance(word, dict) and [*word.values()] == [None] else word
        for word in command
    ]


def _size(text: Any) -> Size:
    if not (match := _SIZE.fullmatch(str(text).strip())) or not float(match[1]):
        raise ValueError(f"expected a size with its unit, such as 8 GB, not {text!r}")
    base = 1024 if match[3] else 1000
    return Size(float(match[1]) * base ** ("kmgt".index(match[2].lower()) + 1))
