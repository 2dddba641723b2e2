"""Retrieval on labelled collections: every system with and without MP, and Musly.

python -m benchmarks.quality SCRATCH COLLECTION...
    [--embeddings FILE.npz | --ablation fusion | --ablation neural | --formats]

A collection is a folder of audio with a labels.tsv, or a folder of genre folders.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.ablations import ABLATIONS, with_component
from benchmarks.formats import same_format_table
from benchmarks.musly import Musly
from mirex_sim import Component, System, compare, distance_matrix, load_system, read_labels
from mirex_sim.features.embeddings import Embeddings
from mirex_sim.formats.labels import align_labels
from mirex_sim.formats.lists import read_list
from mirex_sim.metrics import bootstrap_interval
from mirex_sim.systems.loader import packaged_systems


def contenders(embeddings: Path | None) -> dict[str, System]:
    systems = {
        name + " +MP" * mp: load_system(name, mp=mp)
        for name in packaged_systems()
        for mp in (False, True)
    }
    if embeddings:
        component = Component(Embeddings(str(embeddings.resolve())), "cosine")
        systems["fusion +MP, embeddings"] = with_component(load_system("fusion"), component, 0.5)
    return systems


def score(folder: Path, scratch: Path, systems: dict[str, System], baseline: str) -> pd.DataFrame:
    """Each system's artist-filtered precision at 5, and its lead over the baseline."""
    labels = read_labels(path if (path := folder / "labels.tsv").exists() else folder)
    paths = [entry.path for entry in read_list(folder)]
    labels = align_labels(labels, paths)
    paths = [paths[at] for at in labels.index]
    matrices = {
        name: distance_matrix(scratch, paths, system=system).to_numpy()
        for name, system in systems.items()
    }
    if baseline == "Musly":
        musly = Musly()
        matrices["Musly"] = musly.matrix(musly.analyse(paths))
    results = compare(matrices, labels).systems
    base = results[baseline].headlines["genre"]
    rows = {}
    for name, result in results.items():
        lead = (result.headlines["genre"].scores - base.scores).to_numpy()
        rows[name] = {
            "precision": result.filtered_genre_precision[5],
            "interval": result.filtered_genre_precision_interval[5],
            "lead": np.nanmean(lead),
            "lead interval": bootstrap_interval(lead, base.groups),
            "at 20": result.filtered_genre_precision[20] or np.nan,
            "hubness": result.hubness[5],
        }
    return pd.DataFrame(rows).T


def markdown(tables: dict[str, pd.DataFrame], baseline: str) -> str:
    def cells(row: pd.Series) -> list[str]:
        (low, high), (least, most) = row["interval"], row["lead interval"]
        significant = r"\*" if least > 0 or most < 0 else ""
        return [
            f"{100 * row['precision']:.1f} ({100 * low:.0f}-{100 * high:.0f})",
            f"{100 * row['lead']:+.1f}{significant}" if row.name != baseline else "",
        ]

    headings = [text for name in tables for text in (name, f"against {baseline}")]
    lines = [["System", *headings, "Mean", "At 20", "Hubness"], ["---"] * (len(headings) + 4)]
    for name in next(iter(tables.values())).index:
        rows = [table.loc[name] for table in tables.values()]
        at_5, at_20, hubness = np.mean([row[["precision", "at 20", "hubness"]] for row in rows], 0)
        figures = [cell for row in rows for cell in cells(row)]
        lines.append([name, *figures, f"{100 * at_5:.1f}", f"{100 * at_20:.1f}", f"{hubness:.2f}"])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("scratch", type=Path)
    parser.add_argument("collections", type=Path, nargs="+")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--embeddings", metavar="NAME", help="an .npz in each collection's folder")
    mode.add_argument("--ablation", choices=ABLATIONS, help="vary this system's parts instead")
    mode.add_argument("--formats", action="store_true", help="mix file formats instead")
    options = parser.parse_args()
    if options.formats:
        for folder in options.collections:
            print(same_format_table(folder, options.scratch), end="\n\n")
        print("The share of the 5 nearest that have the query's format. Chance is 50%.")
        return
    baseline, tables = options.ablation or "Musly", {}
    for folder in options.collections:
        embeddings = options.embeddings and folder / options.embeddings
        systems = ABLATIONS[baseline]() if options.ablation else contenders(embeddings)
        tables[folder.resolve().name] = score(folder, options.scratch, systems, baseline)
    print(markdown(tables, baseline))
    print("\nArtist-filtered genre precision at 5, in percent, with its 95% interval.")
    print("A star: the difference's own 95% interval, from resampling artists, excludes 0.")


if __name__ == "__main__":
    main()
