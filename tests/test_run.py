"""The main job, through the command where the command matters, and else through the library."""

import json
import os
import pty
import shutil
import subprocess

import numpy as np
import pytest
import soundfile
from numpy.testing import assert_allclose, assert_array_equal

from mirex_sim import Execution, MirexError, distance_matrix, load_system, run
from mirex_sim.evaluation.validation import validate
from tests import formulas
from tests.support import COMMAND, lines_of, mirex_sim, read_full, read_sparse, write_list


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.txt"


@pytest.fixture
def with_bad(tmp_path, music):
    (tmp_path / "text.wav").write_text("not audio")
    return [music[0], tmp_path / "gone.wav", *music[1:6], tmp_path / "text.wav"]


def test_a_list_becomes_a_matrix_whatever_the_jobs(tmp_path, music, out):
    tracks = write_list(tmp_path / "list.txt", music)
    result = mirex_sim("run", tmp_path / "two", tracks, out, "--mp", "--jobs", 2)
    assert (result.stdout, len(result.stderr.splitlines()) < 10) == ("", True)
    assert lines_of(out)[0][0].startswith("mirex-sim ensemble +MP [3 mfcc_vector")
    names, distances = read_full(out)
    assert names == list(map(str, music))
    assert_array_equal(distances, distances.T)
    styles = np.array([path.name.split("_")[0] for path in music])
    assert_array_equal(styles[distances.argsort()[:, 1]], styles)

    record = json.loads((tmp_path / "out.txt.provenance.json").read_text())
    assert record["tracks"] | {"listed": 24, "analysed": 24, "failed": 0} == record["tracks"]
    assert record["system"]["components"][1]["settings"] == {"coefficients": 20, "window": 512}
    assert record["versions"]["numpy"] == np.__version__
    assert {"analysis", "distances", "writing"} <= record["seconds"].keys()

    mirex_sim("run", tmp_path / "one", tracks, tmp_path / "one.txt", "--mp", "--jobs", 1)
    assert (tmp_path / "one.txt").read_bytes() == out.read_bytes()


def test_the_lists_order_changes_no_distance(scratch, music, out):
    table = distance_matrix(scratch, music, mp=True)
    run(scratch, np.random.default_rng(0).permutation(music), out, mp=True)
    names, distances = read_full(out)
    assert names != list(table.index)
    assert_array_equal(distances, table.loc[names, names])


@pytest.mark.parametrize("k", [5, 100])
def test_the_sparse_form_is_the_top_of_the_full_one(scratch, music, out, k):
    table = distance_matrix(scratch, music, mp=True).rename(os.path.basename)
    run(scratch, music, out, mp=True, sparse=k)
    rows = read_sparse(out)
    assert list(rows) == list(table.index)
    for (name, results), column in zip(rows.items(), table, strict=True):
        assert results == list(table[column].drop(name).sort_values().head(k).items())


def test_rescaling_a_matrix_equals_running_with_mp(tmp_path, scratch, music, out):
    run(scratch, music, out)
    mirex_sim("rescale", out, tmp_path / "mp.txt")
    names, rescaled = read_full(tmp_path / "mp.txt")
    assert names == list(map(str, music))
    assert_allclose(rescaled, formulas.mutual_proximity(read_full(out)[1]), rtol=1e-5)
    assert_allclose(rescaled, distance_matrix(scratch, music, mp=True), rtol=1e-5)
    run(scratch, music, out, sparse=3)
    assert "is sparse" in mirex_sim("rescale", out, tmp_path / "mp.txt", status=1).stderr


def test_the_framewise_engine_gives_the_same_distances(scratch, music):
    framewise = distance_matrix(scratch, music[::4], execution=Execution(engine="framewise"))
    batched = distance_matrix(scratch, music[::4])
    assert_allclose(framewise, batched, rtol=1e-3)
    assert not framewise.equals(batched)


def test_bad_tracks_are_left_out_and_named(tmp_path, scratch, music, with_bad, out):
    result = mirex_sim("run", scratch, write_list(tmp_path / "l", with_bad), out, status=3)
    failures = tmp_path / "out.txt.failures.txt"
    assert [name for name, _ in lines_of(failures)] == [str(with_bad[1]), str(with_bad[-1])]
    assert all(f"{name}: {cause}" in result.stderr for name, cause in lines_of(failures))
    with_failures = out.read_bytes()
    run(scratch, music[:6], out)
    assert out.read_bytes() == with_failures
    assert not failures.exists()


def test_on_error_fail_writes_nothing(tmp_path, scratch, with_bad, out):
    for tracks in (with_bad[:3], with_bad[2:]):
        with pytest.raises(MirexError, match=r"1 of \d tracks"):
            run(scratch, tracks, out, on_error="fail")
    assert not list(tmp_path.glob("*out*"))


def test_padded_tracks_are_farther_than_any_real_one(tmp_path, scratch, music, out):
    tracks = [music[0], tmp_path / "gone.wav", *music[1:4], tmp_path / "lost.wav"]
    real = distance_matrix(scratch, tracks).to_numpy()
    run(scratch, tracks, out, on_error="pad")
    names, distances = read_full(out)
    assert names == list(map(str, tracks))
    assert_array_equal(distances[np.ix_([0, 2, 3, 4], [0, 2, 3, 4])], real)
    assert_array_equal(distances, distances.T)
    assert np.sort(distances[[1, 5]])[:, 1:].min() > real.max()

    run(scratch, tracks, out, on_error="pad", sparse=100)
    for name, results in read_sparse(out).items():
        assert {name, *dict(results)} == {track.name for track in tracks}
        for other, distance in results:
            assert (distance > real.max()) == bool({name, other} & {"gone.wav", "lost.wav"})


@pytest.mark.parametrize("system", ["ensemble", "gaussian", "fusion"])
def test_tiny_identical_and_silent_collections(tmp_path, scratch, music, out, system):
    copies = [shutil.copy(music[0], tmp_path / f"copy{n}.wav") for n in range(3)]
    silent = [tmp_path / f"silent{n}.wav" for n in range(1, 4)]
    for seconds, path in enumerate(silent, 1):
        soundfile.write(path, np.zeros(22050 * seconds), 22050)
    soundfile.write(tmp_path / "short.wav", soundfile.read(music[9], 11025)[0], 22050)
    mixed = [*copies, *silent, *music[1:3], tmp_path / "short.wav"]
    for tracks in (mixed, music[:1], music[:2], music[:3], copies, silent):
        for mp in (False, True):
            for sparse in (100, None):
                assert not run(scratch, tracks, out, system=system, mp=mp, sparse=sparse).failures
                assert validate(out).valid
            distances = read_full(out)[1]
            if tracks in (copies, silent):
                assert not distances.any()
            elif tracks is mixed:
                assert not distances[:3, :3].any()
                assert distances[:6, 6:].all()


def test_awkward_names_under_the_c_locale(tmp_path, scratch, music, out):
    names = ["a b, c.wav", "x:y.wav", "-dash.wav", "#1.wav", "café 曲.wav", "[b]$(x).wav"]
    names.append(os.fsdecode(b"latin\xe9.wav"))
    for source, name in zip(music, names, strict=False):
        shutil.copy(source, tmp_path / name)
    tracks = write_list(tmp_path / "list.txt", names)
    environment = {"LANG": "C", "LC_ALL": "C"}
    mirex_sim("run", scratch, tracks, out, env=environment)
    assert read_full(out)[0] == names
    result = mirex_sim("run", scratch, tracks, out, "--sparse", 3, env=environment)
    assert list(read_sparse(out)) == names
    assert "MIREX's evaluator" in result.stderr


def test_what_can_be_known_to_fail_fails_before_analysis(tmp_path, music, out):
    twin = shutil.copy(music[1], tmp_path / music[0].name)
    tracks, scratch = write_list(tmp_path / "list.txt", [music[0], twin]), tmp_path / "fresh"
    (tmp_path / "link").symlink_to(twin)
    for source, target, options, cause in [
        (tracks, tmp_path / "no/out.txt", {}, "its folder does not exist"),
        (tracks, tmp_path, {}, "not a regular file"),
        (tracks, tracks, {}, "would replace the input"),
        (tracks, tmp_path / "link", {}, "would replace the input"),
        (tracks, scratch / "mirex-sim.sqlite", {}, "where the features are stored"),
        (tracks, out, {"sparse": 5}, "cannot tell these apart"),
        (["a\tb.wav"], out, {}, "a tab or a line break"),
        (write_list(tmp_path / "empty.txt", []), out, {}, "names no audio"),
    ]:
        with pytest.raises(MirexError, match=cause):
            run(scratch, source, target, **options)
    assert not list(scratch.iterdir())
    assert twin.read_bytes() == music[1].read_bytes()
    assert run(scratch, tracks, out).listed == len(read_full(out)[0]) == 2


@pytest.mark.parametrize("wrong", [["--sparse", 0], ["--on-error", "x"], ["--jobs", 0], ["more"]])
def test_a_wrong_call(wrong):
    assert "Usage" in mirex_sim("run", "a", "b", "c", *wrong, status=2).stderr


def test_a_terminal_gets_bars(scratch, music, out):
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "COLUMNS": "100"}
    call = [*COMMAND, "run", scratch, music[0].parent, out]
    with subprocess.Popen(call, stderr=theirs, env=environment) as process:
        os.close(theirs)
        shown = b""
        while b"wrote" not in shown:
            shown += os.read(ours, 4096)
    os.close(ours)
    assert process.returncode == 0
    assert "━".encode() in shown
    assert b"0:00:00" in shown


def test_a_private_matrix_stays_private(scratch, music, out):
    out.touch(0o600)
    run(scratch, music, out)
    assert out.stat().st_mode & 0o777 == 0o600


def test_the_record_holds_a_system_file_that_repeats_the_run(tmp_path, scratch, music, out):
    run(scratch, music, out, system=load_system().with_weights([1, 2, 3, 4, 1e-05]), mp=True)
    record = json.loads((tmp_path / "out.txt.provenance.json").read_text())
    (tmp_path / "again.yaml").write_text(json.dumps(record["system"]))
    assert run(scratch, music, tmp_path / "again", system=tmp_path / "again.yaml").analysed == 0
    assert lines_of(tmp_path / "again")[1:] == lines_of(out)[1:]
