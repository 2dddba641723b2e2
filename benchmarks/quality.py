"""Retrieval on labelled collections: every system with and without MP, and Musly.

python -m benchmarks.quality SCRATCH COLLECTION... [--ablation] [--embeddings FILE.npz]

A collection is a folder of audio with a labels.tsv, or a folder of genre folders.
"""

import argparse
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd

from benchmarks.musly import Musly
from mirex_sim import compare, distance_matrix, load_system, read_labels
from mirex_sim.evaluation.collection import Classes
from mirex_sim.evaluation.retrieval import confidence_interval
from mirex_sim.extraction.collection import listed
from mirex_sim.formats.labels import align_labels
from mirex_sim.systems import Component, System
from mirex_sim.systems.loader import packaged_systems

_OTHER_COMPONENTS = load_system("ensemble").components


def with_component(system: System, component: Component, share: float) -> System:
    """`share` is the new weight as a part of the old ones' sum."""
    weight = share * sum(part.weight for part in system.components)
    added = (*system.components, msgspec.structs.replace(component, weight=weight))
    return msgspec.structs.replace(system, components=added)


def contenders(embeddings: Path | None) -> dict[str, System]:
    systems = {
        name + " +MP" * mp: load_system(name, mp=mp)
        for name in packaged_systems()
        for mp in (False, True)
    }
    if embeddings:
        component = Component(embeddings=str(embeddings.resolve()), distance="cosine")
        systems["fusion +MP, embeddings"] = with_component(load_system("fusion"), component, 0.5)
    return systems


def ablations() -> dict[str, System]:
    fusion = load_system("fusion")
    systems = {"fusion": fusion}
    for at, label in enumerate(fusion.labels):
        kept = np.arange(len(fusion.labels)) != at
        systems[f"without {label}"] = fusion.with_weights(fusion.weights * kept)
    both = ~np.isin(fusion.labels, ["modulation_spectrum", "tonality"])
    systems["timbre and pulse alone"] = fusion.with_weights(fusion.weights * both)
    systems["global scaling"] = msgspec.structs.replace(fusion, scaling="global")
    systems["equal weights"] = fusion.with_weights(np.ones(len(fusion.labels)))
    for component in _OTHER_COMPONENTS:
        systems[f"with {component.label}"] = with_component(fusion, component, 0.2)
    return systems


def score(folder: Path, scratch: Path, systems: dict[str, System], baseline: str) -> pd.DataFrame:
    """Each system's artist-filtered precision at 5, and its lead over the baseline."""
    labels = read_labels(path if (path := folder / "labels.tsv").exists() else folder)
    paths = [entry.path for entry in listed(folder)]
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
    base = results[baseline].query_scores
    artists = Classes.of(labels.set_index("path")["artist"][base.index]).codes
    rows = {}
    for name, result in results.items():
        lead = (result.query_scores - base).to_numpy()
        rows[name] = {
            "precision": result.filtered_genre_precision[5],
            "interval": result.filtered_genre_precision_interval[5],
            "lead": lead.mean(),
            "lead interval": confidence_interval(lead, artists),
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
    parser.add_argument("--ablation", action="store_true", help="vary fusion's parts instead")
    parser.add_argument("--embeddings", metavar="NAME", help="an .npz in each collection's folder")
    options = parser.parse_args()
    baseline, tables = "fusion" if options.ablation else "Musly", {}
    for folder in options.collections:
        embeddings = options.embeddings and folder / options.embeddings
        systems = ablations() if options.ablation else contenders(embeddings)
        tables[folder.resolve().name] = score(folder, options.scratch, systems, baseline)
    print(markdown(tables, baseline))
    print("\nArtist-filtered genre precision at 5, in percent, with its 95% interval.")
    print("A star: the difference's own 95% interval, from resampling artists, excludes 0.")


if __name__ == "__main__":
    main()
