"""Each stage: its tasks, and the artifacts that it leaves."""

import asyncio

from prefect.runtime import flow_run

from benchwright.evaluation.plan import Job
from benchwright.evaluation.rescoring import like_for_like
from benchwright.evaluation.resuming import has_work_left
from benchwright.evaluation.runner import Runner
from benchwright.flows.artifacts import Artifacts
from benchwright.session import Session
from benchwright.tasks.compare import compare_with_baseline
from benchwright.tasks.evaluate import evaluate_batch, summarise
from benchwright.tasks.ingest import ingest
from benchwright.tasks.map import map_keys
from benchwright.text import count


async def build(session: Session, artifacts: Artifacts) -> None:
    rows = await ingest()
    artifacts.stage_done("ingest", f"Read {count(rows, 'row')}.")
    version = await map_keys()
    artifacts.stage_done("map", f"Version {version} has {count(len(session.benchmark), 'case')}.")
    artifacts.sample_cases(session.benchmark)


async def evaluate(session: Session, artifacts: Artifacts) -> None:
    if not session.jobs:
        return
    await _make_runs("evaluate", [job for job in session.jobs if has_work_left(job.run)], session, artifacts)
    runs = [session.store.open(session.store.find(job.run.id)) for job in session.jobs]
    for stored in runs:
        session.outcome.add_run(stored)
    artifacts.sample_outputs(runs)
    artifacts.results(session.outcome.runs)


async def compare(session: Session, artifacts: Artifacts) -> None:
    if not (candidates := [job for job in session.jobs if job.run.gates]):
        return
    for job in candidates:
        if baseline := session.stored(job.baseline):
            job.baseline = like_for_like(baseline, job.run, session.store)
            if isinstance(job.baseline, Job):
                await _make_runs("score-baseline", [job.baseline], session, artifacts)
        await compare_with_baseline(job.run.id, job.run.target)
    artifacts.stage_done("compare", f"Compared {count(len(session.outcome.comparisons), 'run')} with a baseline.")
    artifacts.comparison(session.outcome)


async def _make_runs(stage: str, jobs: list[Job], session: Session, artifacts: Artifacts) -> None:
    runners = [session.start(job, flow_run.id) for job in jobs]
    async with artifacts.progress(stage, runners), asyncio.TaskGroup() as runs:
        for runner in runners:
            runs.create_task(_make_run(runner))


async def _make_run(runner: Runner) -> None:
    """Tasks are awaited on this loop and not submitted to threads, so that they share the gateway's limits."""
    run = runner.run
    async with asyncio.TaskGroup() as batches:
        async for rows in runner.batches():
            batches.create_task(evaluate_batch(run.id, run.target, rows.start + 1, rows.stop))
    await summarise(run.id, run.target)
