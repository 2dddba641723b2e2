from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirex_sim import Component, MirexError, load_system
from mirex_sim.features.mfcc_gaussian import MfccGaussian
from mirex_sim.systems.loader import packaged_systems, system_path, to_yaml
from tests.support import mirex_sim

ENSEMBLE = system_path("ensemble").read_text()


def load(folder, text):
    (folder / "mine.yaml").write_bytes(text.encode())
    return load_system(folder / "mine.yaml")


@pytest.mark.parametrize("name", packaged_systems())
def test_a_packaged_system_survives_copying_and_writing(tmp_path, name):
    system = load_system(name)
    assert load(tmp_path, mirex_sim("show-system", name).stdout) == system
    assert load(tmp_path, to_yaml(system)) == system


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + ENSEMBLE.replace("\n", "  \r\n\r\n"),
        "---\n" + ENSEMBLE.replace("weight:", "Weight:").replace("false", "no"),
        ENSEMBLE.replace("weight: 3", "weight: '3'").replace("weight: 8", "weight: 8e0"),
        ENSEMBLE.replace("l1", "L1").replace("ssd", "SSD").replace("global", "Global"),
        ENSEMBLE.replace("standardise", "standardize"),
    ],
    ids=range(5),
)
def test_system_files_as_people_save_them(tmp_path, text):
    assert load(tmp_path, text) == load_system("ensemble")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("weight: 8", "wieght: 8", r"`wieght`.*components\[1\]"),
        ("weight: 8", "weight: -1", r"`weight` must.*components\[1\]"),
        ("weight: 8", "weight: .nan", r"`weight` must.*components\[1\]"),
        ("weight: 8", "weight: 0,8", r"components\[1\]"),
        ("weight: 8", "weight: 8, weight: 9", "line 8.*`weight` is repeated"),
        ("distance: js", "distance: l1", r"`distance` must be js.*components\[1\]"),
        ("distance: l2", "distance: l3", r"Unknown `distance` 'l3'.*components\[0\]"),
        ("distance: js", "distance: js, standardise: true", "`standardise` does not apply"),
        ("feature: ssd", "feature: os", "Unknown `feature` 'os'; choose from"),
        ("feature: ssd", "feature: ssd, embeddings: a.npz", "either `feature` or `embeddings`"),
        ("feature: ssd", "feature: ssd, settings: {bands: 3}", "ssd has no setting `bands`"),
        ("mfcc_gaussian", "mfcc_gaussian, settings: {window: 500}", "mfcc_gaussian: .*`window`"),
        ("mp: false", "mp: true\nrescaler: snn", "one rescaler"),
        ("mp: false", "rescaler: {method: snn, k: 0}", "snn: .*`k`"),
        ("mp: false", "rescaler: {k: 3}", "needs `method`"),
        ("feature: ssd", "feature: 'os:getcwd'", "Unknown `feature`"),
        ("mp: false", "mp: maybe", "`mp`"),
        ("mp: false", "mp: !!python/name:os.getcwd", "line 4: not valid YAML"),
        ("mp: false", "mp: " + "[" * 20_000, "not valid YAML"),
        ("mp: false", "#" * 70_000, "65,536 characters at most"),
    ],
    ids=lambda value: value[:30],
)
def test_a_fault_is_named_by_its_key(tmp_path, old, new, message):
    with pytest.raises(MirexError, match=f"mine.yaml.*{message}"):
        load(tmp_path, ENSEMBLE.replace(old, new))


@pytest.mark.parametrize("weights", [[0] * 5, [2, -1, 0, 0, 0], [np.nan] * 5, [1, 2], "abc", None])
def test_weights_are_checked_before_they_reach_a_kernel(weights):
    with pytest.raises(MirexError, match="weight"):
        load_system().with_weights(weights)


def test_settings_given_in_python_are_checked_too():
    with pytest.raises(MirexError, match="coefficients"):
        Component(MfccGaussian(coefficients=500), "js")


def test_rescalers_survive_writing_and_show_in_the_name_line(tmp_path):
    text = ENSEMBLE.replace("mp: false", "Rescaler: {Method: SNN, K: 5}")
    system = load(tmp_path, text.replace("distance: js", "distance: js, rescaler: mp_empirical"))
    assert load(tmp_path, to_yaml(system)) == system
    assert system.describe().startswith("ensemble +snn(k=5) [")
    assert "mfcc_gaussian(js +mp-empirical)" in system.describe()
    assert load_system(system, mp=True).mp
    assert load_system(system, mp=False) == system


def test_only_keeps_one_component():
    assert load_system(only="SSD").labels == ["ssd"]
    with pytest.raises(MirexError, match="no component sdd; choose from mfcc_vector"):
        load_system(only="sdd")


def test_an_unknown_name_lists_the_systems():
    with pytest.raises(MirexError, match="ensemble, fusion, gaussian"):
        load_system("ensembel")


def test_mp_can_be_overridden_both_ways():
    assert load_system("ensemble", mp=True).mp
    assert not load_system("fusion", mp=False).mp


@given(st.integers(0, len(ENSEMBLE)), st.integers(0, 9), st.text("{}[]:,-!&*?<|'\"01.e\n\t a"))
def test_only_our_errors_come_out(tmp_path_factory, at, cut, text):
    with suppress(MirexError):
        system = load(tmp_path_factory.getbasetemp(), ENSEMBLE[:at] + text + ENSEMBLE[at + cut :])
        assert system.weights.sum() == pytest.approx(1)
