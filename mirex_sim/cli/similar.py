"""The `similar` command."""

import json
import logging
from typing import TYPE_CHECKING, Annotated

import typer

from mirex_sim.cli import options
from mirex_sim.cli.console import ConsoleProgress
from mirex_sim.errors import AudioError

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)

Answers = dict[str, "pd.DataFrame"]


def similar(
    scratch: options.Scratch,
    tracks: options.List,
    queries: Annotated[
        list[str], typer.Argument(metavar="AUDIO...", help="Files in the collection or not.")
    ],
    k: Annotated[int, typer.Option("-k", min=1, help="How many tracks to give.")] = 10,
    system: options.SystemName = "ensemble",
    mp: options.Mp = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    as_m3u: Annotated[bool, typer.Option("--m3u", help="Print a playlist.")] = False,
    jobs: options.Jobs = None,
) -> None:
    """Show the tracks of LIST that are nearest to each AUDIO file."""
    if as_json and as_m3u:
        raise typer.BadParameter("choose one of --json and --m3u")
    from mirex_sim import Execution, Index

    execution = Execution(jobs=jobs)
    index = Index(
        scratch, tracks, system=system, mp=mp, execution=execution, progress=ConsoleProgress()
    )
    answers = {}
    for query in queries:
        try:
            answers[query] = index.similar(query, k)
        except AudioError as error:
            log.error("%s", error)
    if not answers:
        raise typer.Exit(1)
    print((_json if as_json else _playlist if as_m3u else as_tables)(answers))
    if index.failures or answers.keys() != set(queries):
        raise typer.Exit(options.SOME_TRACKS_FAILED)


def as_tables(answers: Answers) -> str:
    tables = []
    for query, table in answers.items():
        components = table.columns[3:]
        lines = [f"Nearest to {query}", "  ".join(["rank", " distance", *components, "track"])]
        for rank, track, _, distance, *shares in table.itertuples():
            cells = (f"{x:{len(name)}.0%}" for x, name in zip(shares, components, strict=True))
            lines.append("  ".join([f"{rank:4}", f"{distance:9.4g}", *cells, track]))
        tables.append("\n".join(lines))
    return "\n\n".join(tables)


def _json(answers: Answers) -> str:
    def neighbours(table: "pd.DataFrame") -> list[dict[str, object]]:
        return [
            {
                "track": track,
                "path": path,
                "distance": distance,
                "shares": dict(zip(table.columns[3:], shares, strict=True)),
            }
            for track, path, distance, *shares in table.itertuples(index=False)
        ]

    results = [{"query": query, "nearest": neighbours(table)} for query, table in answers.items()]
    return json.dumps(results, indent=2)


def _playlist(answers: Answers) -> str:
    return "\n".join(["#EXTM3U", *(path for table in answers.values() for path in table["path"])])
