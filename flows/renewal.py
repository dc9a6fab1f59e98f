"""Bringing a finished flow run's artifacts up to date with the labels that people have given since."""

import json
from contextlib import suppress
from itertools import islice
from uuid import UUID

import httpx
from prefect.client.orchestration import get_client
from prefect.client.schemas.actions import ArtifactCreate

from benchwright.analysis.outcome import Outcome, recall_outcome
from benchwright.analysis.summary import brought_up_to_date
from benchwright.flows.artifacts import artifact_key
from benchwright.report import markdown, rows
from benchwright.store.run import Run
from benchwright.store.store import Store

RECENT_RUNS = 50
_DESCRIPTION = "With the labels that people have given since."


async def renew_artifacts(store: Store) -> None:
    """They are added as newer versions. What does not reach the server is tried again the next time."""
    if not store.labels.total():
        return
    recent = list(islice(store.runs(), RECENT_RUNS))
    recent = brought_up_to_date(recent, store)
    outdated = {run.id for run in recent if run.artifacts_outdated}
    affected = {run.flow_run_id for run in recent if {run.id, run.baseline} & outdated}
    with suppress(httpx.HTTPError):
        for flow_run_id in filter(None, affected):
            await _renew(UUID(flow_run_id), [run for run in recent[::-1] if run.flow_run_id == flow_run_id], store)
        for run_id in outdated:
            store.save(store.find(run_id).model_copy(update={"artifacts_outdated": False}))


async def _renew(flow_run_id: UUID, runs: list[Run], store: Store) -> None:
    outcome = Outcome(benchmark=runs[0].benchmark)
    for recalled in (recall_outcome(store.open(run), store) for run in runs):
        outcome.runs += recalled.runs
        outcome.comparisons += recalled.comparisons
        outcome.gates += recalled.gates
    artifacts = {"results": ("table", json.dumps(rows.results(outcome.runs)))}
    if outcome.comparisons or outcome.gates:
        artifacts["comparison"] = ("markdown", markdown.comparison_page(outcome))
    async with get_client() as client:
        for name, (kind, data) in artifacts.items():
            key = artifact_key(runs[0].pipeline, name)
            renewed = ArtifactCreate(key=key, type=kind, data=data, description=_DESCRIPTION, flow_run_id=flow_run_id)
            await client.create_artifact(renewed)
