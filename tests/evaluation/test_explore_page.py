"""The explore page, used as a person uses it."""

import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
from scipy.spatial.distance import cdist

from mirex_sim.formats.lists import read_list
from mirex_sim.jobs.explore import explore
from tests.evaluation.browsers import PHONE, in_both_browsers
from tests.evaluation.support import full_text, make_labels, save, sparse_text

expect = pytest.importorskip("playwright.sync_api").expect

MARKUP = "</script><img src=x onerror=alert(1)>"
ODD_NAMES = ["#1 50% a&b=c?+.wav", "<b>Beyoncé 音.wav", "latin \udce9.wav", "latin \udce8.wav"]
TWINS = [20, 21]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("odd #folder")
    labels = make_labels(48).astype(object).replace({"genre2": MARKUP})
    labels.loc[:3, "path"] = ODD_NAMES
    labels["path"] = [str(folder / name) for name in labels["path"]]
    for path in labels["path"]:
        soundfile.write(os.fsencode(path), np.sin(np.arange(160_000) / 3) / 9, 8000)
    points = np.random.default_rng(0).normal(size=(2, 48, 8))
    points[:, TWINS[1]] = points[:, TWINS[0]] + 0.01  # a tie's order would depend on the folder
    first, second = (cdist(each, each) for each in points)
    matrices = [
        save(folder / "a.txt", full_text(labels["path"], first, "first [mp]")),
        save(folder / "b.txt", sparse_text(labels["path"], second, name=MARKUP)),
    ]
    page = explore(matrices, labels, out=folder / "out")
    return SimpleNamespace(url=page.as_uri(), labels=labels, first=first, matrices=matrices)


def listed(page):
    """The names in the first system's column."""
    return page.locator("#columns section").first.locator(".results .name")


def top_ten(site, query, filtered):
    artists = site.labels["artist"]
    others = [n for n in site.first[query].argsort() if n != query]
    return [n for n in others if not (filtered and artists[n] == artists[query])][:10]


def names(site, numbers):
    texts = [Path(site.labels["path"][n]).name for n in numbers]
    return [
        t.replace("\udce8.wav", "\ufffd.wav").replace("\udce9.wav", "\ufffd.wav (2)") for t in texts
    ]


def wait_until_playing(page, path):
    page.wait_for_function(
        """(url) => { const audio = document.querySelector("audio");
        return audio.src === url && !audio.paused && audio.readyState > 2 }""",
        arg=Path(path).as_uri(),
    )


@in_both_browsers
def test_search_listen_follow_a_neighbour_and_go_back(site, page):
    page.goto(site.url)
    page.keyboard.press("/")
    page.keyboard.type("track03x")
    expect(page.get_by_text("No track matches.")).to_be_visible()
    for key in ("Backspace", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#query h2")).to_have_text("track031.wav")
    expected = top_ten(site, 31, filtered=True)
    expect(listed(page)).to_have_text(names(site, expected))
    row = page.locator("#columns .track").first
    assert f"{site.first[31, expected[0]]:#.4g}" in row.inner_text()
    assert site.labels["artist"][expected[0]] in row.inner_text()

    row.get_by_role("button").click()
    wait_until_playing(page, site.labels["path"][expected[0]])
    expect(row.get_by_role("button")).to_have_attribute("aria-pressed", "true")
    page.keyboard.press("q")
    wait_until_playing(page, site.labels["path"][31])

    row.get_by_role("link").click()
    expect(listed(page)).to_have_text(names(site, top_ten(site, expected[0], filtered=True)))
    page.keyboard.press("Space")
    expect(page.locator("#player button")).to_have_text("Play")
    page.evaluate("history.back()")
    expect(listed(page)).to_have_text(names(site, expected))


def test_the_address_holds_the_query_the_filter_and_the_list(site, page, new_page):
    page.goto(f"{site.url}#track=track020.wav")
    expect(listed(page)).to_have_text(names(site, top_ten(site, 20, filtered=True)))
    page.get_by_label("Artist filter").uncheck()
    page.get_by_role("link", name="Likely duplicates").click()
    expect(page.locator("#way .name")).to_have_text(names(site, TWINS))
    other = new_page()
    other.goto(page.url)
    expect(listed(other)).to_have_text(names(site, top_ten(site, 20, filtered=False)))
    expect(other.locator("#way .name")).to_have_text(names(site, TWINS))
    other.goto(f"{site.url}#track=<i>gone&list=constructor")
    expect(other.get_by_text("has no track named <i>gone")).to_be_visible()
    page.get_by_role("link", name="Explore").click()
    expect(page.locator("#query")).to_be_hidden()


def test_an_unfolded_list_stays_while_one_goes_through_it(site, page):
    page.goto(site.url)
    page.get_by_role("link", name="Systems differ").click()
    expect(page.locator("#way .name")).to_have_count(10)
    page.get_by_role("button", name="Show more").click()
    page.keyboard.press("Enter")
    expect(page.locator("#query h2")).to_have_text(page.locator("#way .name").nth(10).inner_text())
    expect(page.locator("#way .name")).to_have_count(48)
    page.get_by_role("link", name="Never similar").click()
    expect(page.locator("#way-note")).to_contain_text("in no track's top 5")
    expect(page.locator("#query")).to_be_visible()


@in_both_browsers
def test_odd_names_stay_text_play_and_survive_a_reload(site, page):
    page.goto(site.url)
    for number, typed in enumerate(["50% a&b", "BEYONCE", "latin (2)"]):
        page.get_by_role("combobox").fill(typed)
        page.get_by_role("option").click()
        page.reload()
        expect(page.locator("#query h2")).to_have_text(names(site, [number]))
        page.locator("#query .play").click()
        wait_until_playing(page, site.labels["path"][number])
    expect(page.locator("#columns h3")).to_have_text(["first", MARKUP])
    expect(page.locator("#legend").get_by_text(MARKUP)).to_be_visible()
    assert page.locator("img, b").count() == 0


def test_a_saved_playlist_names_the_files(site, page, tmp_path):
    page.goto(explore(site.matrices[0], out=tmp_path / "all", neighbours=47).as_uri())
    page.get_by_role("combobox").fill(site.labels["path"][30])
    page.keyboard.press("Enter")
    expect(page.get_by_label("Artist filter")).to_be_disabled()
    with page.expect_download() as download:
        page.get_by_role("button", name="Save playlist").click()
    assert download.value.suggested_filename == "track030.wav - first.m3u8"
    download.value.save_as(tmp_path / "saved.m3u8")
    paths = [entry.path for entry in read_list(tmp_path / "saved.m3u8")]
    assert paths[:11] == site.labels["path"][[30, *top_ten(site, 30, filtered=False)]].tolist()
    assert sorted(paths) == sorted(site.labels["path"])


def find_a_dot(page):
    """Sweep the mouse over the map until it names a track."""
    box = page.locator("#map").bounding_box()
    for step in range(400):
        across, down = (0.2 + 0.03 * part for part in divmod(step, 20))
        place = box["x"] + across * box["width"], box["y"] + down * box["height"]
        page.mouse.move(*place)
        if page.locator("#map-tip").is_visible() and "track" in page.inner_text("#map-tip .name"):
            return place, page.inner_text("#map-tip .name")
    raise AssertionError("the map has no dots")


def test_the_map_plays_what_is_clicked_but_not_what_is_dragged(site, page):
    page.goto(site.url)
    page.get_by_label("Zoom in").click()
    (x, y), name = find_a_dot(page)
    page.mouse.down()
    page.mouse.move(x + 40, y + 20, steps=3)
    page.mouse.up()
    expect(page.locator("#now")).to_be_hidden()
    page.mouse.click(x + 40, y + 20)
    wait_until_playing(page, site.matrices[0].with_name(name))
    page.get_by_role("link", name="Show neighbours").click()
    expect(page.locator("#query h2")).to_have_text(name)


def test_a_folder_with_excerpts_plays_elsewhere_by_touch_on_a_phone(site, new_page, tmp_path):
    explore(site.matrices, site.labels, out=tmp_path / "here", excerpts=True)
    moved = shutil.move(tmp_path / "here", tmp_path / "there")
    page = new_page(**PHONE, color_scheme="dark")
    page.goto((moved / "index.html").as_uri())
    page.get_by_role("link", name="Systems differ").tap()
    page.locator("#way .name").first.tap()
    expect(page.locator("#query h2")).to_be_in_viewport()
    page.locator("#query .play").tap()
    page.wait_for_function("document.querySelector('audio').currentTime > 0")
    assert page.evaluate("document.querySelector('audio').src").startswith(moved.as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_the_lists_start_level_under_names_of_any_length(site, page, tmp_path):
    systems = dict(zip(["short", "a long name " * 12], site.matrices, strict=True))
    page.goto(explore(systems, out=tmp_path).as_uri() + "#track=track020.wav")
    first, second = (each.bounding_box()["y"] for each in page.locator(".results").all())
    assert first == second
    expect(page.locator("#map-card")).to_contain_text("The map is of short, the first system")
    expect(page.locator("#filter-key")).to_be_hidden()


def test_space_pauses_whatever_was_clicked_last(site, page):
    page.goto(f"{site.url}#track=track031.wav")
    for clicked in (".results .play", "#filter-label", "#zoom-in", "#legend button"):
        page.locator(clicked).first.click()
        page.keyboard.press("q")
        wait_until_playing(page, site.labels["path"][31])
        page.keyboard.press("Space")
        expect(page.locator("#player button")).to_have_text("Play")
    expect(page.get_by_label("Artist filter")).not_to_be_checked()
