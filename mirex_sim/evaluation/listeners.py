"""Who gave the grades: which of them count, how far each listener got, and how well they agree."""

import math
import unicodedata
from collections import Counter
from dataclasses import dataclass
from itertools import combinations

import pandas as pd

from mirex_sim.evaluation.alignment import unique_name
from mirex_sim.evaluation.omissions import EXAMPLES, LeftOut
from mirex_sim.formats.grades import SCALES
from mirex_sim.formats.names import file_name

PAIR = ["query", "candidate"]
_MIN_CORRELATED = 3  # two points always lie on a line
# Generous guesses at how often two people give a pair the very same grade: most favour round FINEs.
_CHANCE_OF_EQUAL = {"fine": 0.1, "broad": 0.5}
_BEYOND_CHANCE = 0.01


@dataclass(frozen=True)
class Listener:
    """One person, or one file that names none."""

    name: str
    graded: int  # pairs with a grade on each scale that this listener uses
    asked: int | None  # pairs in the pool; None if the file does not tell
    done: float | None  # graded / asked


@dataclass(frozen=True)
class Agreement:
    """Two listeners, on the pairs that both graded. None where they share too few grades."""

    first: str
    second: str
    pairs: int
    fine_correlation: float | None  # Pearson's r
    fine_difference: float | None  # the mean absolute difference, in points of 100
    same_broad: float | None  # the share of pairs with equal BROAD


def has_grade(judgments: pd.DataFrame) -> pd.Series:
    """For each row, whether it holds a grade on any scale."""
    return judgments[list(SCALES)].notna().any(axis=1)


def count_once(judgments: pd.DataFrame) -> tuple[pd.DataFrame, list[LeftOut]]:
    """The rows that count, each with a name under `listener`, and what was left out.

    `judgments` has all the columns of `read_judgments`, and one spelling for each track.
    """
    reread = judgments.duplicated(["file", "line", *PAIR, *SCALES])
    rows = judgments[~reread].assign(listener=lambda rows: _one_spelling(rows["listener"]))
    named = rows[rows["listener"] != ""]
    # A pair that a later save never touched has no time there, so it keeps its earlier grade.
    latest = named.groupby(["listener", *PAIR])["saved"].transform("max")
    outdated = named[latest.notna() & (named["saved"] != latest)]
    current = named.drop(outdated.index)
    repeated = current[current.duplicated(["listener", *PAIR, *SCALES])]
    rows = rows.drop(outdated.index).drop(repeated.index)
    copied = rows[(rows["listener"] == "") & rows["file"].isin(_copies(rows))]
    causes = {
        "replaced by a later save of the same listener": outdated,
        "given twice": pd.concat([judgments[reread], repeated]),
        "from a file that names no listener, and whose grades are all in another": copied,
    }
    left_out = [left for cause, rows in causes.items() for left in grades_left_out(rows, cause)]
    return _name_by_file(rows.drop(copied.index)), left_out


def grades_left_out(rows: pd.DataFrame, cause: str) -> list[LeftOut]:
    """The count of these rows' grades, with their places as examples. Empty if they hold none."""
    rows = rows[has_grade(rows)]
    first = rows[["file", "line"]].head(EXAMPLES).itertuples(index=False)
    examples = tuple(f"{file_name(file)} line {line}" for file, line in first if file)
    return [LeftOut(len(rows), "grade", cause, examples)] if len(rows) else []


def progress(counted: pd.DataFrame) -> list[Listener]:
    """How far each listener of `count_once`'s rows got."""
    listeners = []
    for name, rows in counted.groupby("listener"):
        grades = _by_pair(rows)
        graded = len(grades.dropna(axis=1, how="all").dropna()) if has_grade(rows).any() else 0
        lists_all = any(rows["pool"]) or not has_grade(rows).all()
        asked = len(grades) if lists_all else None
        listeners.append(Listener(name, graded, asked, graded / asked if asked else None))
    return listeners


def agreements(counted: pd.DataFrame) -> list[Agreement]:
    """The agreement of every two listeners who graded a pair in common."""
    by_listener = counted[has_grade(counted)].groupby("listener")
    grades = {name: _by_pair(rows) for name, rows in by_listener}
    found = []
    for first, second in combinations(grades, 2):
        ours, theirs = grades[first].align(grades[second], join="inner")
        gaps = (ours - theirs).abs()
        if pairs := int(has_grade(gaps).sum()):
            fine, broad = gaps["fine"].dropna(), gaps["broad"].dropna()
            correlation = _correlation(ours["fine"][fine.index], theirs["fine"][fine.index])
            found.append(
                Agreement(first, second, pairs, correlation, _mean(fine), _mean(broad == 0))
            )
    return found


def _by_pair(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.groupby(PAIR)[list(SCALES)].mean()


def _mean(values: pd.Series) -> float | None:
    return float(values.mean()) if len(values) else None


def _correlation(first: pd.Series, second: pd.Series) -> float | None:
    varied = len(first) >= _MIN_CORRELATED and first.nunique() > 1 and second.nunique() > 1
    return float(first.corr(second)) if varied else None


def _one_spelling(names: pd.Series) -> pd.Series:
    """As on the grading page, letter case and spacing make no other listener."""
    keys = names.map(lambda name: " ".join(unicodedata.normalize("NFC", name).lower().split()))
    return names.groupby(keys).transform("min")


def _copies(rows: pd.DataFrame) -> list[str]:
    """The files without a listener that are a copy, or an earlier save, of another."""
    given = rows.melt(["file", "listener", *PAIR], list(SCALES)).dropna()
    contents = {
        source: Counter(
            grades.drop(columns=["file", "listener"]).itertuples(index=False, name=None)
        )
        for source, grades in given.groupby(["file", "listener"], sort=False)
    }
    copies = []
    for file, listener in reversed(list(contents)):
        if not listener:
            grades = contents.pop((file, listener))
            if any(_repeats(grades, other) for other in contents.values()):
                copies.append(file)
            else:
                contents[file, listener] = grades
    return copies


def _repeats(grades: Counter, other: Counter) -> bool:
    """Whether `grades` are the same as `other`, or too large a part of it for a second listener's.

    Both count (query, candidate, scale, grade).
    """
    chance = math.prod(_CHANCE_OF_EQUAL[scale] for _, _, scale, _ in grades)
    return grades == other or (grades < other and chance < _BEYOND_CHANCE)


def _name_by_file(rows: pd.DataFrame) -> pd.DataFrame:
    unnamed = rows["listener"] == ""
    taken, names = list(rows["listener"].unique()), {}
    for file in rows["file"][unnamed].unique():
        names[file] = unique_name(file_name(file) or "unnamed", taken)
        taken.append(names[file])
    return rows.assign(listener=rows["listener"].mask(unnamed, rows["file"].map(names)))
