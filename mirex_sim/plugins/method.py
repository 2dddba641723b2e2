"""The base of features, distances and rescalers: a named method with settings."""

import dataclasses
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, ClassVar, dataclass_transform, get_type_hints

import msgspec

from mirex_sim.errors import MirexError


class PluginError(MirexError):
    """A feature, distance or rescaler that cannot be loaded, raises, or returns bad values."""


@dataclass_transform(frozen_default=True)
@dataclasses.dataclass(frozen=True)
class Method:
    """Each subclass is a frozen dataclass, whose annotated fields are its settings.

    Attributes:
        revision: For the package's own methods: raised when the results change, so that stored ones
            are not served. A plug-in's code is hashed instead.
    """

    revision: ClassVar[int] = 1

    def __init_subclass__(cls, frozen: bool = True) -> None:
        if not frozen:
            raise TypeError(f"{cls.__name__} must be frozen: its settings identify its results")
        dataclasses.dataclass(frozen=True)(cls)

    @classmethod
    def method_name(cls) -> str:
        """What a system file calls it: `MeanSpectrum` is `mean_spectrum`."""
        return snake_case(cls.__name__)

    @classmethod
    def checked_settings(cls, settings: Mapping[str, Any]) -> dict[str, Any]:
        """Settings from a file, as the types and within the limits that the annotations state."""
        known = {field.name.lower(): field.name for field in dataclasses.fields(cls)}
        checked = {}
        for key, value in settings.items():
            if (name := key if key in known.values() else known.get(key.lower())) is None:
                choice = f"choose from {', '.join(known.values())}" if known else "it takes none"
                raise MirexError(f"{cls.method_name()} has no setting `{key}`; {choice}")
            try:
                hint = get_type_hints(cls, include_extras=True)[name]
                # Not strict: YAML reads 1e-3, and any number in quotes, as text.
                checked[name] = msgspec.convert(value, hint, strict=False)
            except msgspec.ValidationError as error:
                raise MirexError(f"{cls.method_name()}: {error} - at `{name}`") from error
        return checked

    def settings(self, *, defaults: bool = True) -> dict[str, Any]:
        """The settings by name. With `defaults=False`, only those that differ from the default."""
        return {
            field.name: getattr(self, field.name)
            for field in dataclasses.fields(self)
            if defaults or repr(getattr(self, field.name)) != repr(field.default)
        }

    def __getstate__(self) -> dict[str, Any]:
        # What a feature has set up belongs to one process.
        return {name: value for name, value in vars(self).items() if name != "prepared"}


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


@contextmanager
def blaming(culprit: str, occasion: str = "") -> Iterator[None]:
    """Turn what a method raises by accident into an error that names it and the line."""
    try:
        yield
    except (MirexError, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        import traceback

        # The first frames are this one and our call.
        frames = traceback.extract_tb(error.__traceback__)[2:]
        own = [frame for frame in frames if not frame.filename.startswith("<frozen")]
        place = f" ({own[0].filename}, line {own[0].lineno})" if own else ""
        what = " ".join(filter(None, [culprit, "failed", occasion]))
        raise PluginError(f"{what}: {type(error).__name__}: {error}{place}") from error
