"""An output never destroys something else, and a failure leaves every file as it was."""

import io
import os
import sys

import numpy as np
import pytest
import soundfile

from mirex_sim.errors import MirexError
from mirex_sim.formats.archives import write_features
from mirex_sim.formats.files import check_output, remove, together, write_text
from mirex_sim.formats.kinds import OUTPUTS
from tests.evaluation.support import full_text, sparse_text

TRACKS = [f"{number}.wav" for number in range(30)]
DISTANCES = np.abs(np.subtract.outer(range(30), range(30)))[::-1, ::-1] / 7
PAGE = '<!doctype html>\n<head>\n<link rel="icon" href="data:,">\n<title>{}</title>\n<style>--ink:'


def written(write):
    write(file := io.BytesIO())
    return file.getvalue()


# Each content, with the one kind of output that may replace it.
FILES = [
    (full_text(TRACKS, DISTANCES), "matrix"),
    (sparse_text(TRACKS, DISTANCES, 1), "matrix"),
    ("mirex-sim ensemble\nlone.wav\n", "matrix"),
    (written(lambda file: np.savez(file, names=TRACKS, distances=DISTANCES)), "matrix"),
    (written(lambda file: write_features(file, {"names": np.array(TRACKS)})), "features"),
    (PAGE.format("A report"), "html"),
    ("table,row,column,value\n", "csv"),
    ("% Needs \\usepackage{booktabs}.\n", "latex"),
    ("# Held-out gain: +1.0\nname: tuned\ncomponents:\n- feature: ssd\n", "system"),
    ("path,genre,artist,album\n", "labels"),
    ('{\n  "finished": "",\n  "versions": {"mirex-sim": "1"}}', "provenance"),
    ("candidate,collection,weight of ssd\n", "scores"),
    ("candidate,genre\n", None),
    ("# Mine\nname: tuned\ncomponents:\n- feature: ssd\n", None),
    (written(lambda file: soundfile.write(file, np.zeros(9), 8000, format="WAV")), None),
    (written(lambda file: np.savez(file, names=TRACKS, vectors=DISTANCES)), None),
    ("\n".join(TRACKS), None),
    ("path,genre\na.wav,pop\n", None),
    ("id\tgenre\n1\trock\n2\tpop\n", None),
    ("path\tgenre\na.wav\trock,1\nb.wav\tpop,2\n", None),
    ("candidate,query,fine\n", None),
    (PAGE.format("Listening test"), None),
    ('<!doctype html><link rel="icon" href="data:,">\n<title>My page</title>', None),
    ("\\documentclass{article}\n", None),
]


@pytest.mark.parametrize(("content", "own_kind"), FILES, ids=range(len(FILES)))
def test_a_file_is_replaced_only_by_its_own_kind(tmp_path, content, own_kind):
    (path := tmp_path / "out").write_bytes(os.fsencode(content))
    for kind in OUTPUTS:
        if kind == own_kind:
            check_output(path, kind=kind)
        else:
            with pytest.raises(MirexError, match=r"out: this is .*, and is not replaced"):
                check_output(path, kind=kind)


def test_an_empty_file_is_replaced_unless_it_is_an_input(tmp_path):
    (path := tmp_path / "out").touch()
    check_output(path, kind="matrix")
    with pytest.raises(MirexError, match="would replace the input"):
        check_output(path, [path], kind="matrix")


@pytest.mark.parametrize("folder", ["/dev/fd", "/proc/self/fd"])
def test_a_descriptor_is_refused_through_any_link(tmp_path, folder):
    with open(tmp_path / "all.csv", "a") as stream:
        print("earlier", file=stream, flush=True)
        (tmp_path / "link").symlink_to(f"{folder}/{stream.fileno()}")
        (tmp_path / "folder").symlink_to(folder)
        for path in (tmp_path / "link", tmp_path / f"folder/{stream.fileno()}", "/dev/stdout"):
            with pytest.raises(MirexError, match="cannot be written"):
                write_text(path, "new")
    assert (tmp_path / "all.csv").read_text() == "earlier\n"


def test_a_dash_is_not_taken_for_a_file():
    with pytest.raises(MirexError, match="standard output"):
        check_output("-", kind="csv")


def test_files_change_together_or_not_at_all(tmp_path, monkeypatch):
    class FullDisk(io.StringIO):
        def flush(self):
            raise OSError("no space")

    def change():
        with together():
            write_text(tmp_path / "a", "new")
            with together():
                remove(tmp_path / "b")
            write_text(tmp_path / "c", "new")

    def contents():
        return {path.name: path.read_text() for path in tmp_path.iterdir()}

    for name in "ab":
        write_text(tmp_path / name, "old")
    with monkeypatch.context() as patch, pytest.raises(OSError, match="no space"):
        patch.setattr(sys, "stdout", FullDisk())
        change()
    assert contents() == {"a": "old", "b": "old"}
    change()
    assert contents() == {"a": "new", "c": "new"}
