"""The `tune` command."""

from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from mirex_sim.cli import options, reporting
from mirex_sim.cli.console import ConsoleProgress

if TYPE_CHECKING:
    from mirex_sim.jobs.tuning import Tuning


def tune(
    scratch: options.Scratch,
    lists: Annotated[
        list[Path], typer.Argument(metavar="LIST...", help="A list or folder for each collection.")
    ],
    labels: Annotated[
        list[Path],
        typer.Option("--labels", metavar="LABELS", help="Once for all, or once for each LIST."),
    ],
    out: Annotated[Path, typer.Option(metavar="FILE.yaml", help="The tuned system file to write.")],
    system: options.SystemName = "ensemble",
    plugin: options.Plugin = None,
    only: options.Only = None,
    mp: options.Mp = None,
    score: Annotated[
        Literal["precision", "knn"],
        typer.Option(help="Artist-filtered genre precision, or k-NN genre accuracy."),
    ] = "precision",
    folds: Annotated[Literal["5", "10"], typer.Option(help="Folds, grouped by artist.")] = "5",
    candidates: Annotated[int, typer.Option(min=10, help="How many weightings to try.")] = 1000,
    seed: Annotated[int, typer.Option(min=0, help="Fixes the candidates and the folds.")] = 0,
    scores: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Write every candidate's scores.")
    ] = None,
    label_columns: reporting.LabelColumns = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Search a system's weights on labelled collections, and write a system file."""
    if len(labels) not in (1, len(lists)):
        raise typer.BadParameter("give --labels once, or once for each LIST")
    if scores and scores.resolve() == out.resolve():
        raise typer.BadParameter("--out and --scores each need a file of their own")
    from mirex_sim import Execution
    from mirex_sim.extraction.collection import listed
    from mirex_sim.formats.files import together, write_text
    from mirex_sim.jobs import tuning
    from mirex_sim.jobs.stages import check_outputs
    from mirex_sim.systems.loader import system_path, to_yaml

    entries = [listed(tracks) for tracks in lists]
    chosen = options.chosen_system(system, plugin, only)
    inputs = [*lists, *labels, system_path(system)]
    check_outputs({"system": out, "scores": scores}, scratch, inputs, list(chain(*entries)), chosen)
    paths = [[entry.path for entry in collection] for collection in entries]
    tables = [reporting.load_labels(path, label_columns) for path in labels]
    result = tuning.tune(
        scratch,
        list(zip(paths, tables * (len(lists) // len(labels)), strict=True)),
        system=chosen,
        mp=mp,
        score=score,
        folds=int(folds),
        candidates=candidates,
        seed=seed,
        execution=Execution(jobs=jobs, scheduler=scheduler),
        progress=ConsoleProgress(),
    )
    with together():
        write_text(out, f"# {_verdict(result)}\n{to_yaml(result.tuned)}")
        if scores:
            write_text(scores, result.candidates.to_csv())
        print(_report(result, lists, "Precision" if score == "precision" else "k-NN accuracy"))
    if result.failures:
        raise typer.Exit(options.SOME_TRACKS_FAILED)


def _report(result: "Tuning", lists: list[Path], measure: str) -> str:
    import pandas as pd

    weights = {"start": result.start.weights, "tuned": result.tuned.weights}
    sections = [pd.DataFrame(weights, result.start.labels).to_string(float_format="%.3f")]
    for number, tracks in enumerate(lists, 1):
        table = (100 * result.scores.loc[number]).to_string(float_format="%.1f", index_names=False)
        sections.append(f"{measure} in percent, on folds that the search did not see: {tracks}")
        sections[-1] += f"\n{table}"
    left_out = {"have no genre": result.unlabelled, "cannot be analysed": len(result.failures)}
    sections += [f"Left out: {n:,} tracks that {cause}." for cause, n in left_out.items() if n]
    return "\n\n".join([*sections, _verdict(result)])


def _verdict(result: "Tuning") -> str:
    if len(result.start.components) == 1:
        return "With one component there are no weights to search: add another to weigh it against."
    low, high = (100 * end for end in result.interval)
    if result.within_noise:
        meaning = "That is within the noise: keep the starting weights."
    elif result.gain > 0:
        meaning = "The tuned weights are better."
    else:
        meaning = "The tuned weights are worse: keep the starting ones."
    gain = f"{100 * result.gain:+.1f} points (95% interval {low:+.1f} to {high:+.1f})"
    return f"Held-out gain: {gain}. {meaning}"
