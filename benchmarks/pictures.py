"""The docs' pictures, from a folder of music with a labels.tsv.

It needs Chromium on the path, and the model of `mirex-sim model install`.

python -m benchmarks.pictures SCRATCH COLLECTION
"""

import argparse
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
from matplotlib.figure import Figure

from benchmarks.browser import browser_tab
from mirex_sim import compare, distance_matrix, evaluate, read_labels
from mirex_sim.evaluation import Evaluation
from mirex_sim.evaluation.reports import write_html
from mirex_sim.jobs.explore import explore

IMAGES = Path(__file__).parents[1] / "docs/images"
# Each one's built-in system, and whether Mutual Proximity follows.
SYSTEMS = {
    "neural": ("neural", False),
    "fusion +MP": ("fusion", True),
    "ensemble +MP": ("ensemble", True),
    "ensemble": ("ensemble", False),
}
SHOWN = ("neural", "fusion +MP", "ensemble")
WITH_AND_WITHOUT_HUBS = ("ensemble", "ensemble +MP")


def draw_hubs(results: list[Evaluation]) -> None:
    figure = Figure((9, 3), layout="constrained")
    for axes, result in zip(figure.subplots(1, 2, sharex=True, sharey=True), results, strict=True):
        counts = result.occurrence_histogram
        lists = np.arange(len(counts))
        axes.bar(lists, counts, color=np.where((lists == 0) | (lists > 15), "#c8553d", "#4a6fa5"))
        axes.set(title=result.name, xlabel="Top-5 lists that a track is in", ylabel="Tracks")
        summary = f"{counts[0]} tracks are in no list\nthe worst hub is in {lists[-1]}"
        axes.text(0.97, 0.9, summary, transform=axes.transAxes, ha="right", va="top")
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(IMAGES / "hubs.png", dpi=100)


def photograph_report(page: Path) -> None:
    with browser_tab(1140, 900) as tab:
        tab.goto(page.resolve().as_uri())
        tab.screenshot(path=IMAGES / "report.png")


def photograph_explorer(page: Path, query: str) -> None:
    with browser_tab(1480, 790) as tab:
        tab.goto(f"{page.resolve().as_uri()}#{urlencode({'track': query})}")
        tab.locator("#columns .play").first.click()
        tab.wait_for_function("document.querySelector('audio').currentTime > 3")
        tab.screenshot(path=IMAGES / "explore.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("scratch", type=Path)
    parser.add_argument("collection", type=Path)
    parser.add_argument("--query", default="electronic_011.ogg", help="the track to explore")
    options = parser.parse_args()
    labels = read_labels(options.collection / "labels.tsv")
    paths = [options.collection / name for name in labels["path"]]
    matrices = {
        title: distance_matrix(options.scratch, paths, system=system, mp=mp).to_numpy()
        for title, (system, mp) in SYSTEMS.items()
    }
    draw_hubs([evaluate(matrices[name], labels, name=name) for name in WITH_AND_WITHOUT_HUBS])
    shown = {name: matrices[name] for name in SHOWN}
    write_html(compare(shown, labels), options.scratch / "report.html")
    photograph_report(options.scratch / "report.html")
    page = explore(shown, labels, out=options.scratch / "explore", audio=options.collection)
    photograph_explorer(page, options.query)


if __name__ == "__main__":
    main()
