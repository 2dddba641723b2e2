"""The methods as plain float64 formulas, to hold the fast code to."""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import norm


def unpack(gaussian):
    size = int((np.sqrt(9 + 8 * len(gaussian)) - 3) / 2)
    lower = np.zeros((size, size))
    lower[np.tril_indices(size)] = gaussian[:-size]
    return gaussian[-size:], lower + np.tril(lower, -1).T


def jensen_shannon(first, second):
    (m1, s1), (m2, s2) = unpack(first), unpack(second)
    merged = (s1 + s2) / 2 + np.outer(m1 - m2, m1 - m2) / 4
    return np.linalg.slogdet([merged, s1, s2]).logabsdet @ [0.5, -0.25, -0.25]


def distances(name, rows, columns):
    if name == "js":
        return np.sqrt(cdist(rows, columns, jensen_shannon).clip(0))
    return cdist(rows, columns, {"l1": "cityblock", "l2": "euclidean", "cosine": "cosine"}[name])


def mutual_proximity(matrix):
    matrix = matrix.astype(float)
    mean, deviation = matrix.mean(axis=1), matrix.std(axis=1)
    result = 1 - norm.sf(matrix, mean[:, None], deviation[:, None]) * norm.sf(
        matrix, mean, deviation
    )
    np.fill_diagonal(result, 0)
    return result


def combined(system, features):
    total = 0
    for component, weight, rows in zip(system.components, system.weights, features, strict=True):
        rows = rows.astype(float)
        if component.standardise:
            rows = (rows - rows.mean(axis=0)) / rows.std(axis=0)
        part = distances(component.distance, rows, rows)
        np.fill_diagonal(part, 0)
        if system.scaling == "local":
            radii = np.sort(part)[:, 1 : 1 + max(10, len(part) // 10)].mean(axis=1)
            part /= np.sqrt(np.outer(radii, radii))
        total += weight * part / part[np.triu_indices(len(part), 1)].std()
    return mutual_proximity(total) if system.mp else total
