import pytest
from hypothesis import given
from hypothesis import strategies as st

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
        (["x/000002.mp3", "x/000010.mp3"], ["10", "2"], [1, 0]),
        (["2.mp3"], ["02.mp3"], [None]),
        (["x/2.mp3", "x/02.mp3"], ["02.wav", "2.wav"], [1, 0]),
        (["10/210.low.mp3"], ["10/210.mp3"], [0]),
        (["/d/1.wav", "/d/live/1.wav"], ["live/1.wav", "1.wav"], [1, 0]),
        (["/d/rock/1.wav", "/d/pop/1.wav"], ["rock/1.wav", "1.wav"], [0, None]),
        (["/d/audio/a.wav"], ["../audio/a.wav"], [0]),
    ],
)
def test_names_match_only_where_it_is_clear(wanted, known, expected):
    assert match_names(wanted, known) == expected


def files(*folders, numbers=range(4)):
    return [f"{folder}/{number:02}.wav" for folder in folders for number in numbers]


def numbered(*folders):
    """Files whose names no two folders share."""
    return [n for at, f in enumerate(folders) for n in files(f, numbers=range(4 * at, 4 * at + 4))]


@pytest.mark.parametrize(
    ("wanted", "known"),
    [
        (files("/new"), files("/old")),
        (files("/data/wav"), files("/data/mp3")),
        (files("/new/rock", "/new/pop"), files("C:/Users/me/Music/rock", "C:/Users/me/Music/pop")),
        (files("/new/rock"), files("/old/rock", "/old/pop")),
        (files("/new/rock", numbers=[0]), files("/old/rock", "/old/pop")),
        (files("/new/rock", "/new/pop"), files("/disk1/rock", "/disk2/pop")),
        (files("/disk1/rock", "/disk2/pop"), files("/old/rock", "/old/pop")),
        (numbered("/flat", "/flat"), numbered("genres/rock", "genres/pop")),
        (numbered("/new/rock", "/new/pop"), numbered("clips", "clips")),
    ],
)
def test_a_moved_collection_matches(wanted, known):
    assert match_names(wanted, known) == list(range(len(wanted)))


@pytest.mark.parametrize(
    ("wanted", "known", "matched"),
    [
        (["/data/rock/03.wav"], ["jazz/03.wav"], 0),
        (["/tmp/query/03.wav"], files("/data/rock"), 0),
        (files("/data/rock"), [*files("rock", numbers=range(3)), "jazz/03.wav"], 3),
        (files("/d/rock"), files("/d/jazz"), 0),
        (files("/d/rock"), files("/d/forró"), 0),
        (files("/new/a"), [*files("/old/a", numbers=range(3)), "/old/b/03.wav"], 3),
        (numbered("/d/a", "/d/b", "/d/b"), numbered("a", "c", "c"), 4),
        (numbered("/d/a", "/d/b"), numbered("c", "d"), 0),
        (files("/d/a"), numbered("b", "c"), 0),
        (files("/d/a", numbers=range(20)), files("/d/b", numbers=range(5, 25)), 0),
        (files("/new/x/cd1", "/new/y/cd1"), files("/old/x/cd1", "/old/z/cd1"), 4),
    ],
)
def test_a_folder_that_contradicts_is_no_match(wanted, known, matched):
    assert match_names(wanted, known) == [*range(matched), *[None] * (len(wanted) - matched)]


def test_a_flat_collection_may_move_and_change_a_little():
    titles = [f"{title}.wav" for title in ("Air", "Bourrée", "Courante", "Gigue", "Menuet")]
    wanted, known = [f"/new/{t}" for t in titles[:4]], [f"/old/{t}" for t in titles[1:]]
    assert match_names(wanted, known) == [None, 0, 1, 2]
    wanted, known = files("/new", numbers=range(20)), files("/old", numbers=range(1, 21))
    assert match_names(wanted, known) == [None, *range(19)]


@pytest.mark.parametrize("known", [files("/old/rock"), files("rock"), files(".")])
def test_a_query_from_outside_takes_no_place_of_the_collection(known):
    collection = files("/new/rock", numbers=range(3))
    queries = ["/new/rock/01.wav", "/new/rock/03.wav", "/tmp/rock/00.wav", "/tmp/02.wav"]
    assert match_names(queries, known, beside=collection) == [1, 3, None, None]


PARTS = st.lists(st.sampled_from(["a", "b", "c"]), max_size=3)
TREES = st.sets(
    st.builds(lambda parts, n: "/".join([*parts, f"{n}.wav"]), PARTS, st.integers(0, 3))
)


@given(TREES, TREES)
def test_a_match_is_one_to_one_and_keeps_the_file_name(wanted, known):
    wanted, known = sorted(wanted), sorted(known)
    places = match_names(wanted, known)
    pairs = [(name, known[at]) for name, at in zip(wanted, places, strict=True) if at is not None]
    assert len({theirs for _, theirs in pairs}) == len(pairs)
    assert all(ours[-5:] == theirs[-5:] for ours, theirs in pairs)
    assert {(name, name) for name in set(wanted) & set(known)} <= set(pairs)


@given(TREES.filter(lambda tree: len(tree) > 1), st.sampled_from(["", "/old/place/"]))
def test_any_tree_matches_itself_under_another_root(tree, root):
    places = match_names([f"/new/{name}" for name in tree], [root + name for name in tree])
    assert places == list(range(len(tree)))
