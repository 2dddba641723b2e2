import pytest

from mirex_sim.formats.names import match_names


@pytest.mark.parametrize(
    ("wanted", "known", "expected"),
    [
        (["/x/b.wav", "/x/a.wav"], ["a.wav", "b.wav"], [1, 0]),
        (["/x/a.wav", "b"], ["b.mp3", "a"], [1, 0]),
        (["/x/rock/1.wav", "/x/pop/1.wav"], ["pop/1.wav", "rock\\1.wav"], [1, 0]),
        (["/x/rock/1.wav", "/x/pop/1.wav"], ["1.wav"], [None, None]),
        (["1.wav"], ["pop/1.wav", "rock/1.wav"], [None]),
        (["a/1.wav", "b/1.wav"], ["a/1.wav", "c/1.wav"], [0, None]),
        (["x/a.wav", "x/a.mp3"], ["a.mp3", "a.wav"], [1, 0]),
        (["x/A.wav", "x/a.wav", "x/B.WAV"], ["a.wav", "A.wav", "b"], [1, 0, 2]),
        (["cafe\u0301.wav"], ["caf\u00e9.wav"], [0]),
        (["Op. 1.wav", "Op. 3.wav"], ["Op. 2", "Op. 1"], [1, None]),
        (["a.wav", "a.wav"], ["x/a.wav"], [0, 0]),
    ],
)
def test_names_match_only_where_it_is_clear(wanted, known, expected):
    assert match_names(wanted, known) == expected
