"""What a system learns from a collection: each rescaler's fit, and each component's scale."""

from dataclasses import dataclass, replace

import numpy as np

from mirex_sim.distances import require_symmetry
from mirex_sim.distances.scaling import pair_scale
from mirex_sim.neighbours.blocks import Block
from mirex_sim.neighbours.formula import Formula, Term
from mirex_sim.neighbours.space import Space, strip
from mirex_sim.plugins.method import blaming
from mirex_sim.rescaling import Rescaler
from mirex_sim.rescaling.fitting import Fit, fit_matrix, fit_rows, rescale_matrix
from mirex_sim.systems import System

# The sample whose pairs give a component its scale.
SCALING_TRACKS = 2048
_SYMMETRY_TRACKS = 64


@dataclass(frozen=True)
class Calibration:
    """A fit has a row for each track, and is None where there is no rescaler."""

    scales: np.ndarray  # (components,): the spread of each one's rescaled distances
    component_fits: tuple[np.ndarray | None, ...]
    sum_fit: np.ndarray | None = None  # also None until it has been fitted

    def formula(self, system: System) -> Formula:
        """The system's distance. Without `sum_fit`, it ends at the weighted sum."""
        fits = map(_fit, system.component_rescalers, self.component_fits)
        terms = map(Term, range(len(self.scales)), fits, system.weights / self.scales)
        return Formula(tuple(terms), _fit(system.rescaler, self.sum_fit))

    def to_arrays(self) -> dict[str, np.ndarray]:
        """For the store."""
        fits = {f"fit {at}": fit for at, fit in enumerate((*self.component_fits, self.sum_fit))}
        return {"scales": self.scales} | {key: x for key, x in fits.items() if x is not None}

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> "Calibration":
        """The reverse of `to_arrays`."""
        *fits, last = (arrays.get(f"fit {at}") for at in range(len(arrays["scales"]) + 1))
        return cls(arrays["scales"], tuple(fits), last)


def calibrate(space: Space) -> Calibration:
    """All of it, without holding more of the matrix than the rescalers' samples."""
    calibration, rescaler = calibrate_components(space), space.system.rescaler
    if rescaler is None:
        return calibration
    formula = calibration.formula(space.system)
    square = space.square(formula, "rescaling", space.blocks_holding(rescaler.sample))
    return replace(calibration, sum_fit=fit_tracks(space, rescaler, formula, square).rows)


def calibrate_components(space: Space) -> Calibration:
    """All but the fit of the sum's rescaler."""
    scales, fits = [], list[np.ndarray | None]()
    for component, rescaler in enumerate(space.system.component_rescalers):
        formula = Formula((Term(component),))
        needs = [SCALING_TRACKS, *([rescaler.sample] if rescaler else [])]
        square = space.square(formula, "scaling", max(map(space.blocks_holding, needs)))
        fit = rescaler and fit_tracks(space, rescaler, formula, square)
        sample = slice(SCALING_TRACKS)
        square = square[sample, sample]
        if fit:
            rescale_matrix(fit.at(sample, sample), square, space.names[sample], space.local.map)
        scales.append(pair_scale(square))
        fits.append(fit.rows if fit else None)
    return Calibration(np.array(scales), tuple(fits))


def fit_tracks(space: Space, rescaler: Rescaler, formula: Formula, square: np.ndarray) -> Fit:
    """Fit every track, given the formula's distances among the first blocks, which must hold the
    rescaler's sample."""
    done, names = space.blocks_holding(len(square)), space.names
    reference = space.blocks[: space.blocks_holding(rescaler.sample)]
    columns = slice(space.spans[len(reference) - 1].stop)
    calls = (
        (rescaler, formula.at(span, columns), block, *reference)
        for span, block in zip(space.spans[done:], space.blocks[done:], strict=True)
    )
    with space.progress.stage("rescaling", len(space.blocks)) as advance:
        rows = [fit_matrix(rescaler, square[:, : rescaler.sample], names, space.local.map).rows]
        advance(done)
        for fitted in space.executor.map(_fit_block, calls):
            rows.append(fitted)
            advance(1)
    fitted = np.concatenate(rows)

    corner = slice(min(_SYMMETRY_TRACKS, len(square)))
    fit = Fit(rescaler, fitted, fitted)
    tile = fit.at(corner, corner).apply(square[corner, corner].copy(), names[corner], names[corner])
    with blaming(f"the rescaler {rescaler.method_name()}"):
        require_symmetry(tile)
    return fit


def _fit_block(rescaler: Rescaler, formula: Formula, rows: Block, *reference: Block) -> np.ndarray:
    return fit_rows(rescaler, strip(formula, rows, *reference)[:, : rescaler.sample], rows.names)


def _fit(rescaler: Rescaler | None, fitted: np.ndarray | None) -> Fit | None:
    return None if rescaler is None or fitted is None else Fit(rescaler, fitted, fitted)
