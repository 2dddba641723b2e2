import pytest

from tests.campaign.lab import Lab
from tests.evaluation.conftest import browser, browsers, new_page  # noqa: F401


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path)


@pytest.fixture
def no_site(monkeypatch):
    """For tests of what is run: drawing the charts is most of a small campaign's time."""
    monkeypatch.setattr("mirex_sim.jobs.campaign.write_site", lambda *_: None)
