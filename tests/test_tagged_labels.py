import shutil

import av
import mutagen.flac
import numpy as np
import pytest

from mirex_sim.errors import FormatError, MirexError
from mirex_sim.formats.labels import read_labels
from mirex_sim.formats.tagged_labels import labels_from_tags, write_labels
from tests.support import mirex_sim, write_list

TAGS = {"genre": "Música", "artist": '=HYPERLINK("x")', "album": "One, two"}


def tagged(path, codec="flac", tags=TAGS):
    with av.open(str(path), "w") as container:
        container.metadata.update(tags)
        stream = container.add_stream(codec, rate=48000, layout="mono")
        stream.codec_context.bit_rate = 64_000
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 9600), np.int16), layout="mono")
        frame.rate, frame.pts = 48000, 0
        container.mux([*stream.encode(frame), *stream.encode()])
    return path


@pytest.mark.parametrize(
    ("suffix", "codec"),
    [
        *(("flac", "flac"), ("mp3", "mp3"), ("m4a", "aac"), ("opus", "libopus")),
        *(("wav", "pcm_s16le"), ("wma", "wmav2"), ("wv", "wavpack"), ("mka", "flac")),
    ],
)
def test_tags_of_each_container(tmp_path, suffix, codec):
    path = tagged(tmp_path / f"song.{suffix}", codec)
    assert labels_from_tags([path]).iloc[0].to_dict() == {"path": str(path), **TAGS}


@pytest.mark.parametrize("name", ["labels.csv", "labels.tsv"])
def test_the_table_runs_no_formula_and_reads_back(tmp_path, name):
    table = labels_from_tags([tagged(tmp_path / "song.flac")])
    for _ in range(2):
        write_labels(table, tmp_path / name)
    assert "\"'=HYPERLINK" in (tmp_path / name).read_text()
    assert read_labels(tmp_path / name).equals(table)


@pytest.mark.parametrize("name", ["labels.csv", "labels.tsv"])
def test_no_label_is_lost_to_a_new_table(tmp_path, name):
    path, songs = (
        tmp_path / name,
        [tagged(tmp_path / "a.flac"), tagged(tmp_path / "b.flac", tags={})],
    )
    write_labels(labels_from_tags(songs[1:]), path)
    write_labels(table := labels_from_tags(songs), path)
    made, separator = path.read_text(), path.read_text()[len("path")]
    corrected, filled_in = made.replace("Música", "Fado"), f"{made.rstrip()}{separator}Album\r\n"
    for by_hand in (corrected, filled_in, f"{made}other.wav{separator}pop\n", f"{made}A note"):
        path.write_bytes(by_hand.encode())
        with pytest.raises(MirexError, match="would be lost"):
            write_labels(table, path)
        assert path.read_bytes() == by_hand.encode()


def test_the_command_counts_what_is_missing(tmp_path):
    several = mutagen.flac.FLAC(tagged(tmp_path / "a.flac"))
    several.update(genre=["Rock; Pop", "Folk"], artist="A", album="B")
    several.save()
    tagged(tmp_path / "b.flac", tags={})
    tracks = write_list(tmp_path / "list.txt", ["a.flac", "b.flac", "gone.flac"])
    result = mirex_sim("labels", tracks, status=3)
    assert result.stdout == "path,genre,artist,album\na.flac,Rock,A,B\nb.flac,,,\ngone.flac,,,\n"
    for remark in ("several genres", "no genre tag (1 of 3): b.flac", "gone.flac: no such file"):
        assert remark in result.stderr


def test_a_few_artists_folders_are_known_by_their_tags(tmp_path):
    for artist in ("Kid Example", "Rock Singer"):
        (tmp_path / artist).mkdir()
        tagged(tmp_path / artist / "01.flac", tags={"artist": artist, "genre": "Pop"})
    with pytest.raises(FormatError, match="named after their files' artists"):
        read_labels(tmp_path)
    for artist, genre in (("Kid Example", "pop"), ("Rock Singer", "rock")):
        shutil.move(tmp_path / artist, tmp_path / genre)
    assert list(read_labels(tmp_path)["genre"]) == ["pop", "rock"]
