"""Cross-validation folds that keep each artist's tracks together."""

import numpy as np


def assign_folds(
    artists: np.ndarray, genres: np.ndarray, count: int, random: np.random.Generator
) -> np.ndarray:
    """Each track's fold. Artists and genres are codes from 0; genres are spread evenly."""
    tracks = np.zeros((artists.max() + 1, genres.max() + 1), int)
    np.add.at(tracks, (artists, genres), 1)
    held = np.zeros((count, tracks.shape[1]), int)
    fold_of = np.empty(len(tracks), int)
    for artist in sorted(random.permutation(len(tracks)), key=lambda at: -tracks[at].sum()):
        fold_of[artist] = np.lexsort([held.sum(axis=1), held[:, tracks[artist].argmax()]])[0]
        held[fold_of[artist]] += tracks[artist]
    return fold_of[artists]
