"""Paths in what is published."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirex_sim.jobs.campaign.folder import place
from mirex_sim.jobs.campaign.privacy import Scrubber, public_names


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('File "{root}/a lab/sub (old)/run.py", line 3', 'File ".../run.py", line 3'),
        ("cannot open {root}/a lab/sub (old)/gone.bin: no", "cannot open .../gone.bin: no"),
        ("in {root}/a lab and then", "in ... and then"),
        ("cc -I{root}/a lab/sub (old) x.c", "cc -I... x.c"),
        ("file://{root}/x.wav", "file://.../x.wav"),
        ("\x1b[31m/gone/far/x.py\x1b[0m", ".../x.py"),
        ("PATH=/opt/a/bin:/opt/b/bin.", "PATH=...:...."),
        ('{"f": "\\/gone\\/far\\/x.py"}', '{"f": ".../x.py"}'),
        ("C:\\Users\\someone\\x.wav or ~/models/y.pt", ".../x.wav or .../y.pt"),
        ("/work/entries/a.py, /work/entries2/b.py, /work/entries", "./a.py, .../b.py, ."),
        ("(/gone/far/My Old Music/rock/a.wav, x)", "(.../a.wav, x)"),
        ("D:\\Some One\\x.wav", ".../x.wav"),
        ("read /music/rock/a b.wav", "read rock/a b.wav"),
    ],
)
def test_paths_go(tmp_path, text, expected):
    (tmp_path / "a lab/sub (old)").mkdir(parents=True)
    scrubber = Scrubber({"/work/entries": ".", "/music/": ""})
    assert scrubber.text(text.replace("{root}", str(tmp_path))) == expected


@pytest.mark.parametrize(
    "text", ["3/4 of rock/pop, 5 MB /s, a / b", "https://example.org/a/b.html </script>", "Q/R"]
)
def test_what_is_no_path_stays(text):
    assert Scrubber({}).text(text) == text


@given(st.lists(st.lists(st.sampled_from("abc"), max_size=5).map(tuple), min_size=1, unique=True))
def test_public_names_tell_tracks_apart(folders):
    paths = ["/".join(["/lab/music", *parts, "x.wav"]) for parts in folders]
    names = public_names(paths)
    assert len(set(names)) == len(paths)
    assert all(path.endswith(f"/{name}") for path, name in zip(paths, names, strict=True))
    assert not any("music" in name for name in names)


@given(st.lists(st.text(min_size=1), unique=True))
def test_any_names_get_safe_folders_of_their_own(names):
    folders = [place("small", name) for name in [*names, "\0A", "\0a", "\0.."]]
    assert len({folder.lower() for folder in folders}) == len(folders)
    assert all(f.count("/") == 2 and f.isascii() and "." not in f for f in folders)


def test_tracks_keep_their_names_under_labels_from_another_machine(lab):
    labels = lab.home / "labels.tsv"
    lines = labels.read_text().replace(str(lab.home.parent), "/home/someone").splitlines()
    labels.write_text("\n".join(lines[:-1]))  # the last track is known only by the list's name
    lab.enter("good")
    names = lab.run()["good"].scores.per_query.index
    assert sorted(names) == sorted(f"{track.parent.name}/{track.name}" for track in lab.tracks)
