import resource

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from mirex_sim.errors import FormatError
from mirex_sim.evaluation.validation import validate
from mirex_sim.formats.matrices import read_matrix, read_tracks
from mirex_sim.formats.matrices.full import MAX_FULL_TRACKS
from tests.evaluation.support import LOG_IMPORTS, full_text, imported_modules, save, sparse_text
from tests.support import mirex_sim

TRACKS = ["aaa.wav", "bbb.wav", "ccc.wav"]
DISTANCES = np.array([[0, 0.5, 1.5], [0.5, 0, 2.5], [1.5, 2.5, 0]])
FULL, SPARSE = full_text(TRACKS, DISTANCES), sparse_text(TRACKS, DISTANCES)
ODD_NAMES = ["# a, b:1.wav", "-x,1.wav", "1 über 音.wav", 'say "hi".wav', "latin\udce9.wav"]


def dense(matrix):
    if hasattr(matrix, "distances"):
        return matrix.distances
    distances = np.zeros((len(matrix.tracks),) * 2)
    for query, row in enumerate(distances):
        np.put(row, *matrix.row(query))
    return distances


@pytest.mark.parametrize("clean", [FULL, SPARSE], ids=["full", "sparse"])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ("\n", "\t\n"),
        ("\n", "\n\n"),
        ("\n", "\n# remark\n"),
        ("\t", " "),
        ("\t", "\t\t"),
        ("0.5", "5.0E-1"),
        ("0.5", "+.5"),
        ("system", "\ufeffsystem"),
        ("system", "A title\nsystem"),
        ("system", '"system"'),
    ],
)
def test_either_form_as_systems_write_it(tmp_path, clean, old, new):
    path = save(tmp_path / "matrix.txt", clean.replace(old, new))
    matrix = read_matrix(path)
    assert (matrix.name, matrix.tracks, read_tracks(path)) == ("system", TRACKS, TRACKS)
    np.testing.assert_array_equal(dense(matrix), DISTANCES)


@pytest.mark.parametrize(
    "text",
    [
        FULL.replace("\t", ","),
        FULL.replace("\t", ";"),
        FULL.partition("\n")[2],
        SPARSE.replace(".5", ".5,"),
        SPARSE.replace("\t", "\t/music/"),
        SPARSE.replace("aaa.wav\t", "aaa.wav\taaa.wav,0\t"),
    ],
)
def test_variants_of_one_form(tmp_path, text):
    np.testing.assert_array_equal(dense(read_matrix(save(tmp_path / "m.txt", text))), DISTANCES)


@pytest.mark.parametrize("write", [full_text, sparse_text])
@pytest.mark.parametrize("tracks", [ODD_NAMES, *([name] for name in ODD_NAMES)])
def test_odd_names_and_lone_tracks(tmp_path, write, tracks):
    result = validate(save(tmp_path / "m.txt", write(tracks, 1 - np.eye(len(tracks)))), tracks)
    assert result.valid
    assert result.matrix.tracks == tracks


@given(arrays(float, (3, 3), elements=st.floats(allow_nan=False, allow_infinity=False)))
def test_numbers_are_read_exactly(tmp_path_factory, distances):
    distances[[0, 2], [2, 0]] = 1  # no lone triangle
    np.fill_diagonal(distances, distances.min())  # and no similarities
    path = save(tmp_path_factory.getbasetemp() / "exact.txt", full_text(TRACKS, distances))
    np.testing.assert_array_equal(read_matrix(path).distances, distances)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (FULL.replace("0.5", "nan", 1), 6, "not finite"),
        (FULL.replace("0.5", "1e999", 1), 6, "not finite"),
        (FULL.replace("2.5", "far", 1), 7, "not a number: 'far'"),
        *(
            (FULL.replace("2.5", json, 1), 7, "not a number")
            for json in ("[2.5]", "{}", "true", "null", "2.5]", "²")
        ),
        (FULL.replace("2.5", "2,5", 1), 7, "decimals with a point"),
        (FULL.replace("\t2.5\n", "\n"), 7, "expected 3 distances: found 2"),
        (FULL.replace("3\t1.5", "2\t1.5"), 8, "out of order"),
        (FULL.replace("2\tbbb", "5\tbbb"), 3, "not numbered in order"),
        (FULL.replace("2\t3\n", "3\t2\n"), 5, "Q/R line"),
        (FULL[: FULL.index("3\t1.5")], 7, "ends after 2 of its 3 rows"),
        (FULL + "4\t0\t0\t0\n", 9, "more rows"),
        (SPARSE + "aaa.wav\n", 5, "cannot be told apart"),
        (SPARSE.replace("ccc.wav,2.5", "aaa.wav,2.5"), 3, "listed twice"),
        (SPARSE.replace("ccc.wav,2.5", "ccc.wav"), 3, "expected `name,distance`"),
        (SPARSE.replace("ccc.wav,2.5", "zzz.wav,2.5"), 3, "no row of its own"),
        ("path,genre\na.wav,pop\n", None, "not a MIREX matrix"),
    ],
)
def test_unreadable_files_name_line_and_cause(tmp_path, text, line, cause):
    path = save(tmp_path / "m.txt", text)
    with pytest.raises(FormatError, match=cause) as error:
        read_matrix(path)
    assert error.value.line == line
    cases = [case for finding in validate(path).findings.values() for case in finding.cases]
    assert (line, error.value.cause) in cases


@pytest.mark.parametrize(
    ("text", "is_error", "line", "cause"),
    [
        (FULL.replace("0.5", "-0.5"), True, 6, "negative"),
        (FULL.replace("\t0.0\n", "\t0.1\n"), True, 8, "diagonal"),
        (FULL.replace("\t", " "), True, 2, "needs"),
        (FULL.replace("bbb", "aaa"), True, 3, "listed twice"),
        (FULL.partition("\n")[2], True, 1, "system's name"),
        (SPARSE + "\n", True, 5, "hangs"),
        (SPARSE.replace("0.5", "9", 1), True, 2, "not in order"),
        (FULL.replace("2.5", "2.6", 1), False, 4, "to and from"),
        (FULL.replace("bbb.wav", "x/AAA.mp3"), False, 3, "equal names"),
        (FULL.replace("bbb", "b"), False, 3, "under 3 characters"),
        (FULL.replace("1.5", "0.500000001"), False, 2, "differ too little"),
        (SPARSE.replace("bbb", "b,b"), False, 3, "comma in a sparse"),
        (SPARSE.replace("\tccc.wav,2.5", ""), False, 3, "fewer than the 2"),
    ],
)
def test_validate_points_out_what_reading_lets_pass(tmp_path, text, is_error, line, cause):
    result = validate(save(tmp_path / "m.txt", text))
    (finding,) = (finding for text, finding in result.findings.items() if cause in text)
    assert (finding.is_error, finding.cases[0][0]) == (is_error, line)
    assert result.valid != is_error


def test_validate_command_reports_every_fault(tmp_path):
    good, listed = save(tmp_path / "good.txt", FULL), save(tmp_path / "list", "\n".join(TRACKS))
    output = mirex_sim("validate", good, "--list", listed).stdout
    assert output == f"{good}: a valid full matrix of 3 tracks\n"

    text = FULL.replace("0.5", "nan", 1).replace("2.5", "x", 1).replace("ccc", "zzz")
    output = mirex_sim("validate", save(good, text), "--list", listed, status=1).stdout
    for fault in (
        "line 6: a distance is not finite",
        "line 7: a distance is not a",
        "line 4: a tr",
    ):
        assert fault in output
    assert "missing: ccc.wav" in output


def test_validate_and_help_import_nothing_heavy(tmp_path):
    for arguments in (["--help"], ["validate", save(tmp_path / "m.txt", FULL)]):
        imported = imported_modules(mirex_sim(*arguments, env=LOG_IMPORTS))
        assert "typer" in imported
        assert not imported & {"essentia", "numba", "pandas", "scipy", "matplotlib"}


@pytest.mark.parametrize(
    ("tracks", "size", "cause"),
    [
        (MAX_FULL_TRACKS + 1, None, "may have 30,000 tracks"),
        (MAX_FULL_TRACKS, None, "ends after 0 of its 30000 rows"),
        (MAX_FULL_TRACKS, 2 * MAX_FULL_TRACKS**2, "does not fit in the memory"),
    ],
)
def test_huge_matrices_are_refused_under_a_cap_on_memory(tmp_path, tracks, size, cause):
    numbers = [str(n + 1) for n in range(tracks)]
    lines = ["huge", *(f"{n}\ttrack{n}.wav" for n in numbers), "\t".join(["Q/R", *numbers]), ""]
    path = save(tmp_path / "m.txt", "\n".join(lines))
    with path.open("r+b") as file:
        file.truncate(size or path.stat().st_size)  # a hole, which takes no disk

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))

    result = mirex_sim("validate", path, status=1, preexec_fn=cap, env={"OMP_NUM_THREADS": "1"})
    assert cause in result.stdout
