"""From distance matrices and labels to figures. `reports` renders them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mirex_sim.evaluation.comparison import Comparison, compare
    from mirex_sim.evaluation.scoring import Evaluation, evaluate

__all__ = ["Comparison", "Evaluation", "compare", "evaluate"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `validation` starts without pandas and SciPy.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = "comparison" if name in ("Comparison", "compare") else "scoring"
    return getattr(import_module(f"{__name__}.{module}"), name)
