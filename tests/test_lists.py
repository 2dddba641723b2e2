from contextlib import suppress

import pytest
from hypothesis import given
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
        "#EXTM3U\n#EXTINF:30,A - B\nfile://FOLDER/a%20b.wav\nFOLDER/#1.wav\nmusic/sub/é.WAV\n",
        "\"a b.wav\"\n'#1.wav'\nsub/é.WAV\nsub/../a b.wav\n",
    ],
)
def test_lists_as_people_save_them(folder, text):
    expected = [str(folder / name) for name in ("a b.wav", "#1.wav", "sub/é.WAV")]
    assert paths_in(folder, text.replace("FOLDER", str(folder))) == expected


def test_the_working_folder_comes_before_the_lists(folder):
    (folder.parent / "a b.wav").touch()
    assert paths_in(folder, "a b.wav") == [str(folder.parent / "a b.wav")]


def test_a_folder_gives_its_audio_once_even_with_a_loop(folder):
    (folder / "sub/loop").symlink_to(folder)
    names = [entry.name for entry in read_list("music")]
    assert names == ["music/#1.wav", "music/a b.wav", "music/sub/é.WAV"]


def test_a_repeated_entry_counts_once_and_is_named(folder, caplog):
    assert len(paths_in(folder, "a b.wav\n./a b.wav")) == 1
    assert "./a b.wav is listed again" in caplog.text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n# nothing\n", "names no audio files"),
        ("a.wav\nb.wav\trock", "line 2: expected one path"),
        ("a\0.\0w\0", "line 1: this is not UTF-8"),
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
