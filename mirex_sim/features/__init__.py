"""Samples to arrays. Each module here is one feature, which system files name by the module."""

import importlib
import pkgutil
from typing import TYPE_CHECKING, ClassVar

import msgspec
import numpy as np

if TYPE_CHECKING:
    from mirex_sim.features.frontend.clip import Clip


class Feature(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Module `some_name` defines the subclass `SomeName`, whose fields are its settings."""

    is_gaussian: ClassVar[bool] = False
    # Raise it when the feature's values change, so that stored ones are not served stale.
    revision: ClassVar[int] = 1

    def extract(self, clip: "Clip") -> np.ndarray:
        """One row of values, as long for every clip."""
        raise NotImplementedError


def feature_names() -> list[str]:
    return sorted(module.name for module in pkgutil.iter_modules(__path__) if not module.ispkg)


def feature_class(name: str) -> type[Feature]:
    module = importlib.import_module(f"{__name__}.{name}")
    return getattr(module, name.title().replace("_", ""))
