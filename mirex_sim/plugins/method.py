"""The base of features, distances and rescalers: a named method with settings."""

import dataclasses
import inspect
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar, Literal, dataclass_transform, get_args, get_origin, get_type_hints

import msgspec
import numpy as np

from mirex_sim.errors import MirexError


class PluginError(MirexError):
    """A feature, distance or rescaler that cannot be loaded, raises, or returns bad values."""


@dataclasses.dataclass(frozen=True)
class _Settings:
    """What makes `Method` a dataclass, which could not itself define `__setattr__`."""


@dataclass_transform(frozen_default=True)
class Method(_Settings):
    """Each subclass is a dataclass, whose annotated fields are its settings and cannot change.

    Attributes:
        revision: For the package's own methods: raised when the results change, so that stored ones
            are not served. A plug-in's code is hashed instead.
    """

    revision: ClassVar[int] = 1

    def __init_subclass__(cls, frozen: bool = True) -> None:
        if not frozen:
            raise TypeError(f"{cls.__name__} must be frozen: its settings identify its results")
        dataclasses.dataclass(frozen=True)(cls)
        # Ours are inherited, and the class may have the decorator as well.
        del cls.__setattr__, cls.__delattr__

    def __setattr__(self, name: str, value: object) -> None:
        if any(field.name == name for field in dataclasses.fields(self)):
            raise dataclasses.FrozenInstanceError(
                f"the setting `{name}` is fixed; `dataclasses.replace` makes a changed copy"
            )
        object.__setattr__(self, name, value)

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
            hint = cls._type_of(name)
            try:
                # Not strict: YAML reads 1e-3, and any number in quotes, as text.
                checked[name] = msgspec.convert(value, hint, strict=False, dec_hook=_as_instance)
            except TypeError:  # a type that msgspec cannot check, such as `Path | str`
                checked[name] = value
            except msgspec.ValidationError as error:
                words = get_args(hint) if get_origin(hint) is Literal else ()
                choice = f"; choose from {', '.join(map(str, words))}" if words else ""
                raise MirexError(f"{cls.method_name()}: {error}{choice} - at `{name}`") from error
        return checked

    @classmethod
    def _type_of(cls, setting: str) -> Any:
        # One at a time: another annotation may name what is imported only for type checkers.
        owner = next(base for base in cls.__mro__ if setting in inspect.get_annotations(base))
        annotations = {setting: inspect.get_annotations(owner)[setting]}
        alone = type("", (), {"__annotations__": annotations, "__module__": owner.__module__})
        try:
            return get_type_hints(alone, include_extras=True)[setting]
        except NameError:
            return Any

    def settings(self, *, defaults: bool = True) -> dict[str, Any]:
        """The settings by name. With `defaults=False`, only those that differ from the default."""
        return {
            field.name: getattr(self, field.name)
            for field in dataclasses.fields(self)
            if defaults or repr(getattr(self, field.name)) != repr(field.default)
        }


def _as_instance(kind: type, value: Any) -> Any:
    """A setting of a type that YAML does not have."""
    if kind is np.ndarray or get_origin(kind) is np.ndarray:
        return np.asarray(value)
    return Path(value) if kind is Path else value


def read_only(array: np.ndarray) -> np.ndarray:
    """A view through which a method cannot change what others get."""
    view = array.view()
    view.flags.writeable = False
    return view


def snake_case(name: str) -> str:
    """`LoudRMSLevel` becomes `loud_rms_level`."""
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
