"""Every pair's distance, as a matrix or as each track's nearest."""

from dataclasses import replace

import numpy as np

from mirex_sim.neighbours.calibration import (
    Calibration,
    calibrate,
    calibrate_components,
    fit_tracks,
)
from mirex_sim.neighbours.formula import Formula
from mirex_sim.neighbours.nearest import Nearest, TopLists
from mirex_sim.neighbours.space import Space
from mirex_sim.rescaling.fitting import rescale_matrix


def full_matrix(space: Space) -> tuple[np.ndarray, Calibration]:
    """All distances, (tracks, tracks), and what was learnt on the way."""
    calibration, rescaler = calibrate_components(space), space.system.rescaler
    formula = calibration.formula(space.system)
    matrix = space.square(formula, "distances")
    if rescaler:
        fit = fit_tracks(space, rescaler, formula, matrix)
        with space.progress.stage("rescaling", 1):
            rescale_matrix(fit, matrix, space.names, space.local.map)
        calibration = replace(calibration, sum_fit=fit.rows)
    return matrix, calibration


def top_lists(
    space: Space, k: int, calibration: Calibration | None = None
) -> tuple[TopLists, Calibration]:
    """Each track's k nearest others, and what was learnt on the way."""
    nearest, rescaler = Nearest(space.size, k), space.system.rescaler
    # Fitting the rescaler to so few tracks takes the whole matrix anyway.
    if not calibration and rescaler and space.size <= (rescaler.sample or space.size):
        matrix, calibration = full_matrix(space)
        nearest.add(matrix, slice(None), slice(None))
    else:
        calibration = calibration or calibrate(space)
        for rows, columns, tile in space.tiles(calibration.formula(space.system), "distances"):
            nearest.add(tile, rows, columns)
    return nearest.result(), calibration


def component_matrices(space: Space) -> np.ndarray:
    """(components, tracks, tracks): the scaled distances that the weights multiply."""
    calibration = calibrate_components(space)
    matrices = np.empty((len(calibration.scales), space.size, space.size), np.float32)
    for term in calibration.formula(space.system).terms:
        unweighted = term._replace(multiplier=1 / calibration.scales[term.component])
        matrices[term.component] = space.square(Formula((unweighted,)), "distances")
    return matrices
