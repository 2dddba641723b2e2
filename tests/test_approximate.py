"""The search through an index, on vectors that need no audio."""

import json

import numpy as np
import pytest

from mirex_sim import Execution, Index, MirexError, Progress, load_system, run
from mirex_sim.neighbours import approximate
from tests.support import mirex_sim, read_sparse, write_list

pytest.importorskip("faiss")

TRACKS, K = 4500, 10
NAMES = [f"t{number}.wav" for number in range(TRACKS)]
SYSTEM = """
mp: true
scaling: local
components: [{embeddings: a.npz, distance: l1}, {embeddings: b.npz, distance: cosine}]
"""


def write_system(folder, dimensions):
    random = np.random.default_rng(0)
    hidden = random.normal(size=(TRACKS + 1, dimensions))
    hidden[:40] = hidden[0]  # copies of one track
    for name in "ab":
        vectors = hidden @ random.normal(size=(dimensions, 40))
        np.savez(folder / f"{name}.npz", names=[*NAMES, "outside.wav"], vectors=vectors)
    (folder / "s.yaml").write_text(SYSTEM)
    return load_system(folder / "s.yaml")


def test_distances_are_exact_and_the_share_found_is_measured(tmp_path):
    system, tracks = write_system(tmp_path, 7), write_list(tmp_path / "list.txt", NAMES)
    run(tmp_path, tracks, tmp_path / "exact.txt", system=system, sparse=4 * K)
    call = ["run", ".", tracks, "near.txt", "--system", "s.yaml", "--sparse", K, "--approximate"]
    shown = mirex_sim(*call, cwd=tmp_path).stderr
    exact, near = read_sparse(tmp_path / "exact.txt"), read_sparse(tmp_path / "near.txt")

    assert all(len(set(row)) == K and set(row) <= set(exact[x]) for x, row in near.items())
    true_share = np.mean([len(set(near[x]) & set(exact[x][:K])) / K for x in NAMES])
    recall = json.loads((tmp_path / "near.txt.provenance.json").read_text())["recall"]
    assert 0.95 < true_share < 1
    assert recall["share"] == pytest.approx(true_share, abs=0.015)
    assert f"found {recall['share']:.1%} of the exact top {K}" in shown
    assert (tmp_path / "near.txt").read_text().startswith("mirex-sim s +MP approximate [")

    options = {"system": system, "sparse": K, "approximate": True, "execution": Execution(jobs=1)}
    run(tmp_path / "other", NAMES[::-1], tmp_path / "again.txt", **options)
    assert read_sparse(tmp_path / "again.txt") == near

    progress = Progress()
    stored = Index(tmp_path, tracks, system=system, approximate=True, progress=progress)
    assert progress.seconds.keys() == {"loading"}
    built = Index(tmp_path / "new", tracks, system=system, approximate=True)
    whole = Index(tmp_path, tracks, system=system)
    for query in ("t100.wav", "t4000.wav", "outside.wav"):
        assert stored.matches(query, 3) == built.matches(query, 3) == whole.matches(query, 3)


def test_tracks_without_structure_get_all_pairs_or_if_they_are_many_a_refusal(
    tmp_path, monkeypatch
):
    options = {"system": write_system(tmp_path, 200), "sparse": 100, "approximate": True}
    assert run(tmp_path, NAMES, tmp_path / "out.txt", **options).recall == 1
    monkeypatch.setattr(approximate, "_LARGEST_WITHOUT_INDEX", 1000)
    with pytest.raises(MirexError, match="an index is of no use for s"):
        run(tmp_path, NAMES, tmp_path / "out.txt", **options)


def test_a_small_collection_gets_the_exact_lists(tmp_path, scratch, music):
    run(scratch, music, tmp_path / "exact.txt", sparse=5)
    assert run(scratch, music, tmp_path / "near.txt", sparse=5, approximate=True).recall == 1
    assert read_sparse(tmp_path / "near.txt") == read_sparse(tmp_path / "exact.txt")
    with pytest.raises(MirexError, match="needs `sparse=`"):
        run(scratch, music, tmp_path / "near.txt", approximate=True)
