"""The time that `explore` takes to write its page, and Chromium to open it.

    python -m benchmarks.explore [--tracks 7000] [--systems 3]

The systems are full text matrices, the slowest form to read, and the audio files are empty.
Writing is a whole process. Opening lasts until a query's neighbours and the map have been painted.
"""

import argparse
import tempfile
import time
from pathlib import Path

from benchmarks.browser import browser_tab
from benchmarks.evaluation import write_full, write_labels
from benchmarks.measure import measure, show

PAINTED = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


def write_collection(folder: Path, tracks: int) -> None:
    write_full(folder / "matrix.txt", tracks)
    write_labels(folder / "labels.tsv", tracks)
    for number in range(tracks):
        (folder / f"{number:06}.wav").touch()


def time_page(page: Path) -> None:
    with browser_tab(1400, 900) as tab:
        start = time.perf_counter()
        tab.goto(f"{page.as_uri()}#track=000000.wav")
        tab.wait_for_selector("#columns .track")
        tab.evaluate(PAINTED)
        show("open the page", time.perf_counter() - start, f"{page.stat().st_size / 1e6:.1f} MB")
        start = time.perf_counter()
        tab.keyboard.press("r")
        tab.wait_for_function("!document.title.startsWith('000000.wav')")
        tab.evaluate(PAINTED)
        show("go to another query", time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tracks", type=int, default=7000)
    parser.add_argument("--systems", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_collection(folder, options.tracks)
        matrices = [folder / "matrix.txt"] * options.systems
        call = ["explore", *matrices, "--labels", folder / "labels.tsv", "--out", folder / "page"]
        show(f"explore, {options.tracks:,} tracks, {options.systems} systems", measure(*call))
        time_page(folder / "page/index.html")


if __name__ == "__main__":
    main()
