"""A score is of what the user meant, and a report says what it found and what it left out."""

import json
import os
import pickle

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from mirex_sim.errors import MirexError
from mirex_sim.evaluation import compare, compare_evaluations, evaluate
from mirex_sim.evaluation.reports import print_tables, to_json, write_csv, write_html, write_latex
from mirex_sim.evaluation.reports.comparison_tables import significance_table
from mirex_sim.evaluation.reports.contents import contents
from mirex_sim.evaluation.reports.findings import lead_sentence
from mirex_sim.evaluation.reports.table import share
from mirex_sim.evaluation.significance import significance
from mirex_sim.formats.matrices import FullMatrix
from tests.evaluation.support import (
    full_text,
    make_distances,
    make_labels,
    save,
    save_collection,
    sparse_text,
)
from tests.support import mirex_sim

LABELS = make_labels(36)
PATHS = list(LABELS["path"])
GOOD, POOR = (make_distances(LABELS, noise) for noise in (0.8, 4))
PARTIAL = FullMatrix("partial", PATHS[:20], GOOD[:20, :20])
EXPECTED = evaluate(GOOD, LABELS)


@pytest.fixture
def forms(tmp_path, capsys):
    """The text of a report in each of its forms."""

    def render(result):
        capsys.readouterr()
        print_tables(result)
        texts = [capsys.readouterr().out]
        for write in write_csv, write_latex, write_html:
            write(result, tmp_path / write.__name__)
            texts.append((tmp_path / write.__name__).read_text("utf-8"))
        return [" ".join(text.split()) for text in (*texts, to_json(result))]

    return render


def test_a_tables_names_decide():
    table = pd.DataFrame(GOOD, PATHS, PATHS).sample(frac=1, random_state=0)
    for shuffled in table, table[table.index], table[table.index].reset_index(drop=True):
        assert evaluate(shuffled, LABELS).genre_precision == EXPECTED.genre_precision
    with pytest.raises(MirexError, match="once as a row and once as a column"):
        evaluate(table.rename(index={PATHS[0]: "other.wav"}), LABELS)
    with pytest.raises(MirexError, match="no track has a label"):
        evaluate(table.add_prefix("x").rename(index="x{}".format), LABELS)


def test_without_names_on_one_side_the_order_decides():
    numbers = [f"{n + 1}.wav" for n in range(36)]
    for table, labels in (
        (pd.DataFrame(GOOD), LABELS),
        (pd.DataFrame(GOOD, numbers, numbers), LABELS[["genre", "artist"]]),
    ):
        assert evaluate(table, labels).genre_precision == approx(EXPECTED.genre_precision)


def test_names_under_another_heading_are_not_passed_over():
    labels = LABELS.rename(columns={"path": "song"}).sample(frac=1, ignore_index=True)
    with pytest.raises(MirexError, match="name the tracks in `song`"):
        evaluate(pd.DataFrame(GOOD, PATHS, PATHS), labels)


@pytest.mark.parametrize(
    "options", [{"labels": "labels.csv"}, {"tracks": "list.txt"}, {"k": []}, {"k": [5, 0]}]
)
def test_bad_arguments_are_named(options):
    with pytest.raises(MirexError, match=f"{next(iter(options))} must"):
        evaluate(GOOD, **options)


def test_similarities_are_refused_unless_declared():
    with pytest.raises(MirexError, match=r"cosine: .*similarities=True"):
        compare({"cosine": np.exp(-GOOD)}, LABELS)
    declared = evaluate(np.exp(-GOOD), LABELS, similarities=True)
    assert declared.genre_precision == EXPECTED.genre_precision


def test_a_failed_track_is_named_and_swamps_no_average():
    padded = GOOD.copy()
    padded[0, 1:] = padded[1:, 0] = 1e9
    result = evaluate(padded, LABELS)
    assert result.average_distance == approx(evaluate(GOOD[1:, 1:], LABELS[1:]).average_distance)
    assert any("1 track at one great distance" in n and PATHS[0] in n for n in result.notes)


def test_a_query_with_no_possible_hit_is_explained():
    labels = make_labels(13, genres=2, per_artist=1)
    labels.loc[0, "genre"] = "polka"
    result = evaluate(make_distances(labels, 0.01), labels)
    assert result.filtered_genre_precision[5] == approx(12 / 13)
    assert "1 query has no possible hit" in result.notes[-1]
    assert "a perfect system scores 92.3%" in result.notes[-1]


def test_every_form_opens_with_the_finding_and_says_what_was_left_out(forms):
    labels = LABELS[3:].copy()
    labels.attrs["left_out"] = {"rows without a track": 2}
    result = compare([FullMatrix("whole", PATHS, POOR), PARTIAL], labels)
    assert [entry.count for entry in result.left_out] == [2, 3, 16]
    for text in forms(result):
        assert text.index("partial leads on artist-filtered genre precision") < text.index("not in")
        assert "not in partial, so every system is scored on 17 of 33 tracks" in text
        assert "no genre, or no unambiguous match in the labels" in text
        assert "rows without a track, in the labels" in text
    assert result.systems["whole"].left_out == result.left_out


def test_every_form_lists_likely_duplicates(forms):
    copies = [*range(35), 0]
    result = evaluate(GOOD[np.ix_(copies, copies)], LABELS)
    assert result.duplicates == [(PATHS[0], PATHS[35], 0, False)]
    assert all("Likely duplicates" in text for text in forms(result)[:-1])


def test_a_system_that_lacks_tracks_shrinks_no_other_when_scored_alone():
    systems = {"partial": PARTIAL, "poor": POOR, "good": GOOD}
    scored = [evaluate(m, LABELS, tracks=PATHS, name=name) for name, m in systems.items()]
    result = compare_evaluations(pickle.loads(pickle.dumps(scored)))
    assert result.rankings["genre"].places == {"good": 1, "poor": 2, "partial": None}
    assert [system.missing_tracks for system in scored] == [16, 0, 0]
    assert result.significance == compare({"poor": POOR, "good": GOOD}, LABELS).significance
    assert "partial was scored on other tracks" in contents(result).notes[-1]
    with pytest.raises(MirexError, match="differ in their ground truth"):
        compare_evaluations([scored[0], evaluate(GOOD)])


def test_tables_share_one_order_and_equal_systems_one_place():
    report = contents(compare({"poor": POOR, "a": GOOD, "b": GOOD}, LABELS))
    assert report.finding.startswith("a and b share the lead")
    assert [system.name for system in report.systems] == ["a", "b", "poor"]
    for table in report.tables:
        assert [row[0] for row in table.rows] == ["a", "b", "poor"]
        if "Place" in table.columns:
            assert [row[1] for row in table.rows] == ["#1", "#1", "#3"]


def test_places_follow_the_figures_where_the_ranks_differ():
    scores = pd.DataFrame({"steady": [0.4] * 100, "bold": [0.2] * 70 + [1] * 30, "poor": 0})
    test = significance(scores)
    figures = {name: share(scores[name].mean()) for name in ("bold", "steady", "poor")}
    table = significance_table("", test, figures=figures)
    assert [row[:2] for row in table.rows] == [["bold", "#1"], ["steady", "#2"], ["poor", "#3"]]
    assert "bold is placed ahead of steady, which wins more often" in table.note
    assert "4.0 points ahead of steady; but steady wins" in lead_sentence("x", figures, test)


def test_a_rescaled_matrix_keeps_its_mark(tmp_path):
    lines = ["ours [3 mfcc]", "ours [3 mfcc] +MP", "ours +MP [4 mfcc]"]
    files = [save(tmp_path / f"{n}.txt", full_text(PATHS, GOOD, s)) for n, s in enumerate(lines)]
    report = contents(compare(files, LABELS))
    names = ["ours", "ours +MP", "ours +MP (2.txt)"]
    assert report.about[0].table.rows == list(
        map(list, zip(names, map(str, files), lines, strict=True))
    )


def test_hubs_need_no_labels(forms):
    assert evaluate(GOOD, tracks=PATHS).hubness == EXPECTED.hubness
    for result in evaluate(GOOD), compare([GOOD, POOR]):
        assert all("hubness" in text for text in forms(result))


def test_a_repeated_option_is_merged_or_refused(tmp_path):
    _, (matrix,) = save_collection(tmp_path, LABELS, noises=[0.8])
    halves = [save(tmp_path / f"{n}.csv", LABELS[n::2].to_csv(index=False)) for n in (0, 1)]
    call = ["evaluate", matrix, "--labels", halves[0], "--labels", halves[1]]
    figures = json.loads(mirex_sim(*call, "--json").stdout)
    assert figures["genre_precision"]["5"] == EXPECTED.genre_precision[5]
    refusal = mirex_sim(*call, "--tags", halves[0], "--tags", halves[1], status=2)
    assert "more than once" in refusal.stderr


def test_a_report_does_not_replace_a_matrix(tmp_path):
    labels, (first, second) = save_collection(tmp_path, LABELS)
    before = first.read_bytes()
    mirex_sim("compare", "--csv", first, second, "--labels", labels, status=1)
    with pytest.raises(MirexError):
        write_latex(EXPECTED, first)
    assert first.read_bytes() == before


def test_every_form_doubts_similarities_with_a_zeroed_diagonal(forms):
    zeroed = np.exp(-GOOD) * (1 - np.eye(len(GOOD)))
    for result in evaluate(zeroed, LABELS), compare({"odd": zeroed, "good": GOOD}, LABELS):
        assert all(text.count("values behave as similarities") == 1 for text in forms(result))
    declared = evaluate(zeroed, LABELS, similarities=True)
    assert (declared.genre_precision, declared.notes) == (EXPECTED.genre_precision, EXPECTED.notes)


def test_every_form_says_that_a_move_was_assumed(forms):
    old = LABELS.assign(path="train/clips/" + LABELS["path"])
    tags = old.rename(columns={"genre": "tag"})
    for folder, is_assumed in ("/new/", True), ("/test/clips/", True), ("/new/train/clips/", False):
        matrix = FullMatrix("system", [folder + path for path in PATHS], GOOD)
        for result in evaluate(matrix, old), evaluate(matrix, tags=tags):
            assert {"taken to have moved" in text for text in forms(result)} == {is_assumed}


def test_a_matrix_in_another_encoding_is_refused_unless_the_name_is_real(tmp_path):
    real = "caf\udce9.wav"
    path = save(tmp_path / "m.txt", full_text([*PATHS[:2], real, *PATHS[3:]], GOOD))
    with pytest.raises(MirexError, match=r"m\.txt, line 4: this is not UTF-8"):
        evaluate(path, LABELS.replace(PATHS[2], "café.wav"))
    assert evaluate(path, LABELS.replace(PATHS[2], real)).tracks == len(PATHS)
    assert evaluate(path).tracks == len(PATHS)
    with open(os.fsencode(tmp_path) + b"/caf\xe9.wav", "w"):
        assert evaluate(path, LABELS).tracks == len(PATHS) - 1


def test_the_system_that_cut_the_collection_is_named_first():
    tags = LABELS.rename(columns={"genre": "tag"})
    first, *others = compare({"whole": GOOD, "partial": PARTIAL}, LABELS, tags=tags).left_out
    assert others and first.cause.startswith("not in partial")


def test_a_report_shows_nothing_of_what_is_not_known(tmp_path):
    twins = GOOD[np.ix_(*[[0, *range(35)]] * 2)]
    path = save(tmp_path / "m.txt", sparse_text(PATHS, twins))
    for labels in None, LABELS:
        tables = {table.title: table for table in contents(evaluate(path, labels)).tables}
        assert ("Same artist" in tables["Likely duplicates"].columns) == (labels is not None)
        assert ("All distances" in tables) == (labels is not None)
