from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirex_sim.errors import FormatError
from mirex_sim.formats.cliques import read_cliques
from mirex_sim.formats.labels import read_labels
from mirex_sim.formats.tags import read_tags
from mirex_sim.formats.triplets import read_triplets
from tests.evaluation.support import save

TAGS = [["a.mp3", "rock"], ["a.mp3", "no voice"], ["b.mp3", "rock"]]
JAMENDO = (
    "TRACK_ID\tARTIST_ID\tALBUM_ID\tPATH\tDURATION\tTAGS\r\n"
    "track_1\tartist_1\talbum_1\ta.mp3\t9.0\trock\tno voice\r\n"
    "track_2\tartist_2\talbum_2\tb.mp3\t9.0\trock\r\n"
)
TAG_FILES = [
    "path,tags\na.mp3,rock;no voice\nb.mp3,rock\n",
    "My tags\n\nFile;Title;TAGS\na.mp3;One;rock | no voice\nb.mp3;Two;rock;\n",
    "path\ttags\na.mp3\trock, no voice\nb.mp3\trock\n",
    "a.mp3,rock;no voice\nb.mp3,rock;\n",
    "path\ttag\na.mp3\trock\na.mp3\tno voice\nb.mp3\trock\nb.mp3\trock\n",
    "path,tag,weight\na.mp3,rock,3\na.mp3,no voice,1\nb.mp3,rock,1\nb.mp3,pop,0\n",
    "a.mp3\trock\tno voice\nb.mp3\trock\n",
    "path,tag1,tag2\na.mp3,rock,no voice\nb.mp3,rock,\n",
    "path,instruments\na.mp3,\"['rock', 'no voice']\"\nb.mp3,['rock']\n",
    "path,rock,no voice,pop\na.mp3,1,1,0\nb.mp3,1,0,0\n",
    ",rock,no voice\na.mp3,True,True\nb.mp3,True,False\n",
    '"clip_id"\t"rock"\t"no voice"\t"mp3_path"\n"0"\t"1"\t"1"\t"a.mp3"\n"1"\t"1"\t"0"\t"b.mp3"\n',
    JAMENDO,
]
VOTES = "\t".join(f'"clip{n}_{end}"' for end in ("id", "numvotes", "mp3_path") for n in (1, 2, 3))
VOTES += "\n1\t2\t3\t0\t5\t1\ta.mp3\tb.mp3\tc.mp3\n1\t2\t4\t2\t2\t1\ta.mp3\tb.mp3\td.mp3\n"


def rows(read, folder, text):
    return read(save(folder / "truth.csv", text)).to_numpy().tolist()


@pytest.mark.parametrize("text", TAG_FILES)
def test_every_form_of_tags(tmp_path, text):
    assert [row[:2] for row in rows(read_tags, tmp_path, text)] == TAGS


def test_an_untagged_track_is_counted_and_keeps_its_artist(tmp_path):
    tags = read_tags(save(tmp_path / "tags.tsv", JAMENDO + "track_3\tartist_1\tx\tc.mp3\t9.0\n"))
    assert tags.iloc[-1].tolist() == ["c.mp3", "", "artist_1"]
    assert tags.attrs["left_out"] == {"tracks without a tag": 1}


@pytest.mark.parametrize(
    "text",
    [
        "path,work\na.wav,Help\nb.wav,Help\nc.wav,\n",
        "a.wav\tHelp\nb.wav\thelp\nc.wav\n",
        "Help;a.wav\nHelp;b.wav\n;c.wav\n",
        "Covers\nclique_id,artist,file\nHelp,x,a.wav\nHelp,y,b.wav\n,z,c.wav\n",
    ],
)
def test_cliques(tmp_path, text):
    cliques = read_cliques(save(tmp_path / "cliques.csv", text))
    assert cliques.to_numpy().tolist() == [["a.wav", "Help"], ["b.wav", "Help"]]
    assert cliques.attrs["left_out"] == {"tracks without a work": 1}


@pytest.mark.parametrize("text", ["a,b,c\n", "Negative;Anchor;Positive;who\nc;a;b;1\na;a;b;1\n"])
def test_triplets(tmp_path, text):
    assert rows(read_triplets, tmp_path, text) == [["a", "b", "c"]]


def test_votes_are_for_the_odd_one_out(tmp_path):
    triplets = read_triplets(save(tmp_path / "comparisons_final.csv", VOTES))
    expected = [["a.mp3", "c.mp3", "b.mp3"], ["c.mp3", "a.mp3", "b.mp3"]]
    assert triplets.to_numpy().tolist() == expected
    assert triplets.attrs["left_out"] == {"rows whose votes have no winner": 1}


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_tags, "a,1,0\nb,0,1\n", "need the tags' names"),
        (read_tags, "", "gives no track a tag"),
        (read_tags, "path,rock,pop\na,1,0\nb,0,1\nc,1,0\nd,0,2\n", "line 5: expected 0 or 1"),
        (read_tags, "path,rock,pop\na,0.3,0.9\n", "cannot tell which column"),
        (read_tags, "path,artist,tag\na,x,pop\na,y,rock\n", "line 3: a has another artist"),
        (read_tags, "path,tags,year\na,pop,rock,1999\n", "line 2: 4 cells for 3 columns"),
        (read_cliques, "a,1\na,2\n", "line 2: a has another work on line 1"),
        (read_cliques, "a,1,x\nb,2,y\n", "cannot tell which columns"),
        (read_triplets, "a,b,c\na,b\n", "line 2: expected an anchor"),
        (read_triplets, "a,b,c,1\n", "4 cells for 3 columns"),
        (read_triplets, "anchor,positive,other\na,b,c\n", "lacks a column"),
        (read_triplets, VOTES.replace("\t5\t", "\tmany\t"), "line 2: expected a number of votes"),
    ],
)
def test_unclear_files_are_refused(tmp_path, read, text, message):
    with pytest.raises(FormatError, match=message):
        rows(read, tmp_path, text)


@given(
    st.sampled_from([*TAG_FILES, VOTES]),
    st.integers(0, 200),
    st.integers(0, 30),
    st.sampled_from([*'\t\n,;|"[0\udcff', "", "\ntrack_id\n", " ::: "]),
)
def test_only_our_own_errors_come_out(tmp_path_factory, text, place, length, piece):
    place %= len(text)
    for read in (read_tags, read_cliques, read_triplets, read_labels):
        with suppress(FormatError):
            rows(
                read, tmp_path_factory.getbasetemp(), text[:place] + piece + text[place + length :]
            )
