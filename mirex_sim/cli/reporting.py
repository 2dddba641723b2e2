"""The options that the scoring commands share, and the writing of reports."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from mirex_sim.formats.files import OutputKind, check_output, together

if TYPE_CHECKING:
    import pandas as pd

    from mirex_sim.evaluation.reports.contents import Reportable

_REPORT_KINDS: tuple[OutputKind, ...] = ("html", "csv", "latex")


def once(values: list[Any] | None) -> list[Any] | None:
    """The callback of an option that is declared as a list only so that a repeat can be refused.

    Otherwise the last would win in silence.
    """
    if values and len(set(values)) > 1:
        raise typer.BadParameter("it is given more than once, and takes only one value")
    return values


def only(values: Sequence[Any] | None) -> Any:
    """The value of an option that `once` has checked, or None."""
    return values[0] if values else None


def _file(description: str) -> Any:
    return typer.Option(metavar="FILE", help=description, callback=once)


LABELS = typer.Option(
    "--labels",
    metavar="LABELS",
    help="A CSV or TSV of path, genre and maybe artist and album; or a folder of genre folders. "
    "Several are merged.",
)
Labels = Annotated[list[Path] | None, LABELS]
LabelColumns = Annotated[
    str | None,
    typer.Option(metavar="NAMES", help="Columns of labels without a header, as path,artist,genre."),
]
Tags = Annotated[list[Path] | None, _file("Each track's tags: precision and nDCG.")]
Cliques = Annotated[list[Path] | None, _file("Each track's work, for cover songs: MAP and MRR.")]
Triplets = Annotated[list[Path] | None, _file("Listeners' anchor, positive and negative.")]
Ks = Annotated[
    list[str] | None,
    typer.Option("-k", metavar="K,...", help="Numbers of results.", show_default="1,5,10,20,50"),
]
Similarities = Annotated[
    bool, typer.Option("--similarities", help="Large values mean near, not far.")
]
AsMirex = Annotated[
    bool, typer.Option("--as-mirex", help="Repeat the slips and search limit of MIREX's evaluator.")
]
Json = Annotated[bool, typer.Option("--json", help="Print all figures as JSON instead of tables.")]
Html = Annotated[list[Path] | None, _file("Write a page with charts.")]
Csv = Annotated[list[Path] | None, _file("Write the tables as CSV.")]
Latex = Annotated[list[Path] | None, _file("Write the tables as LaTeX.")]


class GroundTruth(NamedTuple):
    """The options that say what systems are scored by."""

    labels: list[Path] | None
    label_columns: str | None
    tags: list[Path] | None
    cliques: list[Path] | None
    triplets: list[Path] | None
    k: list[str] | None

    @property
    def files(self) -> list[Path]:
        options = (self.labels, self.tags, self.cliques, self.triplets)
        return [path for paths in options for path in paths or ()]

    def read(self) -> dict[str, Any]:
        """The arguments of `evaluate` and `compare`."""
        from mirex_sim.formats.cliques import read_cliques
        from mirex_sim.formats.tags import read_tags
        from mirex_sim.formats.triplets import read_triplets

        arguments: dict[str, Any] = {"k": _parse_ks(self.k)} if self.k else {}
        if self.labels:
            arguments["labels"] = load_labels(self.labels, self.label_columns)
        readers = {"tags": read_tags, "cliques": read_cliques, "triplets": read_triplets}
        for name, read in readers.items():
            if path := only(getattr(self, name)):
                arguments[name] = read(path)
        return arguments


class Outputs(NamedTuple):
    """The options that say where a report goes."""

    json: bool
    html: list[Path] | None
    csv: list[Path] | None
    latex: list[Path] | None

    @property
    def files(self) -> dict[OutputKind, Path]:
        return {kind: path for kind in _REPORT_KINDS if (path := only(getattr(self, kind)))}

    def check(self, inputs: Sequence[Path]) -> None:
        """Refuse, before any work, a report that would destroy something else."""
        if len(set(map(os.path.realpath, self.files.values()))) < len(self.files):
            raise typer.BadParameter("--html, --csv and --latex each need a file of their own")
        for kind, path in self.files.items():
            check_output(path, inputs, kind=kind)

    def write(self, result: "Reportable") -> None:
        """Print the report and write its files, or leave all the files as they were."""
        from mirex_sim.evaluation import reports

        writers = {
            "html": reports.write_html,
            "csv": reports.write_csv,
            "latex": reports.write_latex,
        }
        with together():
            for kind, path in self.files.items():
                writers[kind](result, path)
            if self.json:
                print(reports.to_json(result))
            else:
                reports.print_tables(result)


def load_labels(paths: Path | Sequence[Path], columns: str | None) -> "pd.DataFrame":
    """The labels of `--labels` and `--label-columns`, merged."""
    from mirex_sim.formats.labels import read_labels

    return read_labels(paths, columns=columns.split(",") if columns else None)


def _parse_ks(texts: Iterable[str]) -> list[int]:
    words = " ".join(texts).replace(",", " ").split()
    if not words or not all(word.isdecimal() and int(word) > 0 for word in words):
        raise typer.BadParameter("expected whole numbers from 1 up, as 1,5,10", param_hint="-k")
    return list(map(int, words))
