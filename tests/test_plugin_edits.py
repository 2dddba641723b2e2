"""A plug-in's hash changes with every edit that could change its rows, and only then."""

import sys
import types

import numpy as np
import pytest

from mirex_sim import Component, Execution, PluginError, System, export, features_of, load_system
from mirex_sim.plugins.digests import code_digest

START = """
import collections, enum, functools, importlib, math, re
import numba, numpy as np
from mirex_sim import Feature
"""
END = """
class Level(Feature):
    def extract(self, clip):
        return thing
"""
CELLS = [
    ("thing = [[1, 2], [3]]", "1, 2], [3", "1], [2, 3"),
    ("thing = [min, max, min]", "max, min", "max, max"),
    ("thing = collections.deque([1])", "1", "2"),
    ("thing = collections.defaultdict(lambda: 1)", "1", "2"),
    ("thing = {1, abs, 'a'}", "abs", "max"),
    ("thing = re.compile('a')", "'a'", "'b'"),
    ("thing = np.log", "log", "exp"),
    ("thing = np.vectorize(lambda x: x + 1)", "1", "2"),
    ("thing = np.random.default_rng(1)", "1", "2"),
    ("thing = functools.partial(round, ndigits=1)", "1", "2"),
    ("thing = functools.cache(lambda: 1)", "1", "2"),
    ("thing = numba.njit(lambda x: x + 1)", "1", "2"),
    ("thing = numba.vectorize(lambda x: x + 1)", "1", "2"),
    ("thing = numba.njit(fastmath=False)(lambda x: x)", "False", "True"),
    ("import numpy.fft as thing", "fft", "linalg"),
    ("def thing(a, b): return a - b", "a, b): return a - b", "b, a): return b - a"),
    ("def thing(): return thing.gain\nthing.gain = 1", "1", "2"),
    ("def f(): return 1\ndef thing(): return globals()['f']()", "1", "2"),
    ("X = 1\ndef thing():\n class C: y = X", "1", "2"),
    ("class E(enum.Enum): A = 1\nthing = E.A", "1", "2"),
    ("class C:\n def f(self): return 1\nthing = C().f", "1", "2"),
    ("class C:\n @property\n def f(self): return 1\nthing = C()", "1", "2"),
    ("class C(dict):\n def f(self): return 1\nthing = C()", "1", "2"),
    ("class C:\n def __init__(s): s.gain = 1\nthing = functools.wraps(abs)(C())", "1", "2"),
]


@pytest.fixture
def notebook(monkeypatch):
    """Runs cells in a new session, and gives their feature's hash."""

    def session(cells):
        monkeypatch.setitem(sys.modules, "__main__", main := types.ModuleType("__main__"))
        exec(START + cells + END, vars(main))
        return code_digest(main.Level())

    return session


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """Writes files into a folder from which modules are imported, for this test alone."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def write(name, text):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
        return tmp_path / name

    yield write
    for name, module in list(sys.modules.items()):
        if str(vars(module).get("__file__")).startswith(str(tmp_path)):
            del sys.modules[name]


@pytest.mark.parametrize(("cell", "old", "new"), CELLS)
def test_an_edited_cell(notebook, cell, old, new):
    assert notebook(cell) != notebook(cell.replace(old, new))
    # From 3.13 on, the code of a class within a function holds its line number.
    gap = "; " if sys.version_info >= (3, 13) and "\n class " in cell else "\n\n"
    assert notebook(cell) == notebook(f"unused = 1{gap}{cell}")


@pytest.mark.parametrize(
    "line", ["import first", "importlib.import_module('first')", "from loose import deep"]
)
def test_an_edit_to_what_an_import_imports(notebook, desk, line):
    for name in ("first.py", "loose/deep.py"):
        desk(name, "import second")
    desk("second.py", "GAIN = 1")
    before = notebook(cell := f"def thing(): {line}")
    assert notebook(cell) == before
    desk("second.py", "GAIN = 2")
    assert notebook(cell) != before


PLUGIN = """
import gains
from mirex_sim import Feature

class Level(Feature):
    def extract(self, clip):
        return [gains.GAIN]
"""


def test_loading_a_file_again_takes_the_edits_beside_it(desk):
    plugin, system = desk("a.py", PLUGIN), desk("s", "components: [{feature: level, distance: l1}]")
    for gain in (1, 20):
        desk("gains.py", f"GAIN = {gain}")
        loaded = load_system(system, plugin=plugin)
        assert features_of(np.ones(22050), 22050, system=loaded)["level"] == gain


def test_a_constant_that_the_workers_would_not_see_is_refused(tmp_path, desk, music):
    desk("gains.py", "GAIN = 1")
    desk("levels.py", PLUGIN)
    import gains
    import levels

    gains.GAIN = 3
    system = System("x", [Component(levels.Level, "l1")])
    with pytest.raises(PluginError, match=r"gains\.GAIN is 3 in your program, but 1 in its file"):
        export(tmp_path / "scratch", music[:2], system=system, execution=Execution(jobs=1))
