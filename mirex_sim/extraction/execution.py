"""How and where a job's work is done."""

from dataclasses import dataclass
from typing import Literal

from mirex_sim._runtime.executors import ClusterExecutor, Executor
from mirex_sim.errors import MirexError
from mirex_sim.extraction.analysis import Recipe
from mirex_sim.features import ListedFeature
from mirex_sim.features.frontend.clip import ENGINES
from mirex_sim.plugins import shipping
from mirex_sim.systems import System


@dataclass(frozen=True, kw_only=True)
class Execution:
    """How and where the work is done.

    Attributes:
        jobs: Workers, of one thread each. None means one for each core that the process may use.
        scheduler: The address of a Dask scheduler, whose cluster then does the work.
        engine: `framewise` has Essentia compute one frame at a time: a slow check of `batched`.
        timeout: The seconds that decoding one file may take.
    """

    jobs: int | None = None
    scheduler: str | None = None
    engine: Literal["batched", "framewise"] = "batched"
    timeout: int = 60

    def __post_init__(self) -> None:
        if self.engine not in ENGINES:
            raise MirexError(f"`engine` must be {' or '.join(ENGINES)}, not {self.engine!r}")
        if not isinstance(self.timeout, int) or self.timeout < 1:
            raise MirexError(f"`timeout` must be whole seconds from 1 up, not {self.timeout!r}")

    def executor(self) -> Executor:
        """What runs the tasks. It is a context manager."""
        shipping.start_job()
        return ClusterExecutor(self.scheduler) if self.scheduler else Executor(self.jobs)

    def recipe(self, system: System) -> Recipe:
        """The features that the system takes from audio."""
        features = (component.feature for component in system.components)
        analysed = (feature for feature in features if not isinstance(feature, ListedFeature))
        return Recipe(tuple(analysed), system.excerpt_seconds, self.engine)
