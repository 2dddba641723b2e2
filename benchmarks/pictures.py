"""The docs' pictures, from a folder of music with a labels.tsv. Needs Chromium on the path.

python -m benchmarks.pictures SCRATCH COLLECTION
"""

import argparse
import shutil
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from playwright.sync_api import sync_playwright

from mirex_sim import compare, distance_matrix, read_labels
from mirex_sim.evaluation import Evaluation
from mirex_sim.evaluation.reports import write_html

IMAGES = Path(__file__).parents[1] / "docs/images"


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


def photograph(page: Path) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1100, "height": 715})
        tab.goto(page.resolve().as_uri())
        tab.screenshot(path=IMAGES / "report.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("scratch", type=Path)
    parser.add_argument("collection", type=Path)
    options = parser.parse_args()
    labels = read_labels(options.collection / "labels.tsv")
    paths = [options.collection / name for name in labels["path"]]
    matrices = {
        name + " +MP" * mp: distance_matrix(options.scratch, paths, system=name, mp=mp).to_numpy()
        for name, mp in (("ensemble", False), ("ensemble", True), ("fusion", True))
    }
    comparison = compare(matrices, labels)
    draw_hubs(list(comparison.systems.values())[:2])
    write_html(comparison, options.scratch / "report.html")
    photograph(options.scratch / "report.html")


if __name__ == "__main__":
    main()
