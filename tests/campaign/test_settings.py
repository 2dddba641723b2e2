"""The campaign file: what it may look like, and that all of it is checked first."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mirex_sim.errors import MirexError
from mirex_sim.jobs.campaign import run_campaign
from mirex_sim.jobs.campaign.settings import Settings, read_settings, shipped_campaigns


def read(tmp_path, text):
    (tmp_path / "c.yaml").write_text(text)
    return read_settings(tmp_path / "c.yaml")[0]


def test_a_file_as_people_type_it(tmp_path):
    text = """
Title: 2014
Memory: 1.5 GiB
mirex-audio: yes
k: 1, 5
abstract:
submissions:
  2014: &base {Team: no, command: [false, 010, 1.10, {out}]}
  Next: {<<: *base, timeout: 1e3}
"""
    found = read(tmp_path, text)
    assert (found.title, found.memory, found.k) == ("2014", 1.5 * 2**30, (1, 5))
    assert found.mirex_audio and list(found.submissions) == ["2014", "Next"]
    later = found.submissions["Next"]
    assert (later.team, later.timeout) == ("no", 1000)
    assert later.calls == [["false", "010", "1.10", "{out}"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "expected keys"),
        ("timout: 3", "unknown key `timout`; did you mean `timeout`"),
        ("timeout: 0", "> 0.0 - at `timeout`"),
        ("timeout: 1h", "`timeout`"),
        ("memory: 8", "a size with its unit"),
        ("include: nothing", "`include` takes one of"),
        ("submissions: [a, b]", "each entry is a name"),
        ("submissions: {a: {command: ./run x}}", "submissions: a: no shell reads a command"),
        ("submissions: {a: {commands: [./run, x]}}", "each is a list"),
        ("submissions: {a: {command: [x]}, a: {}}", "line 1.*`a` is repeated"),
        ("collections: {a: {labels: x}}", "collections: a: .*`list`"),
    ],
)
def test_a_bad_form_names_the_place(tmp_path, text, message):
    with pytest.raises(MirexError, match=message):
        read(tmp_path, text)


def test_every_fault_is_listed_before_anything_runs(lab):
    lab.enter("good")
    (lab.home / "other.tsv").write_text("path\tgenre\nnone.wav\trock\n")
    lab.settings["differences"] = [["good", "nobody"]]
    lab.settings["collections"] |= {
        "gone": {"list": "gone.txt"},
        "other": {"list": "list.txt", "labels": "other.tsv"},
        "past": {"list": "list.txt", "published": "unheard-of"},
    }
    lab.settings["submissions"] |= {
        "absent": {"command": ["./absent", "{output}"]},
        "plain": {"command": ["./entrant.py", "{out}"]},
        "both": {"command": ["true"], "matrices": {"large": "gone.txt"}},
    }
    with pytest.raises(MirexError) as raised:
        lab.run()
    for fault in (
        *("10 faults", "gone.txt: cannot be read", "names no track of the list", "unheard-of"),
        *("'nobody' is none", "{output}", "'./absent' is not found", "is not executable"),
        *("expected one of", "'large' is none", "gone.txt is not a file"),
    ):
        assert fault in str(raised.value)
    assert not lab.site.exists() and not (lab.home / "started.txt").exists()


@pytest.mark.parametrize("name", shipped_campaigns())
def test_a_shipped_campaign_asks_for_collections(tmp_path, name):
    with pytest.raises(MirexError, match=f"^{name}: no collections"):
        run_campaign(name, tmp_path / "site")


def test_a_file_can_include_a_shipped_one(tmp_path):
    found = read(tmp_path, "{include: mutual-proximity, title: T, submissions: {x: {team: y}}}")
    assert found.title == "T" and list(found.submissions) == ["JS", "JS + MP", "x"]


KEYS = st.sampled_from([*Settings.__struct_fields__, "command", "commands", "list", "matrices"])
DOCUMENTS = st.recursive(
    st.sampled_from(["", "1", "x", "null", "-1", "nan", "8 GB", "!!set {}", "!!int 3"]),
    lambda inner: (
        st.lists(inner, max_size=3).map(lambda items: f"[{', '.join(items)}]")
        | st.dictionaries(KEYS, inner, max_size=3).map(
            lambda keys: "{" + ", ".join(f"{key}: {keys[key]}" for key in keys) + "}"
        )
    ),
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=200)
@given(DOCUMENTS, st.sampled_from(["%s", "submissions: {a: %s}", "collections: {a: %s}"]))
def test_any_document_is_read_or_refused(tmp_path, document, frame):
    try:
        assert isinstance(read(tmp_path, frame % document), Settings)
    except MirexError as error:
        assert "c.yaml" in str(error)
