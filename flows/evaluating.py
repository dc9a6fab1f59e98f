"""From a version to a verdict: evaluate and compare."""

import asyncio

from prefect.runtime import flow_run

from benchwright.evaluation.duels import duel
from benchwright.evaluation.plan import Job
from benchwright.evaluation.rehearsal import examples_of
from benchwright.evaluation.rescoring import like_for_like
from benchwright.evaluation.resuming import has_work_left
from benchwright.evaluation.runner import Runner
from benchwright.flows.artifacts import Artifacts
from benchwright.flows.batches import in_batches
from benchwright.flows.sharding import sharding_of
from benchwright.session import Session
from benchwright.tasks.compare import compare_with_baseline
from benchwright.tasks.evaluate import evaluate_batch, judge_examples, summarise
from benchwright.text import count


async def rubrics_hold(session: Session) -> bool:
    if examples_of(session.criteria):
        await judge_examples()
    return not (session.outcome.missed_examples or session.outcome.unfinished)


async def evaluate(session: Session, artifacts: Artifacts) -> None:
    if not session.jobs:
        return
    await _make_runs("evaluate", [job for job in session.jobs if has_work_left(job.run)], session, artifacts)
    runs = [session.store.open(session.store.find(job.run.id)) for job in session.jobs]
    for stored in runs:
        session.outcome.add_run(stored)
    artifacts.sample_outputs(runs)
    artifacts.results(session.outcome.runs)
    artifacts.parts(runs)


async def compare(session: Session, artifacts: Artifacts) -> None:
    if not (candidates := [job for job in session.jobs if job.run.gates]):
        return
    for job in candidates:
        if baseline := session.stored(job.baseline):
            job.baseline = like_for_like(baseline, job.run, session.store)
            if isinstance(job.baseline, Job):
                await _make_runs("score-baseline", [job.baseline], session, artifacts)
        if baseline := session.stored(job.baseline):
            duelling = None
            if judge := session.config.compare and session.config.compare.pairwise:
                duelling = duel(baseline, session.store.open(session.store.find(job.run.id)), judge, session.setting)
                await _make_runs("pairwise", [duelling], session, artifacts)
            session.note_comparison(job, baseline, duelling)
        await compare_with_baseline(job.run.id, job.run.target)
    artifacts.stage_done("compare", f"Compared {count(len(session.outcome.comparisons), 'run')} with a baseline.")
    artifacts.comparison(session.outcome)


async def _make_runs(stage: str, jobs: list[Job], session: Session, artifacts: Artifacts) -> None:
    runners = session.start(jobs, flow_run.id)
    sharding = await sharding_of(session, runners)
    async with artifacts.progress(stage, runners), asyncio.TaskGroup() as runs:
        elsewhere = runs.create_task(sharding.run()) if sharding else None
        for runner in runners:
            session.onlooker.follow(runner)
            runs.create_task(_make_run(runner, elsewhere))


async def _make_run(runner: Runner, elsewhere: asyncio.Task[None] | None) -> None:
    await (elsewhere or in_batches(runner.batches(), evaluate_batch, runner.run.id, runner.run.target))
    await summarise(runner.run.id, runner.run.target)
