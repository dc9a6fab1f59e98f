"""The whole pipeline, and its parts. Each takes a config's path, or runs that are stored."""

from pathlib import Path
from typing import Any

from prefect import flow
from prefect.client.schemas.objects import State

from benchwright.building.request import BuildRequest
from benchwright.evaluation.request import RunRequest
from benchwright.flows import building, evaluating
from benchwright.flows.artifacts import publishing
from benchwright.flows.history import final_state, in_history
from benchwright.tasks.compare import compare_stored


@flow(name="pipeline", persist_result=False)
async def pipeline(config: Path, request: RunRequest | None = None) -> State[Any]:
    """Ingest, map, generate, validate, evaluate and compare: from the source files to a verdict."""
    async with in_history(config, request or RunRequest()) as (session, artifacts):
        if await evaluating.rubrics_hold(session):
            await building.build(session, artifacts)
            await evaluating.evaluate(session, artifacts)
            await evaluating.compare(session, artifacts)
    return final_state(session.outcome)


@flow(name="build", persist_result=False)
async def build(config: Path, request: BuildRequest | None = None) -> State[Any]:
    """From the source files to a version of the benchmark."""
    async with in_history(config, request or BuildRequest()) as (session, artifacts):
        await building.build(session, artifacts)
    return final_state(session.outcome)


@flow(name="sample", persist_result=False)
async def sample(config: Path, step: str) -> State[Any]:
    """One step on a few rows, as a draft."""
    async with in_history(config, BuildRequest(), step) as (session, artifacts):
        await building.sample(session, artifacts, step)
    return final_state(session.outcome)


@flow(name="evaluate", persist_result=False)
async def evaluate(config: Path, request: RunRequest | None = None) -> State[Any]:
    """A run for each target, with nothing compared or gated."""
    async with in_history(config, request or RunRequest()) as (session, artifacts):
        if await evaluating.rubrics_hold(session):
            await building.build(session, artifacts)
            await evaluating.evaluate(session, artifacts)
    return final_state(session.outcome)


@flow(name="compare", persist_result=False)
async def compare(baseline: str, candidate: str) -> State[Any]:
    """Two stored runs, each an id or a run file."""
    outcome = await compare_stored(baseline, candidate)
    async with publishing(outcome.benchmark.name, outcome.warnings) as artifacts:
        artifacts.stage_done("compare", "Compared.")
        artifacts.results(outcome.runs)
        artifacts.comparison(outcome)
    return final_state(outcome)
