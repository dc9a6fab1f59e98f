"""A flow run's place in Prefect's history: its link, its last state, and that of earlier ones that were killed."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import UUID

from prefect.client.orchestration import get_client
from prefect.client.schemas.filters import FlowRunFilter, FlowRunFilterId
from prefect.client.schemas.objects import State
from prefect.exceptions import ObjectNotFound
from prefect.runtime import flow_run
from prefect.states import Completed, Crashed, Failed

from benchwright.analysis.outcome import Outcome
from benchwright.building.request import BuildRequest
from benchwright.errors import Exit
from benchwright.flows.artifacts import Artifacts, publishing
from benchwright.flows.cancelling import cancellable
from benchwright.flows.events import announce
from benchwright.flows.limits import sharing_limits
from benchwright.flows.renewal import renew_artifacts
from benchwright.redaction import without_secrets
from benchwright.report.wording import headline
from benchwright.server.serving import pages_url
from benchwright.session import Session, open_session


@asynccontextmanager
async def in_history(
    config: Path, request: BuildRequest, sample: str | None = None
) -> AsyncIterator[tuple[Session, Artifacts]]:
    async with cancellable(), open_session(config) as session:
        await session.prepare(request, sample)
        session.outcome.url = without_secrets(flow_run.ui_url)
        session.onlooker.flow_began(session.outcome.url)
        resumed = {job.resumes.flow_run_id for job in session.jobs if job.resumes and job.resumes.flow_run_id}
        for killed in resumed | session.store.flow_runs_of_killed(session.config.name):
            await close_if_open(UUID(killed))
        await renew_artifacts(session.store)
        async with publishing(session.config.name, session.outcome.warnings) as artifacts, sharing_limits(session):
            yield session, artifacts
            session.conclude()
            session.outcome.pages = pages_url(session.store.workspace)
            artifacts.pages(session.outcome)
        announce(session.outcome)


def final_state(outcome: Outcome) -> State[Any]:
    if outcome.exit in (Exit.GATE_FAILED, Exit.INCOMPLETE):
        return Failed(message=headline(outcome))
    return Completed(message=headline(outcome), data=outcome)


async def close_if_open(flow_run_id: UUID) -> None:
    """A process that was killed could not say so, and its flow run would seem to be running for ever."""
    async with get_client() as client:
        with suppress(ObjectNotFound):
            earlier = await client.read_flow_run(flow_run_id)
            if earlier.state and not earlier.state.is_final():
                message = "Its process was ended."
                its_own = FlowRunFilter(id=FlowRunFilterId(any_=[flow_run_id]))
                for task_run in await client.read_task_runs(flow_run_filter=its_own):
                    if task_run.state and not task_run.state.is_final():
                        await client.set_task_run_state(task_run.id, Crashed(message=message), force=True)
                await client.set_flow_run_state(flow_run_id, Crashed(message=message), force=True)
