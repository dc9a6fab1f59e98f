"""The commands that run a config."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

from benchwright.cli.common import (
    config_argument,
    json_option,
    print_json,
    refuse_to_overwrite,
    set_option,
    summary_option,
)
from benchwright.errors import Exit

if TYPE_CHECKING:
    from benchwright.analysis.outcome import Outcome
    from benchwright.evaluation.estimate import Estimate
    from benchwright.session import Session

target_option = click.option("--target", "targets", multiple=True, metavar="NAME", help="Only this target. Repeatable.")
limit_option = click.option("--limit", type=click.IntRange(min=1), metavar="N", help="Evaluate only the first N cases.")
frozen_option = click.option("--frozen", is_flag=True, help="Refuse to generate what the lock file lacks.")
refresh_option = click.option(
    "--refresh", multiple=True, metavar="STEP", help="Make this step's cells anew. Repeatable."
)


@click.command()
@config_argument
@target_option
@limit_option
@set_option
@json_option
def check(
    config: Path, targets: tuple[str, ...], limit: int | None, assignments: tuple[str, ...], as_json: bool
) -> Exit:
    """Report every problem, then the calls and cost of a run. Spends nothing."""
    from benchwright.cli.launch import with_session
    from benchwright.evaluation.request import RunRequest
    from benchwright.forecast import forecast
    from benchwright.report.screen import Screen
    from benchwright.report.terminal import print_check

    async def work(session: "Session") -> "tuple[Outcome, Estimate]":
        await session.prepare(RunRequest(targets=list(targets), limit=limit))
        if session.planner:
            await session.planner.inspect()
        survey, needed = session.builder.survey, forecast(session)
        session.outcome.warnings += session.warnings(session.builder.as_it_stands) + needed.over(session.config.budget)
        if survey.report.complete:
            session.outcome.build = survey.report
        return session.outcome, needed

    outcome, needed = with_session(config, assignments, work)
    if as_json:
        found = outcome.model_dump(mode="json", include={"benchmark", "build", "warnings", "exit"})
        print_json(found | {"problems": [], "estimate": needed.model_dump()})
    else:
        print_check(Screen(), outcome, needed)
    return outcome.exit


@click.command()
@config_argument
@click.option(
    "--to", type=click.Path(path_type=Path), metavar="FILE", help="Also write a csv, xlsx, jsonl or parquet file."
)
@refresh_option
@frozen_option
@set_option
@json_option
def build(
    config: Path, to: Path | None, refresh: tuple[str, ...], frozen: bool, assignments: tuple[str, ...], as_json: bool
) -> Exit:
    """Build a version of the benchmark: ingest, map, generate and validate."""
    from benchwright.building.exporting import check_export, export
    from benchwright.building.request import BuildRequest
    from benchwright.cli.launch import run_flow, with_session
    from benchwright.report.screen import Screen
    from benchwright.report.terminal import print_outcome

    request = BuildRequest(frozen=frozen, refresh=list(refresh))

    async def work(session: "Session") -> "Outcome":
        await session.prepare(request)
        if to:
            refuse_to_overwrite(to, session.config.model_dump(mode="json", include={"ingest"}), Path())
            refuse_to_overwrite(to, session.loaded.written, session.setting.folder)
            check_export(to, session.builder)
        await run_flow(session, "build", request)
        if to and session.build and session.outcome.exit in (Exit.DONE, Exit.INCOMPLETE):
            export(to, session.build)
            session.outcome.file = str(to)
        elif to:
            stale = " The file of that name is an older one." * to.exists()
            session.outcome.warnings.append(f"{to} was not written, because the build stopped.{stale}")
        return session.outcome

    outcome = with_session(config, assignments, work)
    if as_json:
        print_json(outcome.model_dump(mode="json", exclude={"runs", "comparisons", "gates", "examples", "unfinished"}))
    else:
        print_outcome(Screen(), outcome, config, _again("build", config, assignments))
    return outcome.exit


@click.command()
@config_argument
@target_option
@limit_option
@click.option("--baseline", metavar="REF", help="Compare with this, in place of compare.baseline.")
@click.option("--resume", is_flag=True, help="Continue this config's last unfinished run.")
@click.option("--outputs-from", metavar="RUN", help="Score that run's outputs again, and call no target.")
@refresh_option
@frozen_option
@set_option
@summary_option
@json_option
def run(
    config: Path, assignments: tuple[str, ...], summaries: tuple[Path, ...], as_json: bool, **options: object
) -> Exit:
    """Run every stage, from the source files to a verdict."""
    from benchwright.cli.launch import run_flow, with_session
    from benchwright.evaluation.request import RunRequest
    from benchwright.report.export import check_summary, export_summary
    from benchwright.report.screen import Screen
    from benchwright.report.terminal import print_outcome

    request = RunRequest.model_validate(options)
    if request.outputs_from and request.targets:
        raise click.UsageError("--outputs-from calls no target, so it takes no --target.")

    async def work(session: "Session") -> "Outcome":
        for path in summaries:
            check_summary(path)
        await session.prepare(request)
        await run_flow(session, "pipeline", request)
        for path in summaries:
            export_summary(session.outcome, list(map(session.store.open, session.outcome.runs)), path)
        return session.outcome

    outcome = with_session(config, assignments, work)
    if as_json:
        print_json(outcome.model_dump(mode="json"))
    else:
        print_outcome(Screen(), outcome, config, _again("run", config, assignments, " --resume" * bool(outcome.runs)))
    return outcome.exit


def _again(command: str, config: Path, assignments: tuple[str, ...], options: str = "") -> str:
    """The values of --set are not repeated, since one may be a key."""
    return f"benchwright {command} {shlex.quote(str(config))}{options}{' (and your --set options)' * bool(assignments)}"


COMMANDS = (check, build, run)
