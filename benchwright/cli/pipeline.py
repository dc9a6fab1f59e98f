"""The commands that read a config."""

import shlex
from pathlib import Path

import click

from benchwright.cli.common import config_argument, json_option, print_json, set_option
from benchwright.errors import Exit

target_option = click.option("--target", "targets", multiple=True, metavar="NAME", help="Only this target. Repeatable.")
limit_option = click.option("--limit", type=click.IntRange(min=1), metavar="N", help="Only the first N cases.")


@click.command()
@config_argument
@target_option
@limit_option
@set_option
@json_option
def check(
    config: Path, targets: tuple[str, ...], limit: int | None, assignments: tuple[str, ...], as_json: bool
) -> None:
    """Report every problem, then the calls and cost of a run. Spends nothing."""
    import asyncio

    from benchwright.evaluation.estimate import Estimate, estimate
    from benchwright.evaluation.plan import Job
    from benchwright.evaluation.request import RunRequest
    from benchwright.evaluation.rescoring import like_for_like
    from benchwright.report.screen import Screen
    from benchwright.report.terminal import print_benchmark, print_estimate
    from benchwright.session import Session, open_session
    from benchwright.store.stored_run import StoredRun

    async def plan() -> tuple[Session, Estimate]:
        async with open_session(config, assignments) as session:
            jobs = await session.plan(RunRequest(targets=list(targets), limit=limit))
            again = [
                like_for_like(job.baseline, job.run, session.store)
                for job in jobs
                if isinstance(job.baseline, StoredRun)
            ]
            jobs = jobs + [job for job in again if isinstance(job, Job)]
            return session, estimate(jobs, session.criteria, session.benchmark, session.setting)

    session, needed = asyncio.run(plan())
    session.outcome.warnings += needed.over(session.config.budget)
    if as_json:
        found = session.outcome.model_dump(mode="json", include={"benchmark", "warnings"})
        print_json(found | {"problems": [], "estimate": needed.model_dump()})
    else:
        print_benchmark(screen := Screen(), session.outcome.benchmark, session.outcome.warnings)
        print_estimate(screen, needed)


@click.command()
@config_argument
@click.option(
    "--to", type=click.Path(path_type=Path), metavar="FILE", help="Also write a csv, xlsx, jsonl or parquet file."
)
@set_option
@json_option
def build(config: Path, to: Path | None, assignments: tuple[str, ...], as_json: bool) -> None:
    """Build a version of the benchmark from its source files."""
    from benchwright.cli.launch import launch
    from benchwright.report.screen import Screen
    from benchwright.report.terminal import print_benchmark

    outcome = launch(config, assignments, None, export_to=to)
    if as_json:
        print_json(outcome.model_dump(mode="json", include={"benchmark", "usage", "warnings", "url"}))
    else:
        print_benchmark(screen := Screen(), outcome.benchmark, outcome.warnings)
        if to:
            screen.line(f"Wrote {to}.")


@click.command()
@config_argument
@target_option
@limit_option
@click.option("--baseline", metavar="REF", help="Compare with this, in place of compare.baseline.")
@click.option("--resume", is_flag=True, help="Continue this config's last unfinished run.")
@click.option("--outputs-from", metavar="RUN", help="Score that run's outputs again, and call no target.")
@set_option
@json_option
def run(
    config: Path,
    targets: tuple[str, ...],
    limit: int | None,
    baseline: str | None,
    resume: bool,
    outputs_from: str | None,
    assignments: tuple[str, ...],
    as_json: bool,
) -> Exit:
    """Run every stage, from the source files to a verdict."""
    from benchwright.cli.launch import launch
    from benchwright.evaluation.request import RunRequest
    from benchwright.report.screen import Screen
    from benchwright.report.terminal import print_outcome

    if outputs_from and targets:
        raise click.UsageError("--outputs-from calls no target, so it takes no --target.")
    request = RunRequest(
        targets=list(targets), limit=limit, baseline=baseline, resume=resume, outputs_from=outputs_from
    )
    outcome = launch(config, assignments, request)
    if as_json:
        print_json(outcome.model_dump(mode="json"))
    else:
        # The values of --set are not repeated, since one may be a key.
        again = f"benchwright run {shlex.quote(str(config))} --resume{' (and your --set options)' * bool(assignments)}"
        print_outcome(Screen(), outcome, again)
    return outcome.exit


COMMANDS = (check, build, run)
