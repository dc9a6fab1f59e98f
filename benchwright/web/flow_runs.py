"""What the pages ask of Prefect. Each function is for a thread without an event loop."""

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar
from uuid import UUID

import httpx
from prefect.client.orchestration import get_client
from prefect.client.schemas.filters import ArtifactFilter, ArtifactFilterFlowRunId, ArtifactFilterType
from prefect.exceptions import ObjectNotFound
from prefect.settings import get_current_settings

from benchwright.errors import UserError
from benchwright.flows import renewal
from benchwright.flows.deployments import start_run
from benchwright.redaction import without_secrets
from benchwright.store.store import Store
from benchwright.workspace import Workspace

T = TypeVar("T")


@dataclass
class Stage:
    name: str
    percent: float
    description: str


@dataclass
class Progress:
    state: str
    message: str
    ended: bool
    failed: bool
    stages: list[Stage]
    url: str | None


def ui() -> str | None:
    address: str | None = without_secrets(get_current_settings().ui_url)
    return address


def start(workspace: Workspace, config: str, sample: str | None, user: str) -> str:
    """A step's sample, or else the build. Gives the flow run's id."""
    what: dict[str, Any] = {"sample_only": sample} if sample else {"build_only": True}
    return _ask(start_run(workspace, Path(config), asked_by=user, **what))


def progress(flow_run: UUID) -> Progress:
    async def read() -> Progress:
        of_it = ArtifactFilter(
            flow_run_id=ArtifactFilterFlowRunId(any_=[flow_run]), type=ArtifactFilterType(any_=["progress"])
        )
        async with get_client() as client:
            try:
                state = (await client.read_flow_run(flow_run)).state
            except ObjectNotFound:
                return Progress("Gone", "Prefect has no such flow run.", True, True, [], None)
            artifacts = await client.read_artifacts(artifact_filter=of_it)
        stages = [
            Stage(str(one.key).rpartition("progress-")[2], float(str(one.data)), one.description or "")
            for one in sorted(
                artifacts, key=lambda one: (not str(one.key).endswith(("-ingest", "-map")), str(one.created))
            )
        ]
        ended, failed = bool(state and state.is_final()), bool(state and state.is_final() and not state.is_completed())
        said = state.message if state and (ended or state.is_paused()) else None
        link = f"{address}/runs/flow-run/{flow_run}" if (address := ui()) else None
        return Progress((state and state.name) or "Scheduled", said or "", ended, failed, stages, link)

    return _ask(read())


def renew_artifacts(store: Store) -> None:
    """If Prefect is away, the next flow run does this."""
    with suppress(UserError):
        _ask(renewal.renew_artifacts(store))


def _ask(question: Coroutine[Any, Any, T]) -> T:
    try:
        return asyncio.run(question)
    except httpx.HTTPError as error:
        cause = without_secrets(" ".join(str(error).split()[:60]) or type(error).__name__)
        raise UserError(f"the Prefect server did not take the request: {cause}") from None
