"""The report's page on screens and on paper."""

import re
import shutil
import subprocess
from collections import Counter

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from mirex_sim.evaluation import compare, evaluate
from mirex_sim.evaluation.reports import write_html
from mirex_sim.evaluation.reports.contents import contents
from tests.evaluation.browsers import PHONE, in_both_browsers
from tests.evaluation.support import full_text, make_labels, save

LONG = "a_long_name_that_starts_like_the_others_{}_and_ends_like_the_others_too"
SMALLEST_TEXT = """Math.min(...[...document.querySelectorAll("figure :is(text, td, th, li, span)")]
    .filter((each) => each.textContent)
    .map((each) => [getComputedStyle(each).fontSize, each.getScreenCTM?.() ?? new DOMMatrix()])
    .map(([size, { a, b }]) => parseFloat(size) * Math.hypot(a, b)))"""


def collection(genres, name="genre{}"):
    labels = make_labels(120, genres, per_artist=2)
    labels["genre"] = [name.format(genre[5:]) for genre in labels["genre"]]
    return labels


def distances(labels, noise):
    points = np.unique(labels["genre"], return_inverse=True)[1][:, None] == np.arange(30)
    points = points + np.random.default_rng(0).normal(scale=noise, size=points.shape)
    return cdist(points, points)


def evaluation(genres, name="genre{}"):
    labels = collection(genres, name)
    return evaluate(distances(labels, 0.3), labels)


def comparison(systems):
    labels = collection(10, "Progressive{}")
    noises = np.linspace(0.8, 0.2, systems)  # the worst first
    return compare({LONG.format(n): distances(labels, noises[n]) for n in range(systems)}, labels)


def show(page, result, folder):
    write_html(result, folder / "report.html")
    page.goto((folder / "report.html").as_uri())


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="no pdftotext is installed")
@pytest.mark.parametrize(
    "make",
    [lambda: evaluation(20), lambda: evaluation(30, LONG), lambda: comparison(9)],
    ids=["20 genres", "30 long genres", "9 long systems"],
)
def test_every_cell_reaches_a4_and_headings_stay_with_their_content(page, tmp_path, make):
    result = make()
    show(page, result, tmp_path)
    headings = set(page.locator("h2, h3").all_inner_texts())
    page.pdf(path=tmp_path / "report.pdf", format="A4")
    text = subprocess.check_output(["pdftotext", "-raw", tmp_path / "report.pdf", "-"], text=True)
    tables = contents(result).tables
    cells = [cell for table in tables for row in (table.columns, *table.texts) for cell in row]
    figures = Counter(cell for cell in cells if re.fullmatch(r"[\d.]+%?", cell))
    assert not figures - Counter(text.split())
    unbroken = "".join(text.split())
    assert [cell for cell in cells if "".join(cell.split()) not in unbroken] == []
    last_lines = {sheet.strip().splitlines()[-1] for sheet in text.split("\f") if sheet.strip()}
    assert not last_lines & headings

    # Nor is anything wider than the paper, which Chromium would mend by shrinking the print.
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 703, "height": 1000})
    assert page.evaluate("document.documentElement.scrollWidth") == 703


@in_both_browsers
@pytest.mark.parametrize("width", [320, 1200])
def test_a_table_has_a_cue_exactly_when_it_scrolls(page, tmp_path, width):
    page.set_viewport_size({"width": width, "height": 700})
    show(page, evaluation(20), tmp_path)
    boxes = page.locator(".scroll").evaluate_all(
        """(boxes) => boxes.map((box) =>
        [box.scrollWidth > box.clientWidth + 1, box.querySelector(".cue").offsetHeight > 0])"""
    )
    assert {tuple(box) for box in boxes} == {(True, True), (False, False)}
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_twenty_long_genres_stay_whole_and_legible_with_numbers_on_a_phone(new_page, tmp_path):
    page, result = new_page(**PHONE), evaluation(20, LONG)
    show(page, result, tmp_path)
    labels = page.locator(".confusion tbody th").all_inner_texts()
    assert labels == [f"{n}. {genre}" for n, genre in enumerate(result.genres, 1)]
    numbers = np.array(page.locator(".confusion td").all_inner_texts(), int).reshape(20, 20)
    np.testing.assert_allclose(numbers, 100 * result.confusion[5], atol=0.51)
    assert page.evaluate(SMALLEST_TEXT) >= 9


def test_the_finding_comes_first_and_everything_shares_one_order(page, tmp_path):
    show(page, comparison(3), tmp_path)
    best_first = [LONG.format(n) for n in (2, 1, 0)]
    assert best_first[0] in page.inner_text("h1 + p")
    assert "\ufffd" not in page.inner_text("main")
    for place in ("table >> nth=0", ".legend", ".ranks", "h2"):
        text = " ".join(page.locator(place).all_inner_texts())
        assert re.findall(LONG.format(r"\d"), text) == best_first


def test_two_settings_of_one_system_can_be_told_apart(page, tmp_path):
    labels, lines = collection(3), ["ours [scaling: local, seconds: 30]", "ours [scaling: none]"]
    texts = [full_text(labels["path"], distances(labels, 1), line) for line in lines]
    files = [save(tmp_path / f"run{n}.txt", text) for n, text in enumerate(texts)]
    show(page, compare(files, labels), tmp_path)
    assert all(text in page.inner_text("main") for text in (*lines, "run0.txt", "run1.txt"))


def test_charts_follow_the_dark_theme_but_paper_stays_light(new_page, tmp_path):
    page = new_page(color_scheme="dark")
    show(page, evaluation(3), tmp_path)

    def brightness(selector, name):
        read = f"(each) => getComputedStyle(each).{name}"
        colour = page.locator(selector).first.evaluate(read)
        return np.mean([int(part) for part in re.findall(r"\d+", colour)])

    assert brightness("svg text", "fill") > 200 > 60 > brightness(".card", "backgroundColor")
    page.emulate_media(media="print")
    assert brightness("svg text", "fill") < 60 < 200 < brightness(".card", "backgroundColor")
