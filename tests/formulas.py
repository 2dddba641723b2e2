"""The methods as plain float64 formulas, to hold the fast code to."""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import norm, rankdata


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


def local(matrix):
    radii = np.sort(matrix)[:, 1 : 1 + max(10, len(matrix) // 10)].mean(axis=1)
    return matrix / np.sqrt(np.outer(radii, radii))


def ranks(matrix):
    others = np.where(np.eye(len(matrix), dtype=bool), np.inf, matrix)
    return (rankdata(others, axis=1) - 1) * (1 - np.eye(len(matrix)))


def empirical_proximity(matrix):
    a = ranks(matrix) / len(matrix)
    return a + a.T - a * a.T


def shared_neighbours(matrix, k=10):
    k = min(k, len(matrix) - 1)
    lists = [set(row[1 : k + 1]) for row in np.argsort(matrix, kind="stable")]
    return np.array([[1 - len(x & y) / k for y in lists] for x in lists])


RESCALERS = {
    "mp": mutual_proximity,
    "mp-empirical": empirical_proximity,
    "local": local,
    "snn": shared_neighbours,
    "pv": lambda matrix: ranks(matrix) + ranks(matrix).T,
}


def combined(system, features):
    def rescaled(matrix, rescaler):
        return RESCALERS[rescaler.method_name()](matrix) if rescaler else matrix

    total = 0
    for at, (component, rows) in enumerate(zip(system.components, features, strict=True)):
        rows = rows.astype(float)
        if component.standardise:
            rows = (rows - rows.mean(axis=0)) / rows.std(axis=0)
        part = distances(component.distance.method_name(), rows, rows)
        np.fill_diagonal(part, 0)
        part = rescaled(part, system.component_rescalers[at])
        total += system.weights[at] * part / part[np.triu_indices(len(part), 1)].std()
    return rescaled(total, system.rescaler)
