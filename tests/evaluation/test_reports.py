import csv
import json

import pytest

from mirex_sim.evaluation import compare, evaluate
from mirex_sim.evaluation.reports import print_tables, write_csv, write_html, write_latex
from tests.evaluation.support import (
    LOG_IMPORTS,
    full_text,
    imported_modules,
    make_distances,
    make_labels,
    save,
    save_collection,
)
from tests.support import mirex_sim

MARKUP = r"=1+1 </td><script>x()</script> [/bold] :pig: $\a_{%&#$ 音"


@pytest.fixture(scope="module")
def comparison():
    labels = make_labels(60).replace({"genre0": MARKUP[-14:]})
    labels["path"] = MARKUP.replace("/", "") + labels["path"]
    systems = {MARKUP: make_distances(labels, 0.5), "_b": make_distances(labels, 2)}
    return compare(systems | {"c": make_distances(labels, 4)}, labels, past=True)


def test_names_stay_text_on_the_terminal_and_in_csv_and_latex(comparison, tmp_path, capsys):
    print_tables(comparison)
    assert MARKUP in capsys.readouterr().out

    write_csv(comparison, tmp_path / "out.csv")
    with open(tmp_path / "out.csv", encoding="utf-8") as file:
        rows = list(csv.reader(file))
    precision = comparison.systems[MARKUP].filtered_genre_precision[5]
    assert ["Systems", f"'{MARKUP}", "Precision", repr(precision)] in rows
    assert rows[1][3].startswith(f"'{MARKUP} leads")

    write_latex(comparison, tmp_path / "out.tex")
    latex = (tmp_path / "out.tex").read_text("utf-8")
    assert r"\$\textbackslash{}a\_\{\%\&\#\$ 音 & \#1 & " + f"{100 * precision:.1f}\\%" in latex


def test_the_page_shows_every_chart_and_names_stay_text(comparison, tmp_path, page):
    write_html(comparison, tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    assert page.locator("td").first.text_content() == MARKUP
    assert page.locator("script").count() == 0
    assert "58.642" in page.inner_text("main")
    assert page.locator("figure").count() == 2 + 2 * 3
    assert page.get_by_text("Worst hubs").count() == 3
    assert MARKUP in page.inner_text(".legend")
    assert MARKUP[-14:] in page.inner_text(".confusion")


@pytest.mark.parametrize("tracks", [1, 2, 3])
def test_tiny_collections_make_a_page(tmp_path, tracks):
    labels = make_labels(tracks)
    write_html(evaluate(make_distances(labels), labels), tmp_path / "report.html")
    assert "n/a" in (tmp_path / "report.html").read_text("utf-8")


def test_evaluate_command_with_odd_names_in_an_ascii_locale(tmp_path):
    labels = make_labels(60).astype(object)
    labels["path"] = [f"-é, 音 \udcff#{path}" for path in labels["path"]]
    distances = make_distances(labels)
    for path in labels["path"]:  # only a real file's name may be other than UTF-8
        (tmp_path / path).touch()
    save(
        tmp_path / "m.txt", full_text([f"{tmp_path}/{p}" for p in labels["path"]], distances, "süß")
    )
    save(tmp_path / "labels.csv", labels[:-1].to_csv(index=False))
    call = ["evaluate", "m.txt", "--labels", "labels.csv", "--json", "--html", "r.html"]
    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    result = mirex_sim(*call, "--csv", "r.csv", "--latex", "r.tex", cwd=tmp_path, env=env)
    figures, expected = json.loads(result.stdout), evaluate(distances[:-1, :-1], labels[:-1])
    for name in ("genre_precision", "filtered_genre_precision", "knn_accuracy", "hubness"):
        assert figures[name] == {str(k): value for k, value in getattr(expected, name).items()}
    assert figures["goodman_kruskal"] == expected.goodman_kruskal
    assert labels["path"].iloc[-1] in result.stderr
    for name in ("r.html", "r.csv", "r.tex"):
        assert "音" in (tmp_path / name).read_text("utf-8")


def test_compare_command_says_who_leads_without_the_audio_side(tmp_path):
    labels, matrices = save_collection(tmp_path, make_labels(60))
    result = mirex_sim(
        "compare", *matrices, "--labels", labels, "--collection", "gtzan", env=LOG_IMPORTS
    )
    words = " ".join(result.stdout.split())
    assert "noise 0.5 leads, significantly" in words
    assert "These ran on 60 tracks, and the collection has 1,000" in words
    assert not imported_modules(result) & {"essentia", "numba"}


def test_wrong_calls_write_nothing(tmp_path):
    labels, (matrix, _) = save_collection(tmp_path, make_labels(6))
    before = labels.read_bytes()
    result = mirex_sim("evaluate", matrix, "--labels", labels, "--csv", labels, status=1)
    assert "would replace the input" in result.stderr
    assert labels.read_bytes() == before
    mirex_sim("compare", status=2)
