"""Features, distances and rescalers from outside the package."""

import subprocess
import sys
from functools import partial

import numpy as np
import pytest
import soundfile
import soxr
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from mirex_sim import (
    AudioError,
    Clip,
    Component,
    Feature,
    Index,
    MirexError,
    PluginError,
    Rescaler,
    System,
    distance_matrix,
    features_of,
    load_system,
    rescale_distances,
)
from mirex_sim.plugins.digests import code_digest
from mirex_sim.systems.loader import to_yaml
from tests.support import mirex_sim

PLUGIN = """
from functools import cache
import numpy as np
from mirex_sim import Feature
import beside

@cache
def levels():
    return np.linspace(0.1, 0.9, 4)

class LoudRMSLevel(Feature):
    def set_up(self):
        open("set-ups", "a").write("x")
        return levels()

    def extract(self, clip):
        import later
        return np.quantile(clip.samples, self.prepared) * beside.GAIN * later.GAIN
"""


class Spread(Feature):
    def extract(self, clip):
        return np.quantile(clip.samples, [0.6, 0.9])


def test_a_file_is_set_up_once_a_worker_and_never_served_its_old_rows(tmp_path, music):
    files = {"desk.py": PLUGIN, "beside.py": "GAIN = 1\n", "later.py": "GAIN = 1\n"}
    files["s.yaml"] = "components: [{feature: loud_rms_level, distance: l1}]"
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    call = ["export", "scratch", music[0].parent, "out.npz", "--system", "s.yaml", "-j", 2]

    def exported(analysed, plugin="desk.py"):
        assert f"{analysed} analysed" in mirex_sim(*call, "--plugin", plugin, cwd=tmp_path).stderr
        return np.load(tmp_path / "out.npz")["loud_rms_level"]

    assert "--plugin" in mirex_sim(*call, cwd=tmp_path, status=1).stderr
    first = exported(24)
    assert 1 <= len((tmp_path / "set-ups").read_text()) <= 2
    assert_array_equal(exported(0, "desk"), first)
    for factor, name in ((10, "beside.py"), (100, "later.py")):
        (tmp_path / name).write_text("GAIN = 10\n")
        assert_allclose(exported(24), factor * first)


NOTEBOOK = """
import functools, sys, threading
import numpy as np
import mirex_sim

def rows():
    system = mirex_sim.System("x", [mirex_sim.Component(Level, lambda a, b: abs(a - b.T))])
    result = mirex_sim.export("scratch", sys.argv[1:], system=system)
    print(result.outcome.analysed, round(float(result.features["level"].max())))

@functools.cache
def gain():
    return GAIN

class Level(mirex_sim.Feature):
    def extract(self, clip):
        return [gain() * np.abs(clip.samples).max()]

for GAIN in (1, 1, 3):
    rows()
"""


def test_a_notebooks_class_is_stored_until_what_it_uses_changes(tmp_path, music):
    call = [sys.executable, "-c", NOTEBOOK, *music[:2]]
    sessions = [subprocess.check_output(call, cwd=tmp_path, text=True) for _ in range(2)]
    assert sessions == ["2 1\n0 1\n2 3\n", "0 1\n0 1\n0 3\n"]


def test_an_installed_package_needs_no_option(tmp_path, monkeypatch):
    (tmp_path / "their_package.py").write_text("def far(rows, columns): ...")
    (info := tmp_path / "theirs-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: theirs\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[mirex_sim.distances]\ntheirs = their_package:far\n")
    monkeypatch.syspath_prepend(tmp_path)
    for name in ("theirs", "far"):
        assert Component("ssd", name).distance.method_name() == "far"


def test_a_plugin_cannot_take_one_of_our_names():
    with pytest.raises(MirexError, match="more than one feature is called ssd"):
        load_system("ensemble", plugin=type("Ssd", (Spread,), {}))


@pytest.mark.parametrize(
    ("text", "message"),
    [(None, "cannot be read"), ("def (", "SyntaxError"), ("\n1 / 0", r"ZeroDivision.*line 2")],
)
def test_a_file_that_does_not_load_is_named(tmp_path, text, message):
    if text:
        (tmp_path / "bad.py").write_text(text)
    with pytest.raises(PluginError, match=f"bad.py.*{message}"):
        load_system(plugin=tmp_path / "bad.py")


def test_a_functions_arguments_and_a_features_settings_are_part_of_the_digest():
    class Scaled(Spread):
        table: np.ndarray

    first, second = np.zeros(5000), np.zeros(5000)
    second[2500] = 1  # which the array's repr would leave out
    assert (
        code_digest(Scaled(first))
        == code_digest(Scaled(first.copy()))
        != code_digest(Scaled(second))
    )
    low, high = (Component("ssd", partial(cdist, metric="minkowski", p=p)).distance for p in (1, 3))
    assert code_digest(low) != code_digest(high)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (lambda: 1 / 0, r"failed on the samples: ZeroDivisionError.*test_plugins.py, line"),
        (lambda: load_system("absent"), "failed on the samples: absent"),
        (lambda: None, "gave None"),
        (lambda: [np.nan], "NaN"),
        (lambda: [1e20], "over 1e\\+15"),
        (lambda: np.ones((2, 2)), r"shape \(2, 2\)"),
        (list, r"shape \(0,\)"),
        (lambda: ["a"], "not one row"),
    ],
)
def test_a_bad_row_names_the_feature(row, message):
    class Faulty(Feature):
        def extract(self, clip):
            return row()

    with pytest.raises(PluginError, match=f"the feature faulty .*{message}"):
        features_of(np.ones(22050), 22050, system=System("x", [Component(Faulty, "l1")]))


class Choosy(Feature):
    fault: str

    def extract(self, clip):
        if clip.length > 2 * clip.rate:
            return [clip.samples.std()]
        if self.fault == "ragged":
            return [1, 2]
        raise (AudioError if self.fault == "declines" else KeyError)("too brief")


def test_a_fault_in_a_worker_names_the_track(tmp_path, music):
    soundfile.write(brief := tmp_path / "brief.wav", np.ones(22050) / 2, 22050)

    def table(fault):
        system = System("x", [Component(Choosy(fault), "l1")])
        return distance_matrix(tmp_path, [*music[:3], brief], system=system)

    assert table("declines").attrs["failures"] == {str(brief): "too brief"}
    for fault in ("raises", "ragged"):
        with pytest.raises(PluginError, match=r"the feature choosy .*brief\.wav"):
            table(fault)


def test_a_plain_function_gives_what_the_kernel_gives(scratch, music):
    plain, ours = (
        System("x", [Component("ssd", distance, standardise=True)], rescaler="mp")
        for distance in (partial(cdist, metric="cityblock"), "l1")
    )
    table = distance_matrix(scratch, music, system=plain)
    assert_allclose(table, distance_matrix(scratch, music, system=ours), rtol=1e-4)
    found = Index(scratch, music, system=plain).similar(music[0], 23)
    assert_allclose(found["distance"], np.sort(table.iloc[0])[1:], rtol=1e-6)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda a, b: a.nothing, r"failed on the tracks from .*\.wav.*AttributeError"),
        (lambda a, b: -cdist(a, b), r"between .*\.wav and .*\.wav"),
        (lambda a, b: cdist(a, b) * np.nan, "gave nan"),
        (lambda a, b: cdist(a, b)[0], r"expected numbers of shape \(24, 24\)"),
        (lambda a, b: cdist(a, b + 5), "not symmetric"),
        (lambda a, b: a.sort(), "read-only"),
    ],
)
def test_a_bad_distance_is_named(scratch, music, function, message):
    with pytest.raises(PluginError, match=f"the distance <lambda> of ssd .*{message}"):
        distance_matrix(scratch, music, system=System("x", [Component("ssd", function)]))


@pytest.mark.parametrize(
    ("fit", "apply", "message"),
    [
        (np.mean, None, "for each track"),
        (None, lambda tile, a, b: tile - a[:, None] - b, r"between .*\.wav and"),
        (None, lambda tile, a, b: None, "gave None"),
        (None, lambda tile, a, b: tile / a[:, None], "not symmetric"),
    ],
)
def test_a_bad_rescaler_is_named(scratch, music, fit, apply, message):
    methods = {"fit": staticmethod(fit or partial(np.mean, axis=1)), "apply": staticmethod(apply)}
    faulty = type("Faulty", (Rescaler,), methods)
    with pytest.raises(PluginError, match=f"the rescaler faulty .*{message}"):
        distance_matrix(
            scratch, music, system=System("x", [Component("ssd", "l1")], rescaler=faulty)
        )


def test_an_array_may_be_rescaled_by_rows_alone():
    class ByRow(Rescaler):
        def fit(self, distances):
            return distances.max(axis=1, keepdims=True)

        def apply(self, tile, rows, columns):
            return tile / rows

    assert rescale_distances([[0, 1, 2], [1, 0, 4], [2, 4, 0]], ByRow)[1].tolist() == [0.25, 0, 1]


@pytest.mark.parametrize("source_rate", [8000, 22050, 44100, 48000, 44101])
def test_a_stretch_is_that_part_of_the_whole_resampled(source_rate):
    source = np.random.default_rng(0).integers(-9000, 9000, 4 * source_rate, np.int16)
    whole = soxr.resample(source / np.abs(source).max(), source_rate, 16000)
    clip = Clip(source, 16000, source_rate=source_rate)
    assert clip.length == len(clip.samples) == 64000
    for start, count in ((0, 900), (33333, 5000), (63000, 5000)):
        assert_allclose(clip.stretch(start, count).samples, whole[start:][:count], atol=1e-4)


def test_a_feature_hears_above_the_usual_band_at_its_own_rate():
    class Pitch(Feature):
        sample_rate = 48000

        def extract(self, clip):
            return [clip.spectrum(480, 160).mean(axis=0).argmax() * clip.rate / 480]

    tone = np.sin(2 * np.pi * 15000 * np.arange(44100) / 44100)
    system = System("x", [Component(Pitch, "l1"), Component("ssd", "l1")])
    assert features_of(tone, 44100, system=system)["pitch"] == 15000


SETTINGS = """
from __future__ import annotations
import dataclasses, enum, typing
from pathlib import Path
import numpy as np
from mirex_sim import Feature

if typing.TYPE_CHECKING:
    from elsewhere import Unknown

class Mode(enum.Enum):
    LOW, HIGH = "low", "high"

@dataclasses.dataclass(frozen=True)
class Many(Feature):
    path_settings = ["folder"]
    spectra = [[512, 256]]

    folder: Path | None = None
    either: Path | str = ""
    table: np.ndarray = None
    mode: Mode = Mode.LOW
    edges: tuple[float, ...] = ()
    other: Unknown = None

    def set_up(self):
        object.__setattr__(self, "gain", float((self.folder / "gain").read_text()))

    def extract(self, clip):
        return self.gain * self.table * self.edges * (self.mode is Mode.HIGH)
"""


def test_settings_of_many_types_come_from_a_file_and_go_back(tmp_path):
    (plugin := tmp_path / "many.py").write_text(SETTINGS)
    (tmp_path / "model").mkdir()
    given = "{folder: model, either: a, table: [1, 2], mode: high, edges: [1, 1e1], other: 3}"
    text = f"components: [{{feature: many, settings: {given}, distance: l1}}]"
    for gain in (1, 2):
        (tmp_path / "model/gain").write_text(str(gain))
        (tmp_path / "s.yaml").write_text(text)
        system = load_system(tmp_path / "s.yaml", plugin=plugin)
        row = features_of(np.ones(22050), 22050, system=system)["many"]
        assert row.tolist() == [gain, 20 * gain]
        text = to_yaml(system)


def test_a_feature_may_set_attributes_but_not_settings():
    class Kept(Feature):
        size: int = 2

        def __post_init__(self):
            self.double = 2 * self.size

        def set_up(self):
            self.table = np.ones(self.double)

        def extract(self, clip):
            return self.table

    system = System("x", [Component(feature := Kept(), "l1")])
    assert features_of(np.ones(22050), 22050, system=system)["kept"].tolist() == [1] * 4
    assert not hasattr(feature, "table")
    with pytest.raises(AttributeError, match="`size` is fixed"):
        feature.size = 3


def test_a_rescaler_cannot_keep_what_it_saw_of_a_few_rows():
    class Keeper(Rescaler):
        def fit(self, distances):
            self.mean = distances.mean()
            return distances[:, 0]

    with pytest.raises(PluginError, match=r"keeper set `self\.mean`"):
        rescale_distances([[0, 1], [1, 0]], Keeper)


@pytest.mark.parametrize(
    ("name", "value"),
    [("sample_rate", 16.0), ("sample_rate", 0), ("spectra", (512, 256)), ("path_settings", "file")],
)
def test_a_slip_in_a_declaration_is_named(name, value):
    with pytest.raises(PluginError, match=f"the feature slip: `{name}` must"):
        Component(type("Slip", (Spread,), {name: value}), "l1")


@pytest.mark.parametrize(
    "shared", [lambda clip: clip.samples, lambda clip: clip.spectrum(512, 256)]
)
def test_a_feature_cannot_change_what_the_others_get(shared):
    class Vandal(Feature):
        def extract(self, clip):
            shared(clip)[:] = 0

    with pytest.raises(PluginError, match=r"the feature vandal .*read-only"):
        features_of(np.ones(22050), 22050, system=System("x", [Component(Vandal, "l1")]))
