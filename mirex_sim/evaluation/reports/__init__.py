"""An evaluation or a comparison, rendered: for the terminal, or as JSON, CSV, LaTeX or HTML."""

from mirex_sim.evaluation.reports.page import write_html
from mirex_sim.evaluation.reports.text import print_tables, to_json, write_csv, write_latex

__all__ = ["print_tables", "to_json", "write_csv", "write_html", "write_latex"]
