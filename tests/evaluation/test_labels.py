import io
import zipfile

import numpy as np
import pandas as pd
import pytest

from mirex_sim.errors import FormatError, MirexError
from mirex_sim.formats.labels import align_labels, read_labels, tidy_labels
from mirex_sim.formats.matrices import read_matrix
from mirex_sim.formats.tags import read_tags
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
        ("a\tRock\tMetal\nb\tFolk\nc\tRock\tPunk\n", "may be a second genre"),
        ("a,x,y\nb,y,z\nc,x,w\n", "may be a second genre"),
        ("".join(f"{n},band{n // 2},title{n}\n" for n in range(40)), "20 values"),
        ("a,pop,lp1,x\nb,pop,lp2,x\n", "more values than the fourth"),
        ("path,label,style\na,EMI,pop\nb,EMI,rock\n", "line 1: .* `label` or `style`"),
        ("path,genre,Genre\na,pop,pop\nb,pop,rock\n", "`genre` or `Genre`"),
        ("id,name,genre\n1,x,pop\n", "path could be in the column `id` or `name`"),
        ("path,genre\na.wav,blues;slow\n", "line 2: 'blues;slow' is several.*`tags=`"),
        ("a.wav,blues;slow\nb.wav,pop;fast\n", "line 1: 'blues;slow' is several"),
        ("path\tgenre\na\tpop, slow\nb\tpop, fast\nc\tslow, fast\n", "line 2: .* is several"),
        ("TRACK_ID\tARTIST_ID\tPATH\tTAGS\nt\ta\t1.mp3\tx\ty\n", "use `tags=`"),
        ("path,genre\na.wav,pop\nb.wav,M\udcfasica\n", "line 3: this is not UTF-8"),
        ("path,genre\ncaf\udce9.wav,pop\n", "line 2: this is not UTF-8"),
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


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("path,artist\na.wav,x\n", ["a.wav", "", "x", ""]),
        ("pop,a.wav\n", ["a.wav", "pop", "", ""]),
        ("path,label,genre\na,EMI,pop\nb,EMI,rock\n", ["a", "pop", "", ""]),
        ("path,class,label\na,pop,0\nb,rock,1\n", ["a", "pop", "", ""]),
        ("path,id,genre\n/music,a.wav,pop\n", ["a.wav", "pop", "", ""]),
        ("path,genre\na,Hip-Hop/Rap\nb,Pop/Rock\nc,Pop\nd,Rock\n", ["a", "Hip-Hop/Rap", "", ""]),
        (
            ",album,artist,artist,track,track\n,id,id,name,genre_top,genres\ntrack_id,,,,,\n"
            '2,7,1,A Band,Rock,"[1, 2]"\n',
            ["2", "Rock", "A Band", "7"],
        ),
        (
            "## index\nrock.00000.wav ::: A, B ::: One\nrock.00001.wav ::: C ::: Two\n",
            ["rock.00000.wav", "rock", "A, B", ""],
        ),
        (
            "rock.00000.wav,rock,A\nrock.00001.wav,rock,B\n",
            ["rock.00000.wav", "rock", "A", ""],
        ),
    ],
)
def test_other_layouts(tmp_path, text, first):
    assert read_labels(save(tmp_path / "labels.csv", text)).iloc[0].tolist() == first


def test_named_columns_settle_a_header_in_doubt(tmp_path):
    path = save(tmp_path / "labels.csv", "path,label,style\na,EMI,pop\nb,EMI,rock\n")
    assert list(read_labels(path, columns=["path", "-", "genre"])["genre"]) == ["pop", "rock"]


def test_a_table_in_memory_is_checked_as_a_file_is():
    with pytest.raises(MirexError, match="several labels"):
        tidy_labels(pd.DataFrame({"genre": ["blues|slow"]}))
    with pytest.raises(MirexError, match="`label` or `style`"):
        tidy_labels(pd.DataFrame({"label": ["EMI", "EMI"], "style": ["pop", "rock"]}))


def test_a_real_file_name_need_not_be_utf8(tmp_path):
    (tmp_path / "music").mkdir()
    (tmp_path / "music" / "caf\udce9.wav").touch()
    labels = read_labels(save(tmp_path / "labels.csv", "path,genre\ncaf\udce9.wav,pop\n"))
    assert list(labels["path"]) == ["caf\udce9.wav"]


def test_several_files_are_merged_or_refused(tmp_path):
    genres = save(tmp_path / "genres.csv", "path,genre\nx/a.wav,pop\nx/b.wav,rock\n")
    artists = save(tmp_path / "artists.csv", "a.wav,Someone\n")
    others = save(tmp_path / "others.csv", "path,genre\ny/a.wav,jazz\ny/b.wav,jazz\nx/b,Rock\n")
    merged = read_labels([genres, artists, others], columns=["path", "artist"])
    assert merged.to_numpy().tolist() == [
        ["x/a.wav", "pop", "Someone", ""],
        ["x/b.wav", "rock", "", ""],
        ["y/a.wav", "jazz", "", ""],
        ["y/b.wav", "jazz", "", ""],
    ]
    with pytest.raises(FormatError, match=r"others.csv: the genre of a.wav is 'jazz' here"):
        read_labels([genres, save(others, "path,genre\na.wav,jazz\n")])


@pytest.mark.parametrize("read", [read_labels, read_tags, read_matrix])
def test_a_workbook_or_an_array_is_named(tmp_path, read):
    with zipfile.ZipFile(tmp_path / "book", "w") as book:
        book.writestr("[Content_Types].xml", "")
        book.writestr("xl/workbook.xml", "")
    np.save(array := io.BytesIO(), np.eye(2))
    (tmp_path / "array").write_bytes(array.getvalue())
    for name, kind in (("book", "a workbook; save it as CSV"), ("array", "an .npy array")):
        with pytest.raises(FormatError, match=f"{name}: this is {kind}"):
            read(tmp_path / name)


def test_artists_folders_are_not_taken_for_genres(tmp_path):
    for number in range(40):
        (tmp_path / f"Singer {number}" / "First").mkdir(parents=True)
        (tmp_path / f"Singer {number}" / "First" / "01.mp3").touch()
    with pytest.raises(FormatError, match=r"40 folders .* `mirex-sim labels`"):
        read_labels(tmp_path)
    assert read_labels(tmp_path, columns=["genre"])["genre"].nunique() == 40
    labels = read_labels(tmp_path, columns=["artist", "album"])
    assert labels.iloc[0].tolist()[1:] == ["", "Singer 0", "First"]
