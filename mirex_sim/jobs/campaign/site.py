"""The files that present a campaign's results: its pages, its JSON and its CSV."""

import dataclasses
import json
from pathlib import Path
from typing import Any, NamedTuple

from mirex_sim import __version__
from mirex_sim.evaluation.omissions import counted
from mirex_sim.evaluation.published import published
from mirex_sim.evaluation.reports.contents import Contents, contents
from mirex_sim.evaluation.reports.page import render_report
from mirex_sim.evaluation.reports.published_tables import published_table
from mirex_sim.evaluation.reports.table import Section, printable
from mirex_sim.evaluation.reports.text import plain, write_csv
from mirex_sim.formats.files import remove, together, write_text
from mirex_sim.formats.tables import guarded
from mirex_sim.jobs.campaign import folder, tables
from mirex_sim.jobs.campaign.chart import Point, quality_against_time
from mirex_sim.jobs.campaign.differences import differences_table
from mirex_sim.jobs.campaign.results import CampaignResults, Run


class _Chapter(NamedTuple):
    """What the index says of one collection. Without a run that is done, there is no report."""

    name: str
    report: Contents | None
    ranking: list[Section]  # with the failed entries and the significance tests
    points: list[Point]
    details: list[Section]


def write_site(results: CampaignResults, site: Path) -> None:
    """Write everything but the runs' logs, matrices and records, which are there already."""
    chapters = [_chapter(results, collection) for collection in results.tracks]
    with together():
        for chapter in chapters:
            page = site / folder.place(chapter.name) / folder.REPORT
            if chapter.report:
                write_text(page, render_report("report.html", report=chapter.report))
            else:
                remove(page)
        for run in results.runs:
            _write_queries(run, site / run.place / folder.QUERIES)
        write_text(site / folder.RESULTS, _json(results))
        write_csv(summary(results, whole=True), site / folder.TABLES)
        index = render_report(
            "campaign.html",
            results=results,
            summary=summary(results),
            chapters=chapters,
            past=[Section(published_table(entry)) for entry in published()],
            folder=folder,
            quality_against_time=quality_against_time,
        )
        write_text(site / folder.INDEX, index)


def summary(results: CampaignResults, *, whole: bool = False) -> Contents:
    """The campaign as one report: what spans its collections and, if `whole`, each of them too."""
    settings = results.settings
    done = sum(run.status == "done" for run in results.runs)
    entries = counted(len(settings.submissions), "submission")
    finding = f"{entries} on {counted(len(results.tracks), 'collection')}: "
    finding += f"{done:,} of {counted(len(results.runs), 'run')} done."
    spanning = [
        tables.overview_table(results),
        *(differences_table(results, *pair) for pair in settings.differences),
    ]
    notes, sections = [], list(map(Section, spanning))
    for chapter in (_chapter(results, collection) for collection in results.tracks if whole):
        sections += [*chapter.ranking, *chapter.details]
        if report := chapter.report:
            notes += [f"{chapter.name}: {text}" for text in (report.finding, *report.notes)]
    return Contents(settings.title, "", finding, notes, [], [], sections, [], [], [])


def _chapter(results: CampaignResults, collection: str) -> _Chapter:
    def named(section: Section) -> Section:
        title = f"{section.table.title}, on {collection}"
        return section._replace(table=section.table._replace(title=title))

    failures, accuracy = (
        [Section(table)] if (table := make(results, collection)) else []
        for make in (tables.failures_table, tables.accuracy_table)
    )
    if collection not in results.comparisons:
        return _Chapter(collection, None, failures, [], [])
    report = contents(results.comparisons[collection])
    report = report._replace(title=f"{results.settings.title}: {collection}")
    tests = [named(section) for section in report.objective if section.test]
    ranking = [Section(tables.ranking_table(results, collection)), *failures, *tests]
    places = results.places(collection)
    points = [
        Point(run.submission, position, run.seconds, measure.value or 0, measure)
        for position, run in enumerate(results.on(collection).values())
        if places.get(run.submission) and run.seconds and (measure := tables.headline(run))
    ]
    return _Chapter(collection, report, ranking, points, [*accuracy, *map(named, report.listening)])


def _write_queries(run: Run, path: Path) -> None:
    if run.scores is None:
        remove(path)
        return
    table = run.scores.per_query.rename(index=lambda track: guarded(printable(track)))
    write_text(path, table.to_csv(index_label="track", lineterminator="\n"))


def _json(results: CampaignResults) -> str:
    collections: dict[str, Any] = {name: {"tracks": n} for name, n in results.tracks.items()}
    for name, comparison in results.comparisons.items():
        collections[name] |= {k: v for k, v in plain(comparison).items() if k != "systems"}
    runs = []
    for run in results.runs:
        fields = {field.name: getattr(run, field.name) for field in dataclasses.fields(run)}
        scores = fields.pop("scores")
        runs.append(fields | {"folder": run.place} | ({"scores": plain(scores)} if scores else {}))
    settings = results.settings
    document = {
        "title": settings.title,
        "version": __version__,
        "threads": results.threads,
        "mirex_audio": settings.mirex_audio,
        "submissions": {
            name: {"team": entry.team, "abstract": entry.abstract}
            for name, entry in settings.submissions.items()
        },
        "collections": collections,
        "runs": runs,
    }
    return json.dumps(document, indent=2, allow_nan=False) + "\n"
