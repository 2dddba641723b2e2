import os
from contextlib import suppress

import pytest
import soundfile
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mirex_sim.errors import FormatError
from mirex_sim.formats import lists
from mirex_sim.formats.lists import read_list


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for name in ("a b.wav", "#1.wav", "sub/é.WAV", "sub/._é.WAV", "sub/cover.jpg"):
        (tmp_path / "music" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "music" / name).touch()
    monkeypatch.chdir(tmp_path)
    return tmp_path / "music"


def paths_in(folder, text):
    (folder / "list.txt").write_bytes(text.encode())
    return [entry.path for entry in read_list(folder / "list.txt")]


@pytest.mark.parametrize(
    "text",
    [
        "a b.wav\n#1.wav\nsub/é.WAV",
        "\ufeffa b.wav\r\n#1.wav\r\nsub\\é.WAV\r\n",
        "a b.wav\r#1.wav\rsub/é.WAV\r",
        "a b.wav\n#1.wav\nsub/e\u0301.WAV",
        "\n# my list\n  a b.wav \t\n\n,,\n#1.wav\n#old.wav\n./sub/é.WAV\n\n",
        "#EXTM3U\n#EXTINF:30,A - B\nfile://FOLDER/a%20b.wav\nFOLDER/#1.wav\nsub/é.WAV\n",
        "\"a b.wav\"\n'#1.wav'\nsub/é.WAV\nsub/../a b.wav\n",
    ],
)
def test_lists_as_people_save_them(folder, text):
    expected = [str(folder / name) for name in ("a b.wav", "#1.wav", "sub/é.WAV")]
    assert paths_in(folder, text.replace("FOLDER", str(folder))) == expected


def test_the_working_folder_comes_before_the_lists(folder):
    (folder.parent / "a b.wav").touch()
    assert paths_in(folder, "a b.wav") == [str(folder.parent / "a b.wav")]


@pytest.mark.parametrize(("name", "head"), [("l.m3u", ""), ("l.M3U8", ""), ("l.txt", "#EXTM3U\n")])
def test_a_playlists_entry_is_never_the_working_folders(folder, name, head):
    for decoy in ("a b.wav", "gone.wav"):
        (folder.parent / decoy).touch()
    (folder / name).write_text(f"{head}a b.wav\ngone.wav\n")
    paths = [entry.path for entry in read_list(f"music/{name}")]
    assert paths == [str(folder / "a b.wav"), str(folder / "gone.wav")]


def test_escapes_are_undone_unless_they_are_the_files_name(folder):
    (folder / "100%25.wav").touch()
    text = f"#EXTM3U\nsub/%C3%A9.WAV\n100%25.wav\nfile://localhost{folder}/%231.wav\na%20b.wav"
    names = ("sub/é.WAV", "100%25.wav", "#1.wav", "a b.wav")
    assert paths_in(folder, text) == [str(folder / name) for name in names]


def test_another_encoding_is_refused_unless_it_is_the_files_name(folder):
    (folder / "l.m3u").write_bytes(b"#EXTM3U\n#EXTINF:3,Caf\xe9\na b.wav\nCaf\xe9.wav\n")
    with pytest.raises(FormatError, match=r"l\.m3u, line 4: this is not UTF-8"):
        read_list(folder / "l.m3u")
    try:
        (folder / os.fsdecode(b"Caf\xe9.wav")).touch()
    except OSError:
        pytest.skip("this file system takes only UTF-8 names")
    assert os.path.exists(read_list(folder / "l.m3u")[1].path)


@given(st.lists(st.sampled_from(["a b.wav", "sub", "é.WAV", "music", ".", "..", "", "~", "x"])))
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_the_quick_way_to_a_path_agrees_with_the_full_one(folder, parts):
    name = "/".join(parts) or "x"
    for home in ("", "music"):
        assert lists.entries_of([name], "list", home)[0].path == lists.locate(name, "", home)


def test_a_folder_gives_audio_of_any_name_and_counts_the_rest(folder, caplog):
    (folder / "...and more").mkdir()
    (folder / ".git").mkdir()
    found = {"...and more/a.mka": "WAV", "b.txt": "FLAC", "c": "AU", "d.sph": "NIST"}
    for name, kind in found.items():
        soundfile.write(folder / name, [0.5] * 8000, 8000, format=kind)
    (folder / "notes.dat").write_text("not music\n" * 100)
    os.mkfifo(folder / "pipe")
    with caplog.at_level("INFO", "mirex_sim"):
        entries = read_list("music")
    names = {entry.name.removeprefix("music/") for entry in entries}
    assert names == {*found, "#1.wav", "a b.wav", "sub/é.WAV"}
    left_out = {"file(s) without audio": 3, "hidden file(s)": 1, "hidden folder(s)": 1}
    assert entries.left_out == left_out
    assert all(f"{count} {cause}" in caplog.text for cause, count in left_out.items())


def test_a_folder_gives_its_audio_once_even_with_a_loop(folder):
    (folder / "sub/loop").symlink_to(folder)
    names = [entry.name for entry in read_list("music")]
    assert names == ["music/#1.wav", "music/a b.wav", "music/sub/é.WAV"]


def test_a_link_is_one_track_however_it_is_reached(folder):
    (folder / "link.wav").symlink_to("a b.wav")
    assert paths_in(folder, "sub/../link.wav\nlink.wav") == [str(folder / "link.wav")]


def test_a_repeated_entry_counts_once_and_is_named(folder, caplog):
    assert len(paths_in(folder, "a b.wav\n./a b.wav\nsub/../a b.wav")) == 1
    assert read_list(folder / "list.txt").left_out == {"path(s) listed again": 2}
    assert "./a b.wav is listed again" in caplog.text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n# nothing\n", "names no audio files"),
        ("a.wav\nb.wav\trock", "line 2: expected one path"),
        ("a\0.\0w\0", "line 1: this is not UTF-8"),
        ("[playlist]\nFile1=a b.wav", "a PLS playlist"),
        ('FILE "a b.wav" WAVE\n  TRACK 01 AUDIO', "a cue sheet"),
        ('<?xml version="1.0"?>\n<playlist>', "an XML playlist"),
        ("x" * 5000, "line 1: too long"),
    ],
    ids=lambda value: value[:20].replace("\0", ""),
)
def test_a_bad_list_is_named_with_its_cause(folder, text, cause):
    with pytest.raises(FormatError, match=f"list.txt.*{cause}"):
        paths_in(folder, text)


@given(st.binary() | st.text("#\"'/\\~.:%0file\n\t ").map(str.encode))
def test_only_our_errors_come_out(tmp_path_factory, data):
    path = tmp_path_factory.getbasetemp() / "fuzzed-list.txt"
    path.write_bytes(data)
    with suppress(FormatError):
        entries = read_list(path)
        assert 0 < len(entries) <= lists.MAX_TRACKS
        assert not any("\t" in entry.name or "\n" in entry.name for entry in entries)
