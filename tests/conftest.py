import shutil
from itertools import product

import pytest
import soundfile
from hypothesis import settings

from mirex_sim.demo.synthesis import STYLES, synthesise

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Escape file names that are not UTF-8 in captured logs: xdist stops at them."""
    report = yield
    report.sections = [
        (title, text.encode(errors="backslashreplace").decode()) for title, text in report.sections
    ]
    return report


@pytest.fixture(scope="session")
def music(tmp_path_factory):
    """24 short synthetic clips, named STYLE_ARTIST_TRACK.wav. Tests must not change them."""
    folder = tmp_path_factory.mktemp("music")
    for style, artist, track in product(STYLES, range(3), range(2)):
        samples = synthesise(style, artist, track, seconds=3)
        soundfile.write(folder / f"{style}_{artist}_{track}.wav", samples, 22050)
    return sorted(folder.iterdir())


@pytest.fixture(scope="session")
def stored(tmp_path_factory, music):
    """A scratch folder that has the ensemble's features of `music`."""
    from mirex_sim import extract

    folder = tmp_path_factory.mktemp("stored")
    extract(folder, music)
    return folder


@pytest.fixture
def scratch(tmp_path, stored):
    """A copy of `stored`, which spares most tests the start of workers."""
    return shutil.copytree(stored, tmp_path / "scratch")
