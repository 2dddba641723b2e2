import tracemalloc

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from mirex_sim.errors import FormatError, MirexError
from mirex_sim.evaluation import compare, evaluate
from mirex_sim.evaluation.published import published
from mirex_sim.evaluation.reports.published_tables import published_table
from mirex_sim.evaluation.significance import significance
from mirex_sim.formats.grades import read_judgments
from mirex_sim.formats.labels import read_labels
from mirex_sim.formats.matrices import FullMatrix
from tests.evaluation.support import (
    EVALUATOR,
    JUDGMENTS,
    full_text,
    make_distances,
    make_labels,
    save,
    save_collection,
)
from tests.support import needs_shared

LABELS = make_labels(60)
GOOD, TWIN, POOR = (make_distances(LABELS, noise) for noise in (0.5, 0.51, 4))


def test_three_systems_get_friedman_and_tukey_kramer():
    test = compare({"poor": POOR, "good": GOOD, "twin": TWIN}, LABELS).significance
    assert test.test == "Friedman"
    assert sorted(test.leading_group) == ["good", "twin"]
    assert [pair.worse for pair in test.pairs if pair.significant] == ["poor", "poor"]


def test_the_critical_difference_has_matlabs_correction_for_ties():
    n, k = 40, 4
    scores = np.random.default_rng(0).integers(3, size=(n, k))
    ties = sum((t**3 - t).sum() for t in map(np.bincount, scores))
    variance = k * (k + 1) / 12 - ties / (12 * n * (k - 1))
    expected = 3.633 * np.sqrt(variance / n)  # the studentised range of four, at 0.05
    assert significance(pd.DataFrame(scores)).critical_difference == approx(expected, abs=1e-3)


def test_two_systems_get_a_paired_test():
    result = compare({"poor": POOR, "good": GOOD}, LABELS)
    hits = [(5 * s.headlines["genre"].scores).round() for s in result.systems.values()]
    assert result.significance.p_value == approx(stats.wilcoxon(*hits).pvalue)
    assert result.significance.leading_group == ["good"]
    assert compare([POOR, GOOD], LABELS, per_artist=True).significance.samples == 15


@pytest.mark.parametrize("count", [2, 3])
def test_identical_systems_do_not_differ(count):
    test = compare([GOOD] * count, LABELS).significance
    assert (test.p_value, len(test.leading_group)) == (1, count)


def test_no_pair_differs_unless_friedman_says_that_some_do():
    test = significance(pd.DataFrame(np.random.default_rng(80).random((12, 6))))
    assert np.ptp(list(test.mean_ranks.values())) > test.critical_difference
    assert test.p_value > 0.05
    assert len(test.leading_group) == 6


def test_systems_are_compared_on_the_tracks_that_they_share(caplog):
    fewer = FullMatrix("fewer", list(LABELS["path"][1:]), GOOD[1:, 1:])
    result = compare({"all": GOOD, "fewer": fewer}, LABELS)
    assert result.systems["all"].tracks == 59
    assert result.systems["all"].genre_precision == result.systems["fewer"].genre_precision
    assert "track000.wav" in caplog.text


def test_systems_get_short_names_of_their_own(tmp_path):
    lines = {"a.txt": "ours [3 mfcc]", "b.txt": "ours [4 mfcc]"}
    files = [save(tmp_path / f, full_text(LABELS["path"], GOOD, line)) for f, line in lines.items()]
    systems = compare(files, LABELS).systems
    assert list(systems) == ["ours", "ours (b.txt)"]
    assert [system.name_line for system in systems.values()] == list(lines.values())


def test_only_one_matrix_is_in_memory_at_a_time(tmp_path):
    labels = make_labels(500)
    _, (matrix,) = save_collection(tmp_path, labels, noises=[1])
    peaks = []
    for count in (1, 2):
        tracemalloc.start()
        compare([matrix] * count, labels)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < 0.5 * 8 * 500**2


def test_an_ungraded_candidate_is_not_a_zero(tmp_path):
    others = LABELS["artist"] != LABELS["artist"][0]
    top = LABELS["path"][[n for n in np.argsort(GOOD[0]) if others[n]][:4]]
    text = "".join(f"track000\t{name[:-4]}\t{grade}\n" for name in top for grade in (70, 90))
    judgments = read_judgments(save(tmp_path / "judgments.txt", text))
    (test,) = compare(
        {"good": GOOD, "reversed": (GOOD.max() + 1 - GOOD) * (GOOD > 0)},
        LABELS,
        judgments=judgments,
    ).listening_tests
    assert test.systems[0][1:] == approx((80, 0.8, 64, 84, True))
    assert test.systems[1][1:] == (None, 0, 0, 100, False)


def test_a_grade_is_not_lent_to_a_track_of_the_same_name_in_another_folder():
    labels = make_labels(60, per_artist=1)
    order = np.argsort(GOOD[0])
    labels.loc[order[[1, -1]], "path"] = ["near/01.wav", "far/01.wav"]
    judgments = pd.DataFrame([["track000.wav", "far/01.wav"]], columns=["query", "candidate"])
    result = compare([GOOD], labels, judgments=judgments.assign(fine=3.0, broad=np.nan))
    assert result.listening_tests[0].systems[0].graded == 0


def test_past_score_tables_join_only_on_the_same_queries_and_scale(tmp_path):
    header = "*Genre,Query,AB1,CD2\n"
    files = {
        "fine_scores.csv": header + "POP,q1,50,20\nROCK,q2,70,30\n",
        "more.csv": "Title\n\n*Genre;Query;EF3\nROCK;Q2.wav;90,5\nPOP;Q1.wav;80,5\n",
        "cat_scores.csv": header + "POP,q1,1,0.5\nROCK,q2,2,NaN\n",
        "other_year.csv": header + "POP,q1,5,2\nROCK,q9,7,3\n",
        "summary_evalutron.csv": "*M,AB1,CD2\nAverage Fine Score,60,25\nAverage Cat Score,1.5,1\n",
    }
    result = compare([save(tmp_path / name, text) for name, text in files.items()])
    assert [(t.scale, [s[:3] for s in t.systems]) for t in result.listening_tests] == [
        ("fine", [("EF3", 85.5, 1), ("AB1", 60, 1), ("CD2", 25, 1)]),
        ("broad", [("AB1", 1.5, 1), ("CD2", 0.5, 0.5)]),
        ("fine", [("AB1", 6, 1), ("CD2", 2.5, 1)]),
    ]
    (summary,) = result.summaries.values()
    assert summary == {"AB1": {"fine": 60, "broad": 1.5}, "CD2": {"fine": 25, "broad": 1}}


@pytest.mark.parametrize(
    ("text", "message"),
    [("q\tc\t101\n", "line 1: expected a number from 0 to 100"), ("q,c,1\nq,,2\n", "line 2")],
)
def test_bad_grades_are_refused(tmp_path, text, message):
    with pytest.raises(FormatError, match=message):
        read_judgments(save(tmp_path / "judgments.txt", text))


def test_only_a_whole_collection_is_ranked_with_published_figures():
    (part,) = published("ballroom", [evaluate(GOOD, LABELS)])
    assert [result.system for result in part.apart] == ["system"]
    assert all(result.source for result in part.results)

    labels = make_labels(698)
    (whole,) = published("Ballroom", [evaluate(make_distances(labels, 0.1), labels)])
    assert [result.system for result in whole.results[:2]] == ["system", "ofai"]
    assert not whole.apart
    with pytest.raises(MirexError, match="choose from mirex, mirex-years, gtzan"):
        published("unheard-of")


def test_a_published_figure_says_whether_ours_can_be_set_against_it():
    labels = make_labels(729)[["path", "genre"]]
    (entry,) = published("ismir2004-musly", [evaluate(make_distances(labels, 0.1), labels)])
    assert entry.results[0] == ("system", None, {"accuracy_1": 1, "filtered_accuracy_1": None})
    assert [measure[:2] for measure in entry.measures.values()] == [(False, True), (True, False)]

    (years,) = published("mirex-years", [evaluate(GOOD, LABELS)])
    table = published_table(years)
    assert table.columns[2] == "Mean FINE, read from a plot"
    expected = ["57", "65", "57", "59", "53", "55", "65", "n/a", "yes", "no"]
    assert [row[2] for row in table.texts] == expected


@needs_shared
def test_a_report_joins_only_the_systems_of_its_collection():
    report, labels = EVALUATOR / "dense.report.txt", read_labels(EVALUATOR / "labels.tsv")
    same = compare([EVALUATOR / "dense.txt", report], labels)
    assert ([r.name for r in same.reports], same.other_reports) == (["sys (report)"], [])
    part = compare([EVALUATOR / "dense.txt", report, report], labels[1:])
    assert (part.reports, list(map(len, part.other_reports))) == ([], [2])


@needs_shared
def test_one_mirex_year_is_reproduced_from_its_runs_and_judgments():
    labels = read_labels(JUDGMENTS / "metadata.txt", columns=["path", "artist", "genre"])
    judgments = read_judgments(JUDGMENTS / "judgments.txt")
    result = compare([JUDGMENTS / "runs.txt"], labels, judgments=judgments, collection="mirex")
    expected = pd.read_csv(JUDGMENTS / "system_means.csv", dtype={"system_hash": str})
    (test,), (packaged,) = result.listening_tests, result.published
    rows = zip(test.systems, packaged.results, expected.to_numpy(), strict=True)
    for system, entry, (name, fine, same_genre, _) in rows:
        assert (system.name, system.mean, system.graded) == (name, approx(fine), 1)
        assert result.genre_shares[name] == approx(same_genre, abs=5e-4)
        assert entry == (name, "Allcea", {"mean_fine": fine, "genre_share": same_genre})
    assert test.significance.statistic == approx(617.65, abs=0.005)
    assert test.significance.critical_difference == approx(2.625, abs=0.0005)
    assert set(test.significance.leading_group) == set(expected["system_hash"][:6])
