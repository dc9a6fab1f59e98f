"""The commands on stored runs. None of them starts a server."""

from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import click

from benchwright.cli.common import json_option, open_store, print_json, refuse_to_overwrite, summary_option
from benchwright.errors import Exit, UserError
from benchwright.text import nfc

if TYPE_CHECKING:
    from benchwright.store.stored_run import StoredRun

_LOOKED_BACK = 20


@click.command()
@click.option("--pipeline", metavar="NAME", help="Only this pipeline's runs.")
@click.option("--target", metavar="NAME", help="Only this target's runs.")
@click.option(
    "--limit", type=click.IntRange(min=1), default=50, show_default=True, metavar="N", help="The most to list."
)
@json_option
def runs(pipeline: str | None, target: str | None, limit: int, as_json: bool) -> None:
    """List the workspace's runs, newest first, with each score's change since the target's run before."""
    from benchwright.analysis.trend import trends

    store = open_store()
    listed = list(islice(store.runs(pipeline, target), limit + _LOOKED_BACK))
    if store.labels.outdated(listed):
        from benchwright.analysis.summary import brought_up_to_date

        listed = brought_up_to_date(listed, store)
    trend, listed = trends(listed), listed[:limit]
    approved = set(store.approved().values())
    if as_json:
        entries = [
            run.model_dump(mode="json", exclude={"config"}) | {"approved": run.id in approved, "trend": trend[run.id]}
            for run in listed
        ]
        print_json({"runs": entries})
        return
    from benchwright.report import rows
    from benchwright.report.screen import Screen

    if listed:
        Screen().table(rows.history(listed, approved, trend))
    else:
        Screen().line(f"No runs in {store.database.place}.")


@click.command()
@click.argument("run")
@click.option("--case", metavar="ID", help="Show this case, with its reasons and its trace.")
@click.option(
    "--by", "keys", multiple=True, metavar="KEY", help="Give the scores for each value of this key. Repeatable."
)
@click.option("--groups", is_flag=True, help="List each group of phrasings, and whether their scores agree.")
@json_option
def show(run: str, case: str | None, keys: tuple[str, ...], groups: bool, as_json: bool) -> None:
    """Show a run, or one of its cases. RUN is an id or its start, `latest`, or a run file."""
    from benchwright.report.screen import Screen

    stored = open_store().open(run)
    if case is not None:
        from benchwright.report.case import case_data, find_case, print_case

        attempts = find_case(stored, case)
        return (
            print_json(case_data(stored.run.id, attempts)) if as_json else print_case(Screen(), stored.run.id, attempts)
        )
    from pydantic_core import to_jsonable_python

    from benchwright.analysis.examples import find_examples
    from benchwright.analysis.slices import find_groups, find_slices
    from benchwright.analysis.summary import with_summary
    from benchwright.report.terminal import print_parts, print_record

    record, grouped = with_summary(stored), find_groups(stored) if groups else None
    slices = find_slices(stored, list(map(nfc, keys))) if keys else {}
    if as_json:
        parts = ({"slices": slices} if keys else {}) | ({"groups": grouped} if groups else {})
        return print_json(to_jsonable_python(record.model_dump() | parts))
    print_record(screen := Screen(), record, [] if keys or groups else find_examples(stored))
    return print_parts(screen, slices, grouped)


@click.command()
@click.argument("run")
@click.option("--to", required=True, type=click.Path(path_type=Path), metavar="FILE", help="The file to write.")
@json_option
def export(run: str, to: Path, as_json: bool) -> None:
    """Write a run's results (jsonl, csv, xlsx), a report (html), JUnit (xml), a summary (md), or it all (parquet)."""
    from benchwright.report.export import export_run

    stored = (store := open_store()).open(run)
    refuse_to_overwrite(to, stored.run.config, (store.workspace.project / stored.run.config_file).parent)
    if to.suffix.lower() == ".html":
        from benchwright.web.offline import write_report

        write_report(stored, to, store)
    else:
        export_run(stored, to, store)
    print_json({"run": stored.run.id, "file": str(to)}) if as_json else click.echo(f"Wrote {to}.")


@click.command()
@click.argument("baseline")
@click.argument("candidate")
@click.option("--case", metavar="ID", help="Show this case in both runs, with both traces.")
@summary_option
@json_option
def compare(baseline: str, candidate: str, case: str | None, summaries: tuple[Path, ...], as_json: bool) -> Exit:
    """Compare two stored runs, under the gates that the candidate was run with."""
    from benchwright.analysis.outcome import weigh_stored_runs
    from benchwright.report.screen import Screen
    from benchwright.report.terminal import print_benchmark, print_ending
    from benchwright.report.verdicts import print_verdicts
    from benchwright.server.serving import pages_url

    store = open_store()
    sides = {"baseline": store.open(baseline), "candidate": store.open(candidate)}
    if case is not None:
        return _compare_case(sides, case, as_json)
    if summaries:
        from benchwright.report.export import check_summary, export_summary
    for path in summaries:
        check_summary(path)
    outcome = weigh_stored_runs(sides["baseline"], sides["candidate"], store)
    outcome.pages = None if any(side.file for side in sides.values()) else pages_url(store.workspace)
    for path in summaries:
        export_summary(outcome, [sides["candidate"]], path)
    if as_json:
        print_json(outcome.comparisons[0].model_dump(mode="json") | outcome.model_dump(include={"gates", "exit"}))
    else:
        print_benchmark(screen := Screen(), outcome.benchmark, [])
        print_verdicts(screen, outcome)
        print_ending(screen, outcome, None)
    return outcome.exit


def _compare_case(sides: "dict[str, StoredRun]", case_id: str, as_json: bool) -> Exit:
    from benchwright.report.case import case_data, find_case, print_case
    from benchwright.report.screen import Screen

    found = {side: (stored.run.id, find_case(stored, case_id)) for side, stored in sides.items()}
    if as_json:
        print_json({side: case_data(*case) for side, case in found.items()})
    for side, case in () if as_json else found.items():
        (screen := Screen()).line(f"{side.upper()}", "bold reverse")
        print_case(screen, *case)
        screen.line()
    return Exit.DONE


@click.command()
@click.argument("run")
@click.option("--to", type=click.Path(path_type=Path), metavar="DIR", help="Also write its run file here, for git.")
@json_option
def approve(run: str, to: Path | None, as_json: bool) -> None:
    """Make a run the approved baseline of its pipeline and target."""
    from benchwright.analysis.summary import with_summary
    from benchwright.evaluation.baselines import baseline_file
    from benchwright.provenance import current_user
    from benchwright.report.export import export_run
    from benchwright.store.run import FINISHED

    store = open_store()
    stored = store.open(run)
    record = stored.run = with_summary(stored)
    if record.stands_in:
        raise UserError(
            f"run {record.id} was made for a comparison, and is not a run of a target. See `benchwright runs`."
        )
    if record.status not in FINISHED:
        raise UserError(f"run {record.id} is {record.status}, and would make a poor baseline. Finish it with --resume.")
    file = baseline_file(to, record) if to else None
    if file:
        export_run(stored, file, store)
    store.approve(stored, current_user())
    if as_json:
        print_json(
            {"approved": record.id, "pipeline": record.pipeline, "target": record.target, "file": file and str(file)}
        )
        return
    extent = (
        f" It has only the first {record.cases:,} cases, and only those will be compared." if record.limited else ""
    )
    click.echo(f"Run {record.id} is now the baseline of {record.pipeline}, target {record.target}.{extent}")
    if file:
        click.echo(f"Wrote {file}. Commit it, and set compare.baseline to its folder, as seen from the config.")


COMMANDS = (runs, show, export, compare, approve)
