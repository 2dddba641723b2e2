import pandas as pd
import pytest

from mirex_sim.errors import FormatError, MirexError
from mirex_sim.formats.labels import align_labels, read_labels
from tests.evaluation.support import save

CLEAN = 'path,genre,artist\n#1.wav,NA,007\n"b, c.wav",Pop,\n-é.wav,Pop,Ünal\n'
ROWS = [["#1.wav", "NA", "007", ""], ["b, c.wav", "Pop", "", ""], ["-é.wav", "Pop", "Ünal", ""]]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "My labels, 2014\n\n# a comment, with a comma\n" + CLEAN + ",,\n\n# the end\n",
        CLEAN + "-é.wav,pop,Ünal\n",
        CLEAN.partition("\n")[2],
        "sep=;\nFile Name;GENRE;Artist;\n#1.wav;NA;007;\nb, c.wav;pop ;;\n-é.wav;Pop;Ünal;\n",
        "artist\ttitle\tgenre\tpath\n007\tx\tNA\t#1.wav\n\t\tPop\tb, c.wav\nÜnal\t\tPop\t-é.wav",
    ],
)
def test_labels_as_people_save_them(tmp_path, text):
    assert read_labels(save(tmp_path / "labels.csv", text)).to_numpy().tolist() == ROWS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no columns"),
        ("path,genre\n", "gives no track a genre"),
        ("path,year\na.wav,x\n", "line 1: the header has no genre or artist column"),
        ("path,genre\na.wav,pop\na.wav,rock\n", "line 3: a.wav has other labels on line 2"),
        ("path,genre\na, b.wav,pop\n", "line 2: 3 cells for 2 columns"),
        ('path,genre\n"a.wav,pop\nb.wav,pop\n', "line 2: a quote is not closed"),
        ("a.wav,x,pop\nb.wav,y,pop\n", "cannot tell which column is the genre"),
    ],
)
def test_unclear_labels_are_refused(tmp_path, text, message):
    with pytest.raises(FormatError, match=message):
        read_labels(save(tmp_path / "labels.csv", text))


def test_columns_can_be_named(tmp_path):
    path = save(tmp_path / "labels.csv", "a.wav,x,pop\nb.wav,y,pop\n")
    assert list(read_labels(path, columns=["path", "artist", "genre"])["artist"]) == ["x", "y"]


def test_a_folder_of_genre_folders(tmp_path):
    for name in ("pop/a.wav", "rock/live/a.wav", "rock/cover.jpg", "loose.wav"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    aligned = align_labels(read_labels(tmp_path), ["/x/rock/live/a.wav", "/x/pop/a.wav"])
    assert list(aligned["genre"]) == ["rock", "pop"]


def test_tracks_without_a_genre_are_named_and_repeats_count_once(caplog):
    labels = pd.DataFrame({"path": ["a", "b", "c"], "Genre": ["pop", None, "rock"]})
    aligned = align_labels(labels, ["c.wav", "b.wav", "z.wav", "a.wav", "c.wav"])
    assert aligned["genre"].to_dict() == {0: "rock", 3: "pop"}
    assert "b.wav, z.wav" in caplog.text
    assert "c.wav is listed again" in caplog.text
    with pytest.raises(MirexError, match="no track has a label"):
        align_labels(labels, ["z.wav"])
