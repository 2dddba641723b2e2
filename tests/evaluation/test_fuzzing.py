"""Damaged files may be refused, but only with one of our own errors."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirex_sim.errors import MirexError
from mirex_sim.evaluation import compare
from mirex_sim.evaluation.reports import print_tables, to_json
from mirex_sim.evaluation.validation import validate
from mirex_sim.formats.grades import read_judgments
from mirex_sim.formats.labels import read_labels
from tests.evaluation.support import full_text, make_distances, make_labels, save, sparse_text

LABELS = make_labels(4, genres=2, per_artist=1)
DISTANCES = make_distances(LABELS).round(1)
CLEAN = {
    "labels": LABELS.to_csv(index=False),
    "judgments": "query,candidate,fine,broad\ntrack000,track001,50,1\ntrack002,track001,7,0\n",
    "full": full_text(LABELS["path"], DISTANCES),
    "sparse": sparse_text(LABELS["path"], DISTANCES),
    "runs": "A\ttrack000\ttrack001\nA\ttrack002\ttrack001\nB\ttrack000\ttrack003\n",
    "scores": "*Genre,Query,A,B,C\nPOP,q1,50,20,1\nROCK,q2,70,30,2\n",
    "summary": "*Measure,A,B\nAverage Fine Score,60.5,25\nAverage Cat Score,1.5,0.5\n",
    "report": "Retriever: A\n[% top 5 in same class]\ngenre\t0.5\t0.2\t0.5\n"
    "Filtered Genre\t0.4\t0.4\n---\ngenre\t0.8\n% of files never similar at 5 results:\t0.1\n",
}
PIECES = st.sampled_from(
    [*'\t\n\r ,;"#-.019é\0\udcff', "", "", "nan", "1e308", "-1e308", "9" * 400, "Q/R", "genre"]
)
EDITS = st.lists(st.tuples(st.integers(0, 400), st.integers(0, 12), PIECES), min_size=1, max_size=4)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", CLEAN)
@given(edits=EDITS)
def test_only_our_own_errors_come_out(tmp_path_factory, kind, edits):
    text = CLEAN[kind]
    for place, length, piece in edits:
        place %= len(text) + 1
        text = text[:place] + piece + text[place + length :]
    folder = tmp_path_factory.getbasetemp()
    files = {name: folder / f"fuzzed-{name}" for name in ("labels", "judgments", "full", kind)}
    for name, path in files.items():
        save(path, text if name == kind else CLEAN[name])
    validate(files[kind])
    with suppress(MirexError):
        labels, judgments = read_labels(files.pop("labels")), read_judgments(files.pop("judgments"))
        result = compare(list(files.values()), labels, judgments=judgments)
        to_json(result)
        print_tables(result)
