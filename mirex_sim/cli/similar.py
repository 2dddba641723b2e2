"""The `similar` command."""

import json
import logging
from typing import TYPE_CHECKING, Annotated

import typer

from mirex_sim._runtime.startup import import_lean
from mirex_sim.cli import options
from mirex_sim.cli.console import ConsoleProgress
from mirex_sim.errors import AudioError

if TYPE_CHECKING:
    from mirex_sim import Match

log = logging.getLogger(__name__)

Answers = dict[str, list["Match"]]


def similar(
    scratch: options.Scratch,
    tracks: options.List,
    queries: Annotated[
        list[str], typer.Argument(metavar="AUDIO...", help="Files in the collection or not.")
    ],
    k: Annotated[int, typer.Option("-k", min=1, help="How many tracks to give.")] = 10,
    system: options.SystemName = "ensemble",
    plugin: options.Plugin = None,
    only: options.Only = None,
    mp: options.Mp = None,
    approximate: options.Approximate = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    as_m3u: Annotated[bool, typer.Option("--m3u", help="Print a playlist.")] = False,
    jobs: options.Jobs = None,
) -> None:
    """Show the tracks of LIST that are nearest to each AUDIO file."""
    if as_json and as_m3u:
        raise typer.BadParameter("choose one of --json and --m3u")
    import_lean()
    from mirex_sim import Execution, Index

    execution = Execution(jobs=jobs)
    index = Index(
        scratch,
        tracks,
        system=options.chosen_system(system, plugin, only),
        mp=mp,
        approximate=approximate,
        execution=execution,
        progress=ConsoleProgress(),
    )
    answers = {}
    for query in queries:
        try:
            answers[query] = index.matches(query, k)
        except AudioError as error:
            log.error("%s", error)
    if not answers:
        raise typer.Exit(1)
    print((_json if as_json else _playlist if as_m3u else as_tables)(answers))
    if index.failures or answers.keys() != set(queries):
        raise typer.Exit(options.SOME_TRACKS_FAILED)


def as_tables(answers: Answers) -> str:
    """A table for each query, with each component's share of the distance."""
    tables = []
    for query, matches in answers.items():
        components = matches[0].shares if matches else {}
        lines = [f"Nearest to {query}", "  ".join(["rank", " distance", *components, "track"])]
        for rank, match in enumerate(matches, 1):
            cells = (f"{share:{len(name)}.0%}" for name, share in match.shares.items())
            lines.append("  ".join([f"{rank:4}", f"{match.distance:9.4g}", *cells, match.track]))
        tables.append("\n".join(lines))
    return "\n\n".join(tables)


def _json(answers: Answers) -> str:
    results = [
        {"query": query, "nearest": [match._asdict() for match in matches]}
        for query, matches in answers.items()
    ]
    return json.dumps(results, indent=2)


def _playlist(answers: Answers) -> str:
    return "\n".join(["#EXTM3U", *(match.path for found in answers.values() for match in found)])
