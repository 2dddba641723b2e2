"""The grading page, used with mouse, keys and touch."""

import hashlib
import json
import shutil

import numpy as np
import pandas as pd
import pytest
import soundfile

from mirex_sim.evaluation import compare
from mirex_sim.evaluation.grading_folder import write_folder
from mirex_sim.evaluation.pool import draw_pool
from mirex_sim.formats.grades import read_judgments
from tests.evaluation.browsers import PHONE, in_both_browsers
from tests.evaluation.support import make_distances, make_labels

LABELS = make_labels(24)
SYSTEMS = {"good": make_distances(LABELS, 0.5), "poor": make_distances(LABELS, 3)}
POOL = draw_pool(SYSTEMS, LABELS, queries=2)
TOTAL = len(POOL.pairs)


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    music = tmp_path_factory.mktemp("music")
    for number, name in enumerate(LABELS["path"]):
        soundfile.write(music / name, np.sin(np.arange(40_000) * (number + 1) / 20), 8000)
    return write_folder(POOL, music / "test", search=music)


def start(page, index, name="Ann"):
    page.goto(index.as_uri())
    page.get_by_label("Who is grading?").fill(name)
    page.keyboard.press("Enter")
    return page


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def select_fine(page):
    page.dblclick("#fine")
    if page.context.browser.browser_type.name == "firefox":  # its driver sends two single clicks
        press(page, "Control+a")


def stored(page):
    """The first listener's (FINE, BROAD) of each pair, as the browser keeps them."""
    grades = json.loads(page.evaluate("Object.values(localStorage)[0]"))["grades"]
    return [(grade["fine"], grade["broad"]) for grade in grades]


def save(page, path):
    with page.expect_download() as download:
        page.get_by_role("button", name="Save grades").click()
    download.value.save_as(path)
    return path


def load(page, index, path, name=""):
    page.goto(index.as_uri())
    page.fill("#name", name)
    page.set_input_files("#file", path)
    page.locator("#message:visible:not(:empty), #load-fault:visible").wait_for()


@in_both_browsers
def test_the_box_edits_as_any_box_does_and_refuses_a_bad_value(page, index):
    press(start(page, index), "x 5 2 Enter c 9 0 Enter ArrowLeft ArrowLeft")
    select_fine(page)
    press(page, "Backspace 8 0")
    assert stored(page)[:2] == [(80, 1), (90, 2)]

    page.get_by_role("button", name="Next →").click()
    select_fine(page)
    press(page, "1 5 0 Enter")
    assert "“150” is not a number from 0 to 100" in page.inner_text("#fine-fault")
    assert page.inner_text("#position").startswith("Pair 2 of")
    assert stored(page)[:2] == [(80, 1), (90, 2)]

    press(page, "Control+a a z")
    assert (page.input_value("#fine"), stored(page)[1]) == ("az", (90, 2))
    press(page, "Control+a 7 2 . 5")
    assert stored(page)[1] == (72.5, 2)
    press(page, "ArrowLeft ArrowLeft Backspace 1 z")
    assert stored(page)[:2] == [(80, 1), (71.5, 0)]
    assert page.is_hidden("#fine-fault")


@in_both_browsers
def test_mouse_and_keys_mix(page, index):
    start(page, index).get_by_role("button", name="Play the query").click()
    press(page, "w")
    page.get_by_role("button", name="Pause the candidate").wait_for()
    page.get_by_role("button", name="Play the query").wait_for()
    page.click("#candidate input")
    press(page, "w ArrowRight")
    page.get_by_text("Somewhat similar").click()
    page.click("#slider", position={"x": 4, "y": 22})
    assert stored(page)[:2] == [(None, None), (0, 1)]

    press(page, "Shift+Tab c Enter")  # Enter on BROAD goes on, and changes nothing
    assert stored(page)[1] == (0, 2)
    page.get_by_text("Not similar").click()
    press(page, "ArrowRight")
    assert stored(page)[2] == (None, 0)
    assert page.inner_text("#position").startswith("Pair 4 of")
    page.focus("#next")
    press(page, "Enter Enter")
    assert page.inner_text("#position").startswith("Pair 6 of")


def test_shortcuts_work_on_a_russian_layout(page, index):
    keyboard = page.context.new_cdp_session(start(page, index))
    keyboard.send("Input.dispatchKeyEvent", {"type": "keyDown", "key": "ч", "code": "KeyX"})
    assert stored(page)[0] == (None, 1)


def test_listeners_share_a_browser_and_go_on_elsewhere(page, new_page, index, tmp_path):
    press(start(page, index, '=Zoë "Z", B'), "x 5 0 Enter c 9 0 Enter z")
    early = save(page, tmp_path / "early.csv")
    assert f"Saved 2 of {TOTAL} pairs" in page.inner_text("#message")
    assert "not finished" in page.inner_text("#message")
    text = early.read_text("utf-8")
    assert "track" not in text
    assert '"=' not in text

    page.get_by_role("button", name="Change").click()
    page.keyboard.type("Bo\n")
    assert page.inner_text("#position") == f"Pair 1 of {TOTAL} · 0 graded"
    press(page, "x 7 0")
    other = save(page, tmp_path / "other.csv")
    page.reload()
    page.get_by_role("button", name="Go on as =Zoë").click()
    assert page.inner_text("#position") == f"Pair 3 of {TOTAL} · 2 graded"

    resaved = tmp_path / "resaved.csv"
    pd.read_csv(early, dtype=str).to_csv(resaved, sep=";", index=False, lineterminator="\r\n")
    load(elsewhere := new_page(), index, resaved)
    assert elsewhere.inner_text("#listener") == '=Zoë "Z", B'
    press(elsewhere, "ArrowLeft ArrowLeft 6 0 Enter" + " x 6 0 Enter" * (TOTAL - 2))
    assert "All pairs are graded" in elsewhere.inner_text("#message")
    late = save(elsewhere, tmp_path / "late.csv")
    load(elsewhere, index, early)
    assert stored(elsewhere)[0] == (60, 1)

    result = compare(
        SYSTEMS, LABELS, judgments=pd.concat(map(read_judgments, [late, other, early]))
    )
    grades = [65, 90] + [60] * (TOTAL - 2)
    expected = pd.DataFrame(POOL.pairs, columns=["query", "candidate"]).assign(fine=grades)
    reference = compare(SYSTEMS, LABELS, judgments=expected)
    assert result.listening_tests[0].systems == reference.listening_tests[0].systems


def test_work_under_track_names_and_no_listener_is_taken_up(page, new_page, index, tmp_path):
    """The forms in which commit 10382cc's page kept and saved grades."""
    key = "mirex-sim:" + hashlib.sha256(json.dumps(POOL.pairs).encode()).hexdigest()[:16]
    grades = [{"fine": 40, "broad": 1}] + [{"fine": None, "broad": None}] * (TOTAL - 1)
    page.goto(index.as_uri())
    page.evaluate(
        "(x) => localStorage.setItem(...x)", [key, json.dumps({"at": 1, "grades": grades})]
    )
    page.reload()
    page.get_by_label("They are mine").check()
    page.fill("#name", "Ann")
    press(page, "Enter")
    assert stored(page)[:2] == [(40, 1), (None, None)]

    old = tmp_path / "judgments.csv"
    old.write_text('query,candidate,fine,broad\n"{}","{}",30,\n'.format(*POOL.pairs[1]))
    load(elsewhere := new_page(), index, old)
    assert "names no listener" in elsewhere.inner_text("#load-fault")
    load(elsewhere, index, old, "Ann")
    assert stored(elsewhere)[:2] == [(None, None), (30, None)]
    old.write_text('query,candidate,fine,broad\n"a.wav","b.wav",30,1\n')
    load(elsewhere, index, old, "Ann")
    assert "another listening test" in elsewhere.inner_text("#load-fault")


@in_both_browsers
def test_a_pair_that_will_not_play_takes_no_grade(page, index, tmp_path):
    folder = shutil.copytree(index.parent, tmp_path / "test")
    (folder / "audio" / "0002.wav").unlink()
    press(start(page, folder / "index.html"), "x 5")
    fault = page.locator("#candidate [role=alert]")
    fault.wait_for()
    press(page, "c 7 ArrowUp")
    assert fault.is_visible()
    assert stored(page)[0] == (None, None)
    press(page, "Enter x 5")
    assert fault.is_hidden()
    assert stored(page)[1] == (5, 1)


def test_by_touch_on_a_small_phone(new_page, index):
    page = new_page(**PHONE)
    page.goto(index.as_uri())
    page.fill("#name", "A" * 60)
    page.get_by_role("button", name="Start").tap()
    marked = []
    for _ in POOL.pairs:
        marked.append(page.get_by_text("New query").is_visible())
        page.get_by_label("Very similar").tap()
        page.tap("#slider", position={"x": 3, "y": 22})
        page.get_by_role("button", name="Next ungraded").tap()
    assert stored(page) == [(0, 2)] * TOTAL
    queries = [query for query, _ in POOL.pairs]
    assert marked == [queries.index(query) == n for n, query in enumerate(queries)]
    assert page.evaluate("document.documentElement.scrollWidth") == 320


@in_both_browsers
def test_a_mistyped_grade_never_takes_the_place_of_a_good_one(page, index):
    start(page, index)
    for typed in ("- 5", ". 5", ", 5"):
        press(page, typed)
        assert page.is_visible("#fine-fault")
        assert stored(page)[0] == (None, None)
        page.click("#question")
        press(page, "Escape")
        assert page.input_value("#fine") == ""

    press(page, "x 5 2 Control+a 1 5 0")
    assert stored(page)[0] == (52, 1)
    page.get_by_role("button", name="Next ungraded").click()
    press(page, "5 0 Enter")
    assert stored(page)[:2] == [(50, 1), (None, None)]


def test_a_held_key_acts_once(page, index):
    start(page, index)
    for _ in range(2):
        page.keyboard.down("q")
    page.get_by_role("button", name="Pause the query").wait_for()


@pytest.mark.parametrize(("sideways", "upwards", "fine"), [(0, 20, 30), (20, 0, 100)])
def test_a_finger_that_scrolls_from_the_slider_leaves_the_grade(
    new_page, index, sideways, upwards, fine
):
    page = start(new_page(**PHONE), index)
    press(page, "3 0")
    page.locator("#slider").scroll_into_view_if_needed()
    box = page.locator("#slider").bounding_box()
    x, y = box["x"] + 0.7 * box["width"], box["y"] + box["height"] / 2
    screen = page.context.new_cdp_session(page)
    for step, kind in enumerate(["touchStart", *["touchMove"] * 5]):
        point = {"x": x + step * sideways, "y": y - step * upwards}
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    page.wait_for_function("(fine) => document.getElementById('fine').value == fine", arg=fine)
    assert stored(page)[0] == (fine, None)


def test_two_tabs_keep_each_others_grades(page, index):
    press(start(page, index), "x 5 0 Enter")
    other = start(page.context.new_page(), index)
    press(other, "ArrowRight c 9 0")
    page.get_by_text("2 graded").wait_for()
    press(page, "z 1 0")
    other.get_by_text("3 graded").wait_for()
    assert stored(other)[:3] == [(50, 1), (10, 0), (90, 2)]
