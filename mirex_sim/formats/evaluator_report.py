"""The `report.txt` that MIREX's evaluator, MusicSimilarityTools, writes for a system."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass

from mirex_sim.errors import FormatError
from mirex_sim.formats.files import StrPath, read_lines

FIRST_LINE = re.compile(r"\s*Retriever:\s*(?:\w+Retriever - )?(.*)", re.IGNORECASE)

_DEPTH = re.compile(r"\[% top ([0-9]{1,4}) in same class")
_AT_DEPTH = re.compile(r"(.*) at ([0-9]{1,4}) results:$")
_LABELS = ("genre", "artist", "album")
_COUNTS = {
    "% of files never similar": "never_similar",
    "maximum number of times a song was similar": "always_similar",
}


@dataclass(frozen=True)
class EvaluatorReport:
    """Figures by name and k, under the names that `Evaluation` gives them."""

    name: str
    figures: dict[str, dict[int, float]]
    random_baseline: dict[str, float]
    average_distance: dict[str, float]

    def figure(self, name: str, k: int) -> float | None:
        """One figure, if the report has it."""
        return self.figures.get(name, {}).get(k)


def read_report(path: StrPath) -> EvaluatorReport:
    """Read the precisions, baselines, average distances and hub counts of one report."""
    name, depth = "", None
    figures: dict[str, dict[int, float]] = defaultdict(dict)
    baselines, distances = {}, {}

    def numbers(texts: list[str], count: int) -> list[float]:
        try:
            values = [float(text) for text in texts]
        except ValueError:
            values = []
        if len(values) != count or not all(map(math.isfinite, values)):
            raise FormatError(path, f"expected {count} number(s) in {line.strip()[:80]!r}", number)
        return values

    for number, line in read_lines(path):
        words = line.lower().split() or [""]
        counted = _AT_DEPTH.match(" ".join(words[:-1])[:100])
        if title := FIRST_LINE.match(line):
            if name:
                raise FormatError(path, "a second report starts here; give each a file", number)
            name = re.sub(r" \((dense|sparse)\)$", "", title[1].strip())
        elif heading := _DEPTH.search(" ".join(words)):
            depth = int(heading[1])
        elif words == ["---"]:
            depth = None
        elif words[0] in _LABELS and depth:
            share, baselines[words[0]], normalised = numbers(words[1:], 3)
            figures[f"{words[0]}_precision"][depth] = share
            figures[f"normalised_{words[0]}_precision"][depth] = normalised
        elif words[:2] == ["filtered", "genre"] and depth:
            share, normalised = numbers(words[2:], 2)
            figures["filtered_genre_precision"][depth] = share
            figures["normalised_filtered_genre_precision"][depth] = normalised
        elif words[0] in _LABELS and len(words) == 2 and words[1] != "nan":
            (distances[words[0]],) = numbers(words[1:], 1)
        elif counted and counted[1] in _COUNTS:
            (figures[_COUNTS[counted[1]]][int(counted[2])],) = numbers(words[-1:], 1)
    if not name or "genre" not in baselines:
        raise FormatError(path, "not a whole report of MIREX's evaluator: no name or genre figures")
    return EvaluatorReport(name, dict(figures), baselines, distances)
