"""One track against a collection, under statistics that it does not change."""

import numpy as np

from mirex_sim.neighbours.blocks import Block
from mirex_sim.neighbours.calibration import Calibration
from mirex_sim.neighbours.formula import Formula, Term
from mirex_sim.neighbours.space import Space, strip
from mirex_sim.rescaling.fitting import Fit, fit_rows


def query_row(
    space: Space, calibration: Calibration, query: Block
) -> tuple[np.ndarray, np.ndarray]:
    """The distances from a block of one track, (tracks,), and their weighted terms before the
    sum's rescaler, (components, tracks). A track of the collection gets its row of the matrix."""
    formula, terms = calibration.formula(space.system), []
    is_member = query.identities[0] in space.identities

    def rescaled(row: np.ndarray, fit: Fit | None) -> np.ndarray:
        if fit is None:
            return row
        sample = row[:, : fit.rescaler.sample]
        sample = sample if is_member else np.pad(sample, [(0, 0), (0, 1)])  # its own zero
        own = fit._replace(rows=fit_rows(fit.rescaler, sample, query.names))
        return own.apply(row, query.names, space.names)

    for component, fit, multiplier in formula.terms:
        row = strip(Formula((Term(component),)), query, *space.blocks)
        terms.append(rescaled(row, fit) * np.float32(multiplier))
    return rescaled(np.sum(terms, axis=0), formula.fit)[0], np.vstack(terms)
