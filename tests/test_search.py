import json

import numpy as np
import pytest
import soundfile
from numpy.testing import assert_allclose, assert_array_equal

from mirex_sim import Index, distance_matrix
from mirex_sim.progress import Progress
from tests.support import mirex_sim


@pytest.mark.parametrize(("system", "mp"), [("ensemble", False), ("fusion", True)])
def test_a_track_of_the_collection_gets_its_row_of_the_matrix(scratch, music, system, mp):
    table = distance_matrix(scratch, music, system=system, mp=mp)
    progress = Progress()
    index = Index(scratch, music[::-1], system=system, mp=mp, progress=progress)
    assert progress.seconds.keys() == {"loading", "layout"}  # all else was stored
    for track in map(str, music[::7]):
        found, row = index.similar(track, k=100), table[track].drop(track).sort_values()
        assert_array_equal(found["track"], row.index)
        assert_array_equal(found["distance"], row)
        assert_allclose(found[index.system.labels].sum(axis=1), 1, rtol=1e-5)


def test_what_is_stored_for_one_collection_does_not_serve_another(scratch, music):
    Index(scratch, music[:10], mp=True)
    found = Index(scratch, music[10:20], mp=True).similar(music[10])
    row = distance_matrix(scratch, music[10:20], mp=True).iloc[0]
    assert_array_equal(found["distance"], np.sort(row)[1:])


def test_the_command_answers_for_files_in_the_collection_or_not(tmp_path, scratch, music):
    outside = tmp_path / "part.flac"
    soundfile.write(outside, soundfile.read(music[8], start=3000)[0], 22050)
    call = ["similar", scratch, music[0].parent, outside]

    result = mirex_sim(*call, tmp_path / "gone.wav", music[0], "-k", 2, "--json", status=3)
    assert "gone.wav: no such file" in result.stderr
    first, second = json.loads(result.stdout)
    assert [hit["path"] for hit in first["nearest"]] == [str(music[8]), str(music[9])]
    assert second["nearest"][0]["track"] == str(music[1])
    assert sum(first["nearest"][0]["shares"].values()) == pytest.approx(1)

    assert mirex_sim(*call, "-k", 1, "--m3u").stdout == f"#EXTM3U\n{music[8]}\n"
    _, header, best, *rest = mirex_sim(*call, "--mp").stdout.splitlines()
    assert (header.split()[2], best.split()[-1], len(rest)) == ("mfcc_vector", str(music[8]), 9)
