"""From files of grades to a listening test's figures."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from mirex_sim.errors import MirexError
from mirex_sim.evaluation import compare
from mirex_sim.evaluation.blinding import blind_ids, find_tracks
from mirex_sim.evaluation.listeners import Listener
from mirex_sim.evaluation.pool import draw_pool
from mirex_sim.evaluation.reports.listening_tables import listening_finding, listening_sections
from mirex_sim.formats.grades import read_judgments, read_scores, read_summary
from tests.evaluation.support import make_distances, make_labels, save, save_collection
from tests.support import mirex_sim

LABELS = make_labels(24).assign(path=[f"/old/g{n // 8}/{n % 8:02}.wav" for n in range(24)])
SYSTEMS = {"good": make_distances(LABELS, 0.5), "poor": make_distances(LABELS, 3)}
POOL = draw_pool(SYSTEMS, LABELS, queries=4)
TOTAL = len(POOL.pairs)


def page_file(path, listener, fines, day=1):
    """As the page saves it. `fines` maps a pair's number to its FINE, or to None once cleared."""
    lines = ["query,candidate,fine,broad,listener,pool,saved"]
    for number, pair in enumerate(POOL.pairs):
        fine = fines.get(number)
        grades = "," if fine is None else f"{fine},{fine // 34}"
        saved = f"2027-01-{day:02}T10:00:00.000Z" * (number in fines)
        lines.append(f"{','.join(map(POOL.ids.get, pair))},{grades},{listener},pool-1,{saved}")
    return save(path, "\n".join(lines))


def plain_file(path, fines):
    rows = [f'"{q}","{c}",{fine},1\n' for (q, c), fine in zip(POOL.pairs, fines, strict=False)]
    return save(path, "query,candidate,fine,broad\n" + "".join(rows))


def scored(*files, systems=SYSTEMS, labels=LABELS):
    return compare(systems, labels, judgments=pd.concat(map(read_judgments, files)))


def means(result):
    return [system.mean for system in result.listening_tests[0].systems]


def causes(result):
    return {left.cause: left.count for left in result.left_out if left.unit == "grade"}


def everything(fine):
    return dict.fromkeys(range(TOTAL), fine)


def test_ids_never_change():
    assert blind_ids(["/m/rock/03.wav", "/m/jazz/03.wav"])[0] == "clip-b01645dd913d621f19a23b24"


PATHS = st.lists(st.sampled_from(["a", "A", "b"]), min_size=1, max_size=3).map("/".join)
NAMES = st.tuples(PATHS, st.sampled_from([".wav", ".mp3"])).map("".join)


@given(st.lists(NAMES, min_size=1, max_size=8, unique=True))
def test_each_id_finds_its_own_track_after_a_move(names):
    ids = blind_ids([f"/old/{name}" for name in names])
    moved = ["D:\\new\\b\\" + name.replace("/", "\\") for name in reversed(names)]
    assert find_tracks(ids, moved) == list(range(len(names)))[::-1]


@pytest.mark.parametrize(
    ("tracks", "expected"),
    [
        (["jazz/03.wav", "jazz/04.wav"], [None, 1]),
        (["other/03.wav", "other/05.wav"], [None, None]),
        (["flat/04.ogg", "flat/03.ogg"], [1, 0]),
        (["03", "05"], [0, None]),
        (["x/rock/03.wav", "y/rock/03.wav"], [None, None]),
    ],
)
def test_an_id_matches_no_track_whose_folder_contradicts_it(tracks, expected):
    assert find_tracks(blind_ids(["/m/rock/03.wav", "/m/jazz/04.wav"]), tracks) == expected


def test_blind_and_named_grades_agree_after_a_move_and_for_a_new_system(tmp_path):
    fines = [n * 7 % 101 for n in range(TOTAL)]
    moved = LABELS.assign(path=LABELS["path"].str.replace("/old/", "/mnt/new/"))
    systems = SYSTEMS | {"new": make_distances(LABELS, 1)}
    blind = page_file(tmp_path / "a.csv", "Ann", dict(enumerate(fines)))
    found = scored(blind, systems=systems, labels=moved).listening_tests[0]
    named = scored(plain_file(tmp_path / "b", fines), systems=systems).listening_tests[0]
    assert (found.systems, found.significance) == (named.systems, named.significance)
    assert {system.name for system in found.systems if system.graded == 1} == set(SYSTEMS)


def test_unfinished_work_shows_as_such(tmp_path):
    first_query = [n for n, (query, _) in enumerate(POOL.pairs) if query == POOL.pairs[0][0]]
    result = scored(page_file(tmp_path / "a.csv", "Ann", dict.fromkeys(first_query, 50)))
    systems = result.listening_tests[0].systems
    assert [(s.graded, s.mean, s.ranked) for s in systems] == [(0.25, 50, False)] * 2
    assert result.listeners == [Listener("Ann", len(first_query), TOTAL, len(first_query) / TOTAL)]


def test_a_file_of_graded_pairs_alone_never_reads_as_finished(tmp_path):
    def graded(result):
        table = listening_sections(result)[0].table
        return {row[table.columns.index("Graded")] for row in table.texts}

    first_query = sum(query == POOL.pairs[0][0] for query, _ in POOL.pairs)
    file = plain_file(tmp_path / "old.csv", [50] * first_query)
    result = scored(file)
    assert result.listeners == [Listener("old.csv", first_query, None, None)]
    assert graded(result) == {"unknown"}
    assert "rests on 1 query" in listening_finding(result)
    assert "at most 60.0%" in graded(scored(plain_file(tmp_path / "b", [50] * (first_query + 1))))

    assert graded(scored(file, page_file(tmp_path / "a.csv", "Ann", {0: 9}))) == {"25.0%"}
    sent = "".join(f"A,{query},{candidate}\n" for query, candidate in POOL.pairs[:first_query])
    runs = save(tmp_path / "runs.csv", "system,query,candidate\n" + sent)
    assert graded(compare([runs], judgments=read_judgments(file))) == {"100.0%"}


def test_of_two_saves_the_later_counts(tmp_path):
    early = page_file(tmp_path / "early.csv", "ann ", everything(20))
    late = page_file(tmp_path / "late.csv", "Ann", everything(80) | {0: None}, day=2)
    for files in ([early, late], [late, early]):
        result = scored(*files)
        assert means(result) == [80, 80]
        assert [listener.graded for listener in result.listeners] == [TOTAL - 1]
        assert causes(result) == {"replaced by a later save of the same listener": TOTAL}
    apart = page_file(tmp_path / "apart.csv", "Ann", {0: 80}, day=3)
    assert scored(apart, late).listeners[0].done == 1


def test_the_same_grades_count_once_but_listeners_who_agree_both_count(tmp_path):
    ann, copy, bo, cy = (
        page_file(tmp_path / f"{n}.csv", name, everything(fine))
        for n, (name, fine) in enumerate([("Ann", 90), ("Ann", 90), ("Bo", 90), ("Cy", 30)])
    )
    result = scored(ann, ann, copy, bo, cy)
    assert (means(result), causes(result)) == ([70, 70], {"given twice": 2 * TOTAL})

    whole, twin, part, other = (
        plain_file(tmp_path / f"{n}.txt", fines)
        for n, fines in enumerate([[90] * TOTAL, [90] * TOTAL, [90] * 3, [30] * TOTAL])
    )
    result = scored(part, whole, twin, whole, other)
    assert (means(result), sum(causes(result).values())) == ([60, 60], 2 * TOTAL + 3)
    assert [listener.name for listener in result.listeners] == ["0.txt", "3.txt"]


def test_a_few_equal_grades_are_a_second_listeners_and_no_earlier_save(tmp_path):
    files = [plain_file(tmp_path / name, [90] * size) for name, size in [("a", TOTAL), ("b", 1)]]
    result = scored(*files)
    assert ([listener.name for listener in result.listeners], causes(result)) == (["a", "b"], {})


def test_agreement_is_of_the_pairs_that_both_graded(tmp_path):
    first, second = [10, 50, 90, 70], [30, 40, 100, 60]
    result = scored(
        page_file(tmp_path / "a.csv", "Ann", dict(enumerate([*first, 5]))),
        page_file(tmp_path / "b.csv", "Bo", dict(enumerate(second)) | {8: 5}),
        page_file(tmp_path / "c.csv", "Cy", {9: 5}),
    )
    (found,) = result.listener_agreements
    r = approx(np.corrcoef(first, second)[0, 1])
    assert list(vars(found).values()) == ["Ann", "Bo", 4, r, 12.5, 0.75]


def test_grades_that_match_nothing_are_counted(tmp_path):
    query = POOL.pairs[0][0]
    text = plain_file(tmp_path / "a.csv", [50] * TOTAL).read_text()
    text += f"gone.wav,{query},1,1\n{query},lost.wav,1,1\n{query},{query},1,1\n"
    result = scored(save(tmp_path / "a.csv", text))
    assert causes(result) == {
        "of a track that is not among those scored": 2,
        "of a pair that no system proposes": 1,
    }
    assert [system.graded for system in result.listening_tests[0].systems] == [1, 1]
    with pytest.raises(MirexError, match="no graded query"):
        scored(save(tmp_path / "b.csv", "gone.wav,lost.wav,50\n"))


def test_places_follow_the_means_and_equal_systems_share_one(tmp_path):
    """A wins most queries, but has the lowest mean."""
    text = "*Genre,Query,A,B,C\n" + "".join(f"g,q{n},51,50,50\n" for n in range(4)) + "g,q,0,90,90"
    result = compare([save(tmp_path / "fine_scores.csv", text)])
    for section in listening_sections(result):
        column = section.table.columns.index("Place")
        places = [(row[0], row[column]) for row in section.table.texts]
        assert places == [("B", "#1"), ("C", "#1"), ("A", "#3")]


@pytest.mark.parametrize(
    ("columns", "order"), [(["genre", "artist"], ["good", "poor"]), (["artist"], ["poor", "good"])]
)
def test_the_tables_of_both_scales_keep_the_reports_order(columns, order):
    """FINE puts the poor system first, and BROAD the good one."""
    genre = LABELS.set_index("path")["genre"]
    same = np.array([genre[query] == genre[candidate] for query, candidate in POOL.pairs])
    judgments = pd.DataFrame(POOL.pairs, columns=["query", "candidate"])
    judgments = judgments.assign(fine=90 - 50 * same, broad=2 * same)
    result = compare(SYSTEMS, LABELS[["path", *columns]], judgments=judgments)
    assert [test.systems[0].name for test in result.listening_tests] == ["poor", "good"]
    for section in listening_sections(result)[:4]:
        assert [row[0] for row in section.table.rows] == order


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("query,candidate,score,grade\na,b,50,70\n", "'score' and 'grade' could each be"),
        ("query,candidate,fine,FINE\na,b,50,70\n", "could each be `fine`"),
        ("query,candidate,rating\na,b,50\n", "no column is headed"),
        ("query,candidate,score\na,b,2\na,c,0\n", "all 0, 1 or 2"),
        ("a\tb\t2\na\tc\t1\n", "all 0, 1 or 2"),
        ("a\tb\t7.5\n" * 5, "fine_scale=10"),
        ("query,candidate,fine,saved\na,b,50,Monday\n", "expected a time"),
    ],
)
def test_a_column_of_grades_is_never_guessed(tmp_path, text, message):
    with pytest.raises(MirexError, match=message):
        read_judgments(save(tmp_path / "grades.csv", text))


def test_the_scale_of_2006_is_read_when_told(tmp_path):
    grades = save(tmp_path / "grades.csv", "query,candidate,score,fine,broad\na,b,99,7.5,2\n")
    assert read_judgments(grades, fine_scale=10).loc[0, ["fine", "broad"]].tolist() == [75, 2]
    saved = page_file(tmp_path / "a.csv", "Ann", {0: 7})
    assert read_judgments(saved, fine_scale=10)["fine"].max() == 7
    with pytest.raises(MirexError, match="from 0 to 10,"):
        read_judgments(plain_file(tmp_path / "b.csv", [11]), fine_scale=10)
    for name, expected in {"fine_scores.csv": 15, "cat_scores.csv": 1.5}.items():
        scores = save(tmp_path / name, "*Genre,Query,A\ng,q,1.5\n")
        assert read_scores(scores, fine_scale=10).table.loc["q", "A"] == expected
    summary = save(tmp_path / "s.csv", "x,A\nAverage Fine Score,4.5\nAverage Cat Score,1.0\n")
    assert read_summary(summary, fine_scale=10).loc["A"].tolist() == [45, 1]


@pytest.mark.parametrize(
    ("read", "text"),
    [
        (read_judgments, "query,candidate,fine\n" + "a,b,7.5\n" * 5),
        (read_scores, "*Genre,Query,A,B,C\ng,q,7.5,3,4\ng,r,2,3,4\n"),
        (read_summary, "x,A,B\nAverage Fine Score,4.5,3.5\n"),
    ],
)
def test_fine_that_looks_like_that_of_2006_is_pointed_out(tmp_path, caplog, read, text):
    read(save(tmp_path / "grades.csv", text), fine_scale=100)
    assert not caplog.text
    read(tmp_path / "grades.csv")
    assert "no grade is above 10" in caplog.text


def test_a_name_that_was_guarded_against_spreadsheets_is_read_whole(tmp_path):
    text = """query,candidate,fine,broad\n"''Round Midnight.wav","'=a.wav",50,\n"""
    (row,) = read_judgments(save(tmp_path / "judgments.csv", text)).itertuples()
    assert (row.query, row.candidate) == ("'Round Midnight.wav", "=a.wav")


@pytest.mark.parametrize("columns", [["path", "artist"], []])
def test_no_genres_are_needed(tmp_path, columns):
    labels = LABELS[columns] if columns else None
    matrices = save_collection(tmp_path, LABELS)[1]
    pool = draw_pool(matrices, labels, queries=3)
    rows = [[*map(pool.ids.get, pair), 40] for pair in pool.pairs]
    judgments = pd.DataFrame(rows, columns=["query", "candidate", "fine"])
    (test,) = compare(matrices, labels, judgments=judgments).listening_tests
    assert (test.queries, [(s.mean, s.graded) for s in test.systems]) == (3, [(40, 1)] * 2)


def test_the_command_reports_listeners_and_what_was_left_out(tmp_path):
    labels, matrices = save_collection(tmp_path, LABELS)
    first = page_file(tmp_path / "first.csv", "Ann", everything(50))
    second = page_file(tmp_path / "second.csv", "Bo", {0: 60})
    grades = [word for file in (first, second, second) for word in ("--judgments", file)]
    text = " ".join(mirex_sim("compare", *matrices, "--labels", labels, *grades).stdout.split())
    for expected in ("Ann and Bo", f"{1 / TOTAL:.1%}", "Left out 1 grade: given twice"):
        assert expected in text


def test_a_table_may_name_its_listeners_and_no_times(tmp_path):
    query, candidate = POOL.pairs[0]
    rows = [("Ann", 90), ("Ann", 90), ("Bo", 90), ("Cy", 30)]
    text = "".join(f"{name};{query};{candidate};{fine}\n" for name, fine in rows)
    result = scored(save(tmp_path / "all.csv", "Grader;Query;Candidate;Fine\n" + text))
    assert (set(means(result)) - {None}, causes(result)) == ({70}, {"given twice": 1})
