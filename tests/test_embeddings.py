import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mirex_sim import Index, MirexError, distance_matrix, load_system
from mirex_sim.systems.loader import system_path
from tests import formulas

COMPONENT = "  - {embeddings: model.npz, distance: cosine, weight: 23}\n"
VECTORS = np.random.default_rng(0).normal(size=(24, 50))


@pytest.fixture
def alone(tmp_path):
    (tmp_path / "alone.yaml").write_text(f"components:\n{COMPONENT}")
    return tmp_path / "alone.yaml"


def test_embeddings_alone_and_fused(tmp_path, scratch, music, alone):
    np.savez(tmp_path / "model.npz", names=[p.stem for p in music[::-1]], vectors=VECTORS[::-1])
    cosine = formulas.distances("cosine", VECTORS, VECTORS)
    cosine /= cosine[np.triu_indices(24, 1)].std()
    assert_allclose(distance_matrix(scratch, music, system=alone), cosine, atol=1e-4)

    fused = tmp_path / "fused.yaml"
    fused.write_text(system_path("ensemble").read_text() + COMPONENT)
    table = distance_matrix(scratch, music, system=fused)
    assert_allclose(table, (cosine + distance_matrix(scratch, music)) / 2, atol=1e-4)
    found = Index(scratch, music, system=fused).similar(music[0], 23)
    assert_array_equal(found["distance"], np.sort(table.iloc[0])[1:])


def test_a_query_from_outside_does_not_take_another_songs_vector(tmp_path, music, alone):
    np.savez(tmp_path / "model.npz", names=[path.name for path in music], vectors=VECTORS)
    index = Index(tmp_path, music, system=alone)
    assert len(index.similar(music[0])) == 10
    with pytest.raises(MirexError, match="no vector"):
        index.similar(tmp_path / "elsewhere" / music[0].name)


def test_a_rewritten_file_is_read_again(tmp_path, music, alone):
    system, tables = load_system(alone), []
    for vectors in (VECTORS, VECTORS[::-1]):
        np.savez(tmp_path / "model.npz", names=[path.name for path in music], vectors=vectors)
        tables.append(distance_matrix(tmp_path, music, system=system).to_numpy())
    assert_allclose(tables[0], tables[1][::-1, ::-1], rtol=1e-5)


def test_a_track_without_a_vector_is_a_named_failure(tmp_path, scratch, music, alone):
    vectors = VECTORS[1:].copy()
    vectors[0, 0] = np.nan
    np.savez(tmp_path / "model.npz", names=[path.name for path in music[1:]], vectors=vectors)
    table = distance_matrix(scratch, music, system=alone)
    assert list(table.index) == list(map(str, music[2:]))
    assert "no vector in" in table.attrs["failures"][str(music[0])]
    assert "NaN" in table.attrs["failures"][str(music[1])]


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        (None, "cannot be read"),
        ({"names": ["a"]}, "`names` and `vectors`"),
        ({"names": np.array(["a"], object), "vectors": [[1]]}, "plain arrays"),
        ({"names": [1], "vectors": [[1]]}, "strings"),
        ({"names": ["a", "b"], "vectors": [[1]]}, "2 rows"),
    ],
)
def test_a_bad_file_is_named(tmp_path, music, alone, arrays, cause):
    if arrays:
        np.savez(tmp_path / "model.npz", **arrays)
    with pytest.raises(MirexError, match=f"model.npz: .*{cause}"):
        distance_matrix(tmp_path, music, system=alone)
