import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mirex_sim import MirexError, load_system, tune
from mirex_sim.jobs.tuning.folds import assign_folds
from mirex_sim.jobs.tuning.trial import TUNING_KS, Trial
from mirex_sim.rescaling import RESCALERS
from tests import formulas
from tests.support import mirex_sim

TRACKS = 200
GENRES, ARTISTS = np.arange(TRACKS) // 50, np.arange(TRACKS) // 2
NAMES, MP = list(map(str, range(TRACKS))), RESCALERS.make("mp")
FOLDS = assign_folds(ARTISTS, GENRES, 5, np.random.default_rng(0))


def random_parts(seed):
    points = np.random.default_rng(seed).normal(size=(3, TRACKS, 5))
    return np.array([formulas.distances("l2", rows, rows) for rows in points], np.float32)


def test_folds_keep_artists_whole_and_genres_even():
    assert_array_equal(FOLDS[::2], FOLDS[1::2])
    assert_array_equal(pd.crosstab(FOLDS, GENRES), np.full((5, 4), 10))


@pytest.mark.parametrize(("mp", "vote"), [(False, False), (True, False), (False, True)])
def test_scores_equal_a_plain_loop(mp, vote):
    parts, weights = random_parts(1), np.array([0.5, 0.3, 0.2])
    matrix = np.tensordot(weights, parts, 1)
    matrix = formulas.mutual_proximity(matrix) if mp else matrix
    scores = Trial(
        parts, NAMES, GENRES, ARTISTS, FOLDS, rescaler=MP if mp else None, vote=vote
    ).scores(weights)
    for query, hidden in np.ndindex(TRACKS // 5, 5):
        order = matrix[5 * query].argsort()
        found = GENRES[order[~np.isin(FOLDS[order], [FOLDS[5 * query], hidden])]]
        for k, score in zip(TUNING_KS, scores[5 * query, hidden], strict=True):
            counts = np.bincount(found[:k], minlength=4)
            if not vote:
                assert score == pytest.approx(counts[GENRES[5 * query]] / k)
            else:
                winner = next(genre for genre in found if counts[genre] == counts.max())
                assert score == (winner == GENRES[5 * query])


def test_a_hidden_folds_labels_do_not_reach_the_search():
    relabelled = np.where(FOLDS == 2, (GENRES + 1) % 4, GENRES)
    first, second = (
        Trial(random_parts(2), NAMES, genres, ARTISTS, FOLDS, rescaler=MP, vote=False).fold_scores(
            np.ones(3)
        )
        for genres in (GENRES, relabelled)
    )
    assert_array_equal(np.delete(first[:, 2], 2, 0), np.delete(second[:, 2], 2, 0))
    assert (first[:, 1] != second[:, 1]).any(axis=1).all()


@pytest.fixture
def collection(tmp_path):
    """Tracks known only by embeddings, of which `signal` shows the genre and the others do not."""
    random, names = np.random.default_rng(3), [f"t{n}.wav" for n in range(TRACKS)]
    for name, strength in {"signal": 2, "noise": 0, "hiss": 0}.items():
        vectors = random.normal(size=(TRACKS, 4)) + strength * np.eye(4)[GENRES]
        np.savez(tmp_path / f"{name}.npz", names=names, vectors=vectors)
    for first in ("signal", "hiss"):
        (tmp_path / f"{first}.yaml").write_text(
            f"components: [{{embeddings: {first}.npz, distance: l2, weight: 1}},"
            "{embeddings: noise.npz, distance: l2, weight: 4}]"
        )
    return names, pd.DataFrame({"path": names, "genre": GENRES, "artist": ARTISTS})


def test_the_command_finds_the_useful_component(tmp_path, collection):
    names, labels = collection
    (tmp_path / "list.txt").write_text("\n".join(names))
    labels.to_csv(tmp_path / "labels.csv", index=False)
    call = "tune scratch list.txt --labels labels.csv --system signal.yaml --out tuned.yaml"
    result = mirex_sim(
        *call.split(), "--candidates", 60, "--folds", 10, "--scores", "all.csv", cwd=tmp_path
    )
    assert "The tuned weights are better." in result.stdout
    tuned = load_system(tmp_path / "tuned.yaml")
    candidates = pd.read_csv(tmp_path / "all.csv")
    assert list(candidates["candidate"]) == list(range(60))
    best = candidates.nlargest(5, "merit")["weight of signal"].mean()
    assert tuned.weights[0] == pytest.approx(best, abs=1e-3)
    assert tuned.weights[0] > 0.7
    options = {"system": tmp_path / "signal.yaml", "candidates": 60, "folds": 10}
    assert_allclose(tune(tmp_path, [(names[::-1], labels)], **options).tuned.weights, tuned.weights)


def test_noise_is_called_noise(tmp_path, collection):
    names, labels = collection
    halves = [(names[::2], labels), (names[1::2], labels)]
    result = tune(tmp_path, halves, system=tmp_path / "hiss.yaml", candidates=60)
    assert result.within_noise
    assert result.scores.loc[(2, "tuned on other collections"), "mean"] < 0.3


def test_a_system_of_one_component_is_only_scored(tmp_path, collection):
    names, labels = collection
    system = load_system(tmp_path / "signal.yaml", only="signal")
    result = tune(tmp_path, [(names, labels[10:])], system=system)
    assert (result.gain, len(result.candidates), result.unlabelled) == (0, 1, 10)
    assert result.scores.loc[(1, "start"), "k=5"] > 0.6


def test_a_failed_track_goes_by_its_listed_name(tmp_path, collection):
    names, labels = collection
    labels = pd.concat([labels, labels[:1].assign(path="absent.wav")], ignore_index=True)
    tracks = [*names, "absent.wav"]
    result = tune(tmp_path, [(tracks, labels)], system=tmp_path / "signal.yaml", candidates=10)
    assert list(result.failures) == ["absent.wav"]


def test_too_few_artists(tmp_path, collection):
    names, labels = collection
    with pytest.raises(MirexError, match="5 artists"):
        tune(tmp_path, [(names[::50], labels)], system=tmp_path / "hiss.yaml")
