import numpy as np
import pytest
import soundfile

from mirex_sim.evaluation.reports.templates import render
from tests.evaluation.browsers import in_both_browsers

pytestmark = in_both_browsers

SET_UP = """
const [a, b] = ["a", "b"].map((id) => new Player(document.getElementById(id), { label: id }));
a.load("tone.wav");
b.load("late.wav");
bindShortcuts({ q: () => a.toggle() });
"""


@pytest.fixture
def players(page, tmp_path):
    soundfile.write(tmp_path / "tone.wav", np.sin(np.arange(240_000) / 5), 8000)
    html = f'<p id="a"></p><p id="b"></p><input id="box"><script>{render("player.js")}{SET_UP}'
    (tmp_path / "index.html").write_text(html + "</script>")
    page.goto((tmp_path / "index.html").as_uri())
    return page


def test_one_clip_sounds_at_a_time_and_keys_work_after_a_click(players, tmp_path):
    page = players
    page.locator("#b [role=alert]").wait_for()
    page.click("#a input")
    page.wait_for_function("document.querySelector('#a audio').currentTime > 10")
    page.keyboard.press("q")
    page.wait_for_function("a.playing")
    assert page.is_visible("#b [role=alert]")

    (tmp_path / "late.wav").write_bytes((tmp_path / "tone.wav").read_bytes())
    page.click("#b button")
    page.wait_for_function("b.playing && b.ready && !a.playing")
    assert page.is_hidden("#b [role=alert]")

    page.click("#box")
    page.keyboard.press("q")
    assert page.input_value("#box") == "q"
    assert not page.evaluate("a.playing")
