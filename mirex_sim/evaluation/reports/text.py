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

from mirex_sim.evaluation.reports.contents import Reportable, contents
from mirex_sim.evaluation.reports.table import Cell, Number, Table, printable
from mirex_sim.formats.files import StrPath, write_text

_PROSE_WIDTH = 100
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # special after a row's \\
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "\ufffd": "?"}
)


def print_tables(result: Reportable) -> None:
    """Show the report on standard output."""
    report = contents(result)
    console = rich.console.Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 10_000  # a log has no right edge to squeeze the tables against

    def say(text: str, style: str = "") -> None:
        if text:
            console.print(printable(text), style=style, width=min(console.width, _PROSE_WIDTH))

    say(report.title, "bold")
    say(report.subtitle)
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
    for note in report.notes:
        console.print()
        say(note)


def to_json(result: Reportable) -> str:
    """Every figure at full precision. What is not available is null."""
    return json.dumps(_plain(result), indent=2, allow_nan=False)


def write_csv(result: Reportable, path: StrPath) -> None:
    """A line for each cell of each table, at full precision, with shares from 0 to 1."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["table", "row", "column", "value"])
    for table in contents(result).tables:
        for name, *cells in table.rows:
            for column, cell in zip(table.columns[1:], cells, strict=True):
                if cell != "":
                    writer.writerow(map(_csv_cell, (table.title, name, column, cell)))
    write_text(path, text.getvalue())


def write_latex(result: Reportable, path: StrPath) -> None:
    """A `table` for each table, to `\\input` in a document that uses booktabs."""
    tables = map(_latex_table, contents(result).tables)
    write_text(path, "\n".join(["% Needs \\usepackage{booktabs}.\n", *tables]))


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
    # A spreadsheet would run such a name as a formula.
    return "'" * cell.lstrip().startswith(("=", "+", "-", "@")) + printable(cell)


def _latex_table(table: Table) -> str:
    def escaped(text: str) -> str:
        return printable(text).translate(_LATEX)

    def line(cells: list[str]) -> str:
        return " & ".join(map(escaped, cells)) + r" \\"

    alignment = "".join("r" if numeric else "l" for numeric in table.numeric)
    lines = [
        r"\begin{table}[htbp]",
        r"\centering\small",
        rf"\caption{{{escaped(f'{table.title}. {table.note}'.strip())}}}",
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
