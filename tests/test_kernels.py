"""How kernels are compiled and cached. These guard our uses of Numba's private interfaces."""

import importlib
import sys

import numpy as np
import pytest

from mirex_sim._kernels import kernel, lanes
from mirex_sim._kernels.lanes import WIDTH, fill, load, pick, store, total, widen

SOURCES = {
    "__init__": "",
    "numbers": "OFFSET = 10",
    "helpers": """
from mirex_sim._kernels import inlined

@inlined
def scaled(x):
    return 2 * x

@inlined
def unused(x):
    return 5 * x
""",
    "main": """
from mirex_sim._kernels import kernel
from trial import helpers
from trial.numbers import OFFSET

@kernel
def work(x):
    return helpers.scaled(x) + OFFSET
""",
}


@pytest.fixture
def package(tmp_path, monkeypatch):
    (tmp_path / "trial").mkdir()
    for name, source in SOURCES.items():
        (tmp_path / f"trial/{name}.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    return tmp_path / "trial"


def fresh_kernel():
    for name in [name for name in sys.modules if name.partition(".")[0] == "trial"]:
        del sys.modules[name]
    return importlib.import_module("trial.main").work


@pytest.mark.parametrize(
    ("module", "old", "new", "value", "is_cached"),
    [
        ("helpers", "2 * x", "3 * x", 13, False),
        ("main", "+ OFFSET", "- OFFSET", -8, False),
        ("main", "@kernel", "# a remark\n@kernel", 12, True),
        ("numbers", "10", "20", 22, False),
        ("helpers", "5 * x", "6 * x  # no kernel calls this", 12, True),
    ],
)
def test_an_edit_renews_only_the_kernels_that_it_bears_on(
    package, module, old, new, value, is_cached
):
    assert fresh_kernel()(1) == 12
    (package / f"{module}.py").write_text(SOURCES[module].replace(old, new))
    work = fresh_kernel()
    assert work(1) == value
    assert bool(work.stats.cache_hits) == is_cached


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_cache_is_replaced(package, suffix):
    work = fresh_kernel()
    work(1)
    (path,) = package.joinpath(work.stats.cache_path).glob(f"main.*.{suffix}")
    path.write_bytes(path.read_bytes()[:40])
    assert fresh_kernel()(1) == 12
    work = fresh_kernel()
    work(1)
    assert work.stats.cache_hits


@kernel
def _exercise(square, out):
    lanes.transpose(square)
    low, high = load(square, (0,)), load(square, (1,))
    store(out, (0,), pick(low, high, 1, 2) * fill(np.float32(3)) - low)
    return total(widen(high))


def test_lanes_compute_what_numpy_does():
    square = np.arange(WIDTH**2, dtype=np.float32).reshape(WIDTH, WIDTH)
    expected, out = square.T.copy(), np.empty(WIDTH, np.float32)
    assert _exercise(square, out) == expected[1].sum()
    assert np.array_equal(square, expected)
    assert np.array_equal(out, 3 * expected[:2].ravel()[1::2] - expected[0])
