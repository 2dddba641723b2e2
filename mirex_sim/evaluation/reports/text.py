"""Reports as text: for the terminal, and as JSON, CSV and LaTeX."""

import csv
import dataclasses
import io
import json
import math
from typing import Any

import numpy as np
import rich.box
import rich.console
import rich.table

from mirex_sim.evaluation.reports.contents import Contents, Reportable, contents
from mirex_sim.evaluation.reports.table import Cell, Number, Table, printable
from mirex_sim.formats.files import StrPath, check_output, write_text
from mirex_sim.formats.tables import guarded

_PROSE_WIDTH = 100
_LONG_CELL = 40  # characters; LaTeX wraps a column that has a longer cell
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # special after a row's \\
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "\ufffd": "?"}
)


def print_tables(result: Reportable | Contents) -> None:
    """Show the report on standard output."""
    report = contents(result)
    console = rich.console.Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 10_000  # a log has no right edge to squeeze the tables against

    def say(text: str, style: str = "") -> None:
        if text:
            console.print(printable(text), style=style, width=min(console.width, _PROSE_WIDTH))

    say(report.finding, "bold")
    console.print()
    say(": ".join(filter(None, (report.title, report.subtitle))))
    for note in report.notes:
        console.print()
        say(note)
    for table in report.tables:
        console.print()
        say(table.title, "bold")
        drawn = rich.table.Table(
            box=rich.box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True
        )
        for name, numeric in zip(table.columns, table.numeric, strict=True):
            drawn.add_column(
                printable(name), justify="right" if numeric else "left", overflow="fold"
            )
        for row in table.texts:
            drawn.add_row(*row)
        console.print(drawn)
        say(table.note, "dim")


def to_json(result: Reportable) -> str:
    """The finding, and every figure at full precision. What is not available is null."""
    return json.dumps(plain(result), indent=2, allow_nan=False)


def plain(result: Reportable) -> dict[str, Any]:
    """What `to_json` writes, as dictionaries and lists."""
    return {"finding": contents(result).finding, **_plain(result)}


def write_csv(result: Reportable | Contents, path: StrPath) -> None:
    """The finding and the notes, then a line for each cell of each table.

    Figures have their full precision, and shares run from 0 to 1.
    """
    check_output(path, kind="csv")
    report, text = contents(result), io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["table", "row", "column", "value"])
    for title, sentences in ("Finding", [report.finding]), ("Notes", report.notes):
        for place, sentence in enumerate(sentences, 1):
            writer.writerow([title, place, "Text", _csv_cell(sentence)])
    for table in report.tables:
        for name, *cells in table.rows:
            for column, cell in zip(table.columns[1:], cells, strict=True):
                if cell != "":
                    writer.writerow(map(_csv_cell, (table.title, name, column, cell)))
    write_text(path, text.getvalue())


def write_latex(result: Reportable | Contents, path: StrPath) -> None:
    """The finding, the notes and the tables, to `\\input` in a document that uses booktabs."""
    check_output(path, kind="latex")
    report = contents(result)
    paragraphs = (f"{_escaped(text)}\n" for text in (report.finding, *report.notes))
    tables = map(_latex_table, report.tables)
    write_text(path, "\n".join(["% Needs \\usepackage{booktabs}.\n", *paragraphs, *tables]))


def _plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        names = (f.name for f in dataclasses.fields(value) if f.metadata.get("json", True))
        value = {name: getattr(value, name) for name in names}
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    elif isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _csv_cell(cell: Cell) -> str | float | None:
    if isinstance(cell, Number):
        return cell.value
    return guarded(printable(cell))


def _escaped(text: str) -> str:
    return printable(text).translate(_LATEX)


def _latex_table(table: Table) -> str:
    def line(cells: list[str]) -> str:
        return " & ".join(map(_escaped, cells)) + r" \\"

    widths = [max(map(len, cells)) for cells in zip(table.columns, *table.texts, strict=True)]
    alignment = "".join(
        "r" if numeric else r"p{0.35\linewidth}" if width > _LONG_CELL else "l"
        for numeric, width in zip(table.numeric, widths, strict=True)
    )
    lines = [
        r"\begin{table}[htbp]",
        r"\centering\small",
        rf"\caption{{{_escaped(f'{table.title}. {table.note}'.strip())}}}",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        line(table.columns),
        r"\midrule",
        *map(line, table.texts),
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"
